import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import sunda.Sunda;

/** What {@code auto} comes to choose. In each case one runner is many times as fast. */
final class PolicyTest {
  private static final int N = 40_000;
  private static final long PATIENCE_NANOS = 100_000_000_000L;
  private static volatile int shared = 3;

  /** Makes the call again and again, until one is as wanted. */
  static Tally eventually(Runnable call, Predicate<Tally> isWanted) {
    for (long start = System.nanoTime(); ; ) {
      Tally tally = Tally.of(call);
      if (isWanted.test(tally)) return tally;
      Harness.check(System.nanoTime() - start < PATIENCE_NANOS, tally);
    }
  }

  /** The JVM waits for each step, where a kernel has dozens under way. */
  private static float decay(float start, int steps) {
    float x = start;
    for (int k = 0; k < steps; k++) x = x * 0.999f + 0.5f;
    return x;
  }

  // Its name makes it the first.
  static void testATinyStreamLoadsNoNativeCode() throws IOException {
    for (int call = 0; call < 10; call++) Mode.untouched(m -> m.range(100).map(i -> i * i).sum());
    Harness.check(!Files.readString(Path.of("/proc/self/maps")).contains("libsunda"), "loaded");
  }

  static void testHeavyStreamGoesToTheKernel() {
    float[] out = new float[1 << 13];
    eventually(
        () -> new Mode(true).range(out.length).forEach(i -> out[i] = decay(i, 500)),
        tally -> tally.items() == out.length);
    Harness.equal(decay(77, 500), out[77]);
  }

  static void testKernelJoinsOneLongCall() {
    int[] out = new int[1 << 20];
    Tally tally = Tally.of(() -> Arrays.parallelSetAll(out, i -> (int) decay(i, 5000)));
    Harness.check(tally.items() > 0 && tally.items() < out.length, tally);
  }

  static void testFewHeavyItemsInAWidePool() {
    float[] out = new float[600];
    ForkJoinPool wide = new ForkJoinPool(63);
    Runnable rows = () -> new Mode(true).range(out.length).forEach(i -> out[i] = decay(i, 20_000));
    eventually(
        () -> CompletableFuture.runAsync(rows, wide).join(), tally -> tally.items() == out.length);
    wide.shutdown();
  }

  static void testPoolOfOneThreadKeepsItemsApart() {
    ForkJoinPool alone = new ForkJoinPool(1);
    for (int call = 0; call < 30; call++) {
      int[] bins = new int[4];
      Runnable count = () -> new Mode(true).range(N).forEach(i -> bins[(int) decay(i, 99) & 3]++);
      CompletableFuture.runAsync(count, alone).join();
      Harness.equal(N, IntStream.of(bins).sum());
    }
    alone.shutdown();
  }

  static void testSumOfDoublesIsTheSameOnEveryCall() {
    double expected =
        new Mode(true).range(N).peek(i -> {}).mapToDouble(i -> 1.0 / decay(i, 200)).sum();
    eventually(
        () ->
            Harness.equal(
                expected, new Mode(true).range(N).mapToDouble(i -> 1.0 / decay(i, 200)).sum()),
        tally -> tally.items() == N);
  }

  static void testCopyingManyObjectsLoses() {
    List<String> words = new ArrayList<>();
    for (int i = 0; i < N; i++) words.add("w" + i);
    Runnable call = () -> words.parallelStream().mapToInt(String::length).sum();
    eventually(call, tally -> tally.launches() > 0);
    Tally later = Tally.of(() -> IntStream.range(0, 1000).forEach(k -> call.run()));
    Harness.check(later.items() < 100 * N, later);
  }

  static void testChoiceFollowsTheData() {
    ArrayList<float[]> table = new ArrayList<>();
    float[] out = new float[4096];
    Runnable call =
        () ->
            new Mode(true).range(out.length)
                .forEach(i -> out[i] = decay(table.get(i & 7)[0], 2000));
    for (int key = 0; key < 8; key++) table.add(new float[] {key});
    eventually(call, tally -> tally.items() == out.length);
    table.ensureCapacity(20_000_000); // More than a launch may copy.
    Harness.equal(0L, Tally.of(call).items());
    table.trimToSize();
    eventually(call, tally -> tally.items() == out.length);
  }

  static void testRefusedStreamsRunOnTheJvm() {
    int sum = IntStream.range(0, N).sum() * shared;
    Tally tally =
        eventually(
            () -> Harness.equal(sum, new Mode(true).range(N).map(i -> i * shared).sum()),
            each -> each.refusal() != null);
    Harness.equal(0L, tally.launches());
    Harness.contains(tally.refusal(), "PolicyTest.java:");
    Harness.contains(tally.refusal(), "volatile");
  }

  static void testAutoLosesNoTicket() throws InterruptedException {
    AtomicInteger ticket = new AtomicInteger();
    AtomicInteger calls = new AtomicInteger();
    int[] out = new int[4096];
    Runnable call =
        () -> {
          calls.incrementAndGet();
          Sunda.auto()
              .forEach(out.length, i -> out[i] = (int) decay(i, 99) + ticket.getAndIncrement());
        };
    Harness.together(
        () ->
            Harness.contains(eventually(call, each -> each.refusal() != null).refusal(), "atomic"),
        () -> IntStream.range(0, 20).forEach(k -> call.run()));
    Harness.equal(calls.get() * out.length, ticket.get());
  }
}
