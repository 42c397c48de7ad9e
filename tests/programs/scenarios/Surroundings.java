import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Spliterator;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;

/** What a program sets up around its streams works as it does under {@code java}. */
final class Surroundings {
  private static final int ITEMS = 50_000;

  private Surroundings() {}

  @Scenario
  static void spliteratorIsConsumed() {
    int[] values = IntStream.range(0, ITEMS).toArray();
    long expected = IntStream.of(values).mapToLong(value -> Stage.work(value, 200)).sum();
    for (int call = 0; call < 10; call++) {
      for (Spliterator.OfInt source :
          List.of(Arrays.spliterator(values), IntStream.range(0, ITEMS).spliterator())) {
        Stage.equal(expected,
            StreamSupport.intStream(source, true).mapToLong(value -> Stage.work(value, 200)).sum());
        Stage.check(!source.tryAdvance((int value) -> {}), source + " has elements left");
      }
      Spliterator<Integer> list = Kit.listOf(ITEMS, k -> k).spliterator();
      Stage.equal(expected,
          StreamSupport.stream(list, true).mapToLong(value -> Stage.work(value, 200)).sum());
      Stage.check(!list.tryAdvance(value -> {}), "the list has elements left");
    }
  }

  /** The default policy lets Sunda do nothing, not even write a report. */
  @Scenario(lastJdk = 17, options = "-Djava.security.manager", forcedBy = "-Dsunda.shuffle=1",
      runsKernels = false)
  static void securityManagerFromTheStart() {
    sumSeveralTimes();
  }

  @Scenario(lastJdk = 17, forcedBy = "-Dsunda.shuffle=1")
  @SuppressWarnings("removal")
  static void securityManagerLater() {
    sumSeveralTimes();
    System.setSecurityManager(new SecurityManager());
    sumSeveralTimes();
    Stage.equal(ITEMS / 2L, Stage.indices(ITEMS).filter(i -> i % 2 == 0).count());
  }

  private static void sumSeveralTimes() {
    long expected = IntStream.range(0, ITEMS).mapToLong(i -> Stage.work(i, 200)).sum();
    for (int call = 0; call < 10; call++) {
      Stage.equal(expected, Stage.indices(ITEMS).mapToLong(i -> Stage.work(i, 200)).sum());
    }
  }

  /** Whether or not a device can run such items, the stream has all of its effects or none. */
  @Scenario(runsKernels = false)
  static void refusalComesBeforeAnyEffect() {
    int[] visits = new int[ITEMS];
    int expected = 1;
    try {
      Stage.indices(ITEMS).forEach(i -> visits[i] += new Random(i).nextInt(1) + 1);
    } catch (RuntimeException e) {
      Stage.equal("sunda.OffloadException", e.getClass().getName());
      expected = 0;
    }
    for (int count : visits) Stage.equal(expected, count);
  }
}
