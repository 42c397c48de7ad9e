package sunda.engine;

/**
 * The standings of the runners at one site, for calls of about one size.
 *
 * <p>The leader runs the chunks. Another runner may challenge it to a duel on neighbouring chunks,
 * and takes the lead by winning two in a row. One that loses waits until the site has run for many
 * times what the duel wasted, so all duels together take a small share of the time.
 *
 * <p>Times are in nanoseconds, summed over the threads that were taken up.
 */
public final class Contest {
  enum Runner {
    JVM(0, 128),
    /** The device that was named, or else {@code cpu}. */
    NEAR(4_000_000, 4096),
    /** A driver takes long to start, and has a large footprint. */
    GPU(200_000_000, 4096);

    private final long firstDuel;
    /** The JVM's is low, since waiting for it may make a program slower and not just no faster. */
    private final int longestWait;

    Runner(long firstDuel, int longestWait) {
      this.firstDuel = firstDuel;
      this.longestWait = longestWait;
    }
  }

  private static final Runner[] RUNNERS = Runner.values();
  private static final int WINS_TO_LEAD = 2;
  /** A wait is a multiple of what was wasted, and doubles with each defeat. */
  static final int SHORTEST_WAIT = 32;

  private static final long SHORTEST_CHUNK = 250_000;
  private static final long LONGEST_CHUNK = 2_000_000;
  private static final double CLEAR_MARGIN = 1.5;

  private static final long LEAST_WASTE = 100_000;
  /** A call that the JVM ends sooner than this is timed only now and then. */
  private static final double SHORT_CALL = 1_000_000;
  private static final long TIMING_INTERVAL = 20_000_000;
  private static final double DECAY = 0.75;

  final Audit audit = new Audit();
  private final long[] dueAt = new long[RUNNERS.length];
  private final int[] waits = new int[RUNNERS.length];
  private final int[] wins = new int[RUNNERS.length];
  private volatile Runner leader;
  private volatile long clock;
  private boolean isInDuel;
  private long chunkNanos = SHORTEST_CHUNK;

  // Recent chunks on the JVM.
  private double jvmNanos;
  private double jvmItems;

  // A race between callers only makes one more call be timed, or a few items go uncounted.
  private double jvmCost = Double.NaN;
  private long timedAt;
  private long untimedItems;

  Contest(Runner first) {
    leader = first;
    for (Runner runner : RUNNERS) {
      dueAt[runner.ordinal()] = runner.firstDuel;
      waits[runner.ordinal()] = SHORTEST_WAIT;
    }
  }

  Runner leader() {
    return leader;
  }

  /** How long the site has run. */
  long clock() {
    return clock;
  }

  /** What an item has lately cost on the JVM; NaN if none has run there. */
  double jvmCost() {
    return jvmCost;
  }

  public boolean isShortOnJvm(long items) {
    return leader == Runner.JVM && items * jvmCost < SHORT_CALL;
  }

  /** Whether the JVM is to run the call without so much as being timed. If so, it is counted. */
  public boolean waives(long items) {
    if (!isShortOnJvm(items) || System.nanoTime() - timedAt > TIMING_INTERVAL)
      return false;
    untimedItems += items;
    return true;
  }

  synchronized void recordJvm(long nanos, long items, long now) {
    jvmNanos = DECAY * jvmNanos + nanos;
    jvmItems = DECAY * jvmItems + items;
    jvmCost = jvmNanos / jvmItems;
    clock += nanos;
    if (untimedItems > 0)
      clock += Math.min((long) (untimedItems * jvmCost), now - timedAt);
    untimedItems = 0;
    timedAt = now;
  }

  synchronized void recordLaunch(long nanos) {
    clock += nanos;
  }

  /** It may be out of date by the time that {@link #beginDuel} is called. */
  boolean isDue(Runner runner) {
    return runner != leader && clock >= dueAt[runner.ordinal()];
  }

  /** Gives the leader, or null if the challenger must wait. Then {@link #endDuel} must follow. */
  synchronized Runner beginDuel(Runner challenger) {
    if (isInDuel || !isDue(challenger))
      return null;
    isInDuel = true;
    return leader;
  }

  synchronized void endDuel() {
    isInDuel = false;
  }

  /** How long each runner of a duel is timed for. */
  synchronized long chunkNanos() {
    return chunkNanos;
  }

  /**
   * A close duel wastes little, and a short chunk misjudges a kernel whose lanes take long to fill
   * and drain. So the next duel is longer. {@code speedUp} is NaN if it was not measured.
   */
  synchronized void recordMargin(double speedUp) {
    if (Math.max(speedUp, 1 / speedUp) < CLEAR_MARGIN)
      chunkNanos = Math.min(4 * chunkNanos, LONGEST_CHUNK);
    else if (!Double.isNaN(speedUp))
      chunkNanos = Math.max(chunkNanos / 2, SHORTEST_CHUNK);
  }

  /** Returns whether the challenger now leads. */
  synchronized boolean recordVictory(Runner challenger) {
    timedAt -= TIMING_INTERVAL; // The rematch does not wait.
    if (++wins[challenger.ordinal()] < WINS_TO_LEAD)
      return false;
    Runner former = leader;
    leader = challenger;
    recordDefeat(former, 0);
    wins[challenger.ordinal()] = 0;
    waits[challenger.ordinal()] = SHORTEST_WAIT;
    return true;
  }

  /** If the loser leads, {@code fallback} does from now on. */
  synchronized void recordRefusal(Runner loser, long waste, Runner fallback) {
    if (leader == loser)
      leader = fallback;
    recordDefeat(loser, waste);
  }

  synchronized void recordDefeat(Runner loser, long waste) {
    int index = loser.ordinal();
    wins[index] = 0;
    dueAt[index] = clock + waits[index] * Math.max(waste, LEAST_WASTE);
    waits[index] = Math.min(2 * waits[index], loser.longestWait);
  }
}
