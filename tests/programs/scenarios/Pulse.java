import java.util.concurrent.Callable;
import java.util.function.IntConsumer;

/** Checks that something keeps happening on another thread while a stream runs. */
final class Pulse {
  private static final int LONGEST_GAP_MILLIS = 50;
  private static final int CALL_MILLIS = 250 * Stage.scale();

  private final Stopwatch stopwatch = new Stopwatch();
  private double millis;
  private double millisInLongGaps;

  private Pulse() {}

  /**
   * Gives the stream more and more rounds of work, until a call is long enough to judge. Meanwhile
   * another thread keeps calling {@code beats}. The gaps between the answers of true must be short
   * for most of the time: a single long one may be HotSpot's doing.
   */
  static void check(Callable<Boolean> beats, IntConsumer stream) throws Exception {
    stream.accept(1); // Loading Sunda is no stall.
    Pulse pulse;
    double rounds = 16;
    do {
      pulse = during(beats, stream, (int) rounds);
      rounds *= Math.min(16, 1.5 * CALL_MILLIS / pulse.millis);
    } while (pulse.millis < CALL_MILLIS);
    Stage.check(pulse.millisInLongGaps < pulse.millis / 2,
        "%.0f of %.0f ms were in gaps of over %d ms"
            .formatted(pulse.millisInLongGaps, pulse.millis, LONGEST_GAP_MILLIS));
  }

  private static Pulse during(Callable<Boolean> beats, IntConsumer stream, int rounds)
      throws Exception {
    Pulse pulse = new Pulse();
    Companion watcher =
        new Companion(
            Threads.platform(),
            () -> {
              if (beats.call()) pulse.beat();
              Thread.sleep(1);
            });
    stream.accept(rounds);
    watcher.stop();
    pulse.beat();
    return pulse;
  }

  private void beat() {
    double gap = stopwatch.lap();
    millis += gap;
    if (gap > LONGEST_GAP_MILLIS) millisInLongGaps += gap;
  }
}
