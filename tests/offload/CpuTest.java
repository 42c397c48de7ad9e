import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Long launches on {@code cpu}, under {@code sunda.require}. It must be a JVM's first class. */
final class CpuTest {
  private static void churn(int[] out, int trips) {
    IntStream.range(0, out.length)
        .parallel()
        .forEach(
            i -> {
              int x = i;
              for (int k = 0; k < trips; k++) x = x * x + k;
              out[i] = x;
            });
  }

  private static long sundaThreads() throws IOException {
    long count = 0;
    try (Stream<Path> tasks = Files.list(Path.of("/proc/self/task"))) {
      for (Path task : tasks.toList()) {
        if (Harness.outcome(() -> nameOf(task)).equals("sunda-cpu\n")) count++;
      }
    }
    return count;
  }

  private static String nameOf(Path task) {
    try {
      return Files.readString(task.resolve("comm"));
    } catch (IOException e) {
      return "a thread that has ended";
    }
  }

  static void testHonoursThePoolsParallelism() throws IOException, InterruptedException {
    ForkJoinPool alone = new ForkJoinPool(1);
    Tally tally = Tally.of(() -> alone.submit(() -> churn(new int[1 << 16], 300)).join());
    alone.shutdown();
    Harness.equal(1L, tally.launches());
    // A worker takes its name when it first runs.
    Thread.sleep(200);
    Harness.equal(0L, sundaThreads());
    if (Runtime.getRuntime().availableProcessors() == 1) return;
    churn(new int[1 << 16], 300);
    for (int tries = 0; tries < 500 && sundaThreads() == 0; tries++) Thread.sleep(20);
    Harness.check(sundaThreads() > 0, "the common pool's launch had no worker");
  }

  static void testLongLaunchLetsTheCollectorRun() throws InterruptedException {
    int[] out = new int[1 << 18];
    ThreadTest.besideAllocation(
        () -> {
          long during = 0;
          // A launch that held its array throughout would see one at its start and one at its end.
          for (int trips = 4000; during < 8 && trips <= 64_000; trips *= 2) {
            churn(new int[1024], trips);
            long before = ThreadTest.collections();
            churn(out, trips);
            during = ThreadTest.collections() - before;
          }
          Harness.check(during >= 8, during);
        });
  }

  static void testMoreItemsThanAnIntCounts() {
    IntStream all = IntStream.rangeClosed(Integer.MIN_VALUE + 1, Integer.MAX_VALUE).parallel();
    Tally tally = Tally.of(() -> Harness.equal((1L << 32) - 2, all.filter(i -> i != 7).count()));
    Harness.equal((1L << 32) - 1, tally.items());
  }
}
