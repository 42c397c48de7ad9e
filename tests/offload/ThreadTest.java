import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Launches beside other threads and the collector, under {@code sunda.require}. */
final class ThreadTest {
  private static volatile Object garbage;

  record Pair(int index, int[] values) {}

  static void testTwoThreadsWriteHalvesOfAnArray() throws InterruptedException {
    int half = 1000;
    int rounds = 40;
    int[] array = new int[2 * half];
    Runnable[] writers = new Runnable[2];
    for (int t = 0; t < 2; t++) {
      int first = t * half;
      writers[t] =
          () -> {
            for (int round = 0; round < rounds; round++) {
              IntStream.range(first, first + half).parallel().forEach(i -> array[i] += i);
            }
          };
    }
    Harness.together(writers);
    Harness.equal(IntStream.range(0, 2 * half).map(i -> i * rounds).toArray(), array);
  }

  static void testManyThreadsShareKernels() throws InterruptedException {
    AtomicLong total = new AtomicLong();
    Runnable[] launchers = new Runnable[6];
    Arrays.fill(
        launchers,
        (Runnable)
            () -> {
              for (int n = 200; n < 210; n++) {
                Harness.equal(n * (n - 1), IntStream.range(0, n).parallel().map(i -> 2 * i).sum());
                IntStream.range(0, 100).parallel().forEach(i -> total.addAndGet(3));
                total.incrementAndGet();
              }
            });
    Harness.together(launchers);
    Harness.equal(6 * 10 * 301L, total.get());
  }

  static void testObjectsSurviveCollections() throws InterruptedException {
    besideAllocation(
        () -> {
          long before = collections();
          for (int round = 0; round < 10 || collections() < before + 5; round++) {
            int n = 500;
            List<Pair> pairs = new ArrayList<>();
            for (int i = 0; i < n; i++) pairs.add(new Pair(i, new int[] {i, round}));
            Pair[] made =
                pairs.parallelStream()
                    .map(p -> new Pair(-p.index(), p.values()))
                    .toArray(Pair[]::new);
            Arrays.stream(made).parallel().forEach(p -> p.values()[1] += p.index());
            for (int i = 0; i < n; i++) {
              Harness.equal(new int[] {i, round - i}, pairs.get(i).values());
            }
          }
        });
  }

  static void besideAllocation(Runnable action) throws InterruptedException {
    AtomicBoolean isDone = new AtomicBoolean();
    Harness.together(
        () -> {
          while (!isDone.get()) garbage = new byte[64 << 10];
        },
        () -> {
          try {
            action.run();
          } finally {
            isDone.set(true);
          }
        });
  }

  static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }
}
