import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;

/** A running stream and another thread see each other's synchronizing writes soon. */
final class Visibility {
  private static final int LONGEST_WAIT_MILLIS = 50;
  private static final int ITEMS = 2048;
  private static final String SHUFFLE = "-Dsunda.shuffle=1";

  private static volatile boolean isCancelled;

  private Visibility() {}

  @Scenario
  static void progressOfShortItems() throws Exception {
    AtomicLong done = new AtomicLong();
    long[] results = new long[20 * ITEMS];
    watch(done::get, results.length, rounds ->
        Stage.indices(results.length).forEach(i -> {
          results[i] = Stage.work(i, rounds);
          done.incrementAndGet();
        }));
  }

  @Scenario
  static void progressOfOneLongItem() throws Exception {
    LongAdder done = new LongAdder();
    long[] results = new long[ITEMS];
    int steps = 5000;
    watch(done::sum, steps, rounds ->
        Stage.indices(ITEMS).forEach(i -> {
          for (int step = 0; step < (i == 700 ? steps : 0); step++) {
            results[i] ^= Stage.work(step, rounds);
            done.increment();
          }
        }));
  }

  private static void watch(LongSupplier counter, long perCall, IntConsumer stream)
      throws Exception {
    long[] seen = {0};
    Pulse.check(
        () -> {
          long last = seen[0];
          seen[0] = counter.getAsLong();
          return seen[0] > last;
        },
        rounds -> {
          long before = counter.getAsLong();
          stream.accept(rounds);
          Stage.equal(before + perCall, counter.getAsLong());
        });
  }

  /** It would take many minutes if the items missed the flag. No kernel can read it exactly. */
  @Scenario(forcedBy = SHUFFLE, runsKernels = false)
  static void flagSeenByEveryItem() throws Exception {
    long[] results = new long[1 << 20];
    cancel(isSet -> isCancelled = isSet, started ->
        Stage.indices(results.length).forEach(i -> {
          if (isCancelled) return;
          results[i] = Stage.work(i, 1_000_000);
          started.incrementAndGet();
        }));
  }

  @Scenario
  static void flagSeenByAFewItems() throws Exception {
    cancel(isSet -> isCancelled = isSet, started -> {
      try {
        long sum = Stage.indices(1 << 28).mapToLong(i -> {
          if (i % 256 == 255 && isCancelled) throw new CancellationException();
          started.incrementAndGet();
          return Stage.work(i, 20_000);
        }).sum();
        throw new AssertionError("the stream ended with " + sum);
      } catch (CancellationException e) {
        Stage.check(isCancelled, "the stream saw a flag that was not set");
      }
    });
  }

  @Scenario(forcedBy = SHUFFLE)
  static void flagSeenInsideAnItem() throws Exception {
    AtomicBoolean flag = new AtomicBoolean();
    long[] results = new long[ITEMS];
    cancel(flag::set, started ->
        Stage.indices(ITEMS).forEach(i -> {
          results[i] = Stage.work(i, 100);
          if (i % 512 != 300) return;
          started.incrementAndGet();
          while (!flag.get()) results[i] = Stage.work(results[i], 100);
        }));
  }

  /** The best of several tries counts, since any one may meet a compilation or a collection. */
  private static void cancel(Consumer<Boolean> flag, Consumer<AtomicLong> stream) throws Exception {
    double shortest = Double.MAX_VALUE;
    for (int tries = 0; tries < 4 * Stage.scale(); tries++) {
      flag.accept(false);
      AtomicLong started = new AtomicLong();
      Future<?> call = Threads.start(Threads.platform(), () -> stream.accept(started));
      while (started.get() == 0 && !call.isDone()) Thread.sleep(1);
      Thread.sleep(50);
      Stopwatch stopwatch = new Stopwatch();
      flag.accept(true);
      call.get();
      // By default the first try may be over before there is a kernel.
      if (tries > 0) shortest = Math.min(shortest, stopwatch.lap());
    }
    Stage.check(shortest <= LONGEST_WAIT_MILLIS, "the stream went on for " + shortest + " ms");
  }
}
