import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;

/** Kernels do not keep other threads from allocating, or the JVM from exiting. */
final class Collector {
  private static final String SMALL_HEAP = "-Xmx32m";

  private Collector() {}

  /** Before Java 25, a thread gives up after it has found the collector locked out three times. */
  @Scenario(options = "-Xmx96m")
  static void noFalseOutOfMemoryError() throws Exception {
    long end = collections() + 60L * Stage.scale();
    List<Future<?>> threads = new ArrayList<>();
    for (int k = 0; k < 16; k++) {
      long[] results = new long[20_000];
      Runnable step =
          k % 4 == 0
              ? () -> Stage.indices(results.length).forEach(i -> results[i] = Stage.work(i, 300))
              : () -> Companion.allocate(200_000);
      // The collections that count come after Sunda has loaded.
      if (k == 0) step.run();
      threads.add(Threads.start(Threads.platform(), () -> {
        while (collections() < end) step.run();
      }));
    }
    for (Future<?> thread : threads) thread.get();
  }

  /** The item's arrays are new, so the collections move them while it works on them. */
  @Scenario(options = SMALL_HEAP)
  static void longItem() throws Exception {
    long before = collections();
    Pulse.check(
        () -> {
          Companion.allocate(10_000);
          return true;
        },
        Collector::layTrail);
    Stage.check(collections() > before, "nothing was collected");
  }

  private static void layTrail(int rounds) {
    long[] trail = new long[4000];
    long[] seeds = new long[2048];
    Stage.indices(seeds.length).forEach(i -> {
      seeds[i] = Stage.work(i, 100);
      if (i != 1500) return;
      trail[0] = seeds[i];
      for (int step = 1; step < trail.length; step++) {
        trail[step] = Stage.work(trail[step - 1], rounds);
      }
    });
    Stage.check(Arrays.stream(trail).allMatch(value -> value != 0), "a store was lost");
    for (int step = 1; step < trail.length; step += 97) {
      Stage.equal(Stage.work(trail[step - 1], rounds), trail[step]);
    }
  }

  /** The item is still running when the JVM exits, through a hook that allocates. */
  @Scenario(options = SMALL_HEAP)
  static void endlessItem() throws Exception {
    long[] starts = new long[4096];
    Arrays.setAll(starts, i -> i + 1);
    Runnable stream =
        () ->
            Stage.indices(starts.length).forEach(i -> {
              while (starts[i] != 1) {
                starts[i] = starts[i] % 2 == 0 ? starts[i] / 2 : 3 * starts[i] + 1;
              }
            });
    stream.run();
    // From there the sequence cycles without reaching 1.
    starts[3000] = -5;
    Future<?> call = Threads.start(Threads.pool(2), stream::run);
    for (long end = collections() + 30L * Stage.scale(); collections() < end; Thread.sleep(1)) {
      Companion.allocate(10_000);
    }
    Stage.check(!call.isDone(), "the stream ended");
    Runtime.getRuntime().addShutdownHook(new Thread(() -> {
      for (int megabytes = 0; megabytes < 64; megabytes++) Companion.allocate(10_000);
    }));
  }

  private static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
  }
}
