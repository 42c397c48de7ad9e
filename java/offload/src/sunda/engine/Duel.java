package sunda.engine;

import sunda.engine.Contest.Runner;

/**
 * Compares what an item costs on two runners.
 *
 * <p>Items may differ widely in cost, but neighbours seldom do. So as a rule one leaf times each
 * runner on a small chunk, and what a launch costs whatever its size is spread over the items that
 * it would get in earnest. A kernel that {@link Kernel#needsWhole} is judged on a launch of all the
 * threads instead, beside its rival's recent average.
 */
final class Duel {
  /** A kernel's chunk has this many times the JVM's items, and is cut short if it is slow. */
  private static final int EXPECTED_SPEED_UP = 8;
  /** Where the two are level, the JVM is the safer choice. */
  private static final double DEVICE_HANDICAP = 1.05;

  private final Rivalry rivalry;
  private final Contest contest;
  private final Stretch stretch;
  private final Work work;
  private final long chunkNanos;
  /** The first item of its chunks. */
  private long begin;
  /** That the threads of the stretch have spent on those, or waited. */
  private long nanos;

  private Duel(Rivalry rivalry, Stretch stretch) {
    this.rivalry = rivalry;
    this.stretch = stretch;
    contest = rivalry.contest;
    work = stretch.call.work;
    chunkNanos = contest.chunkNanos();
  }

  /** Returns whether it ran any item. */
  static boolean hold(Rivalry rivalry, Stretch stretch, Runner challenger) {
    if (!suits(stretch, rivalry.kernelOf(challenger)))
      return false;
    Runner leader = rivalry.contest.beginDuel(challenger);
    if (leader == null)
      return false;
    long first = stretch.next();
    try {
      new Duel(rivalry, stretch).fight(leader, challenger);
    } finally {
      rivalry.contest.endDuel();
    }
    return stretch.next() != first;
  }

  /** {@code challenger} is null for the JVM. */
  private static boolean suits(Stretch stretch, Kernel challenger) {
    if (challenger == null)
      return !stretch.isWhole;
    if (!stretch.mayLaunch(challenger))
      return false;
    if (stretch.isWhole)
      return true;
    if (challenger.needsWhole(stretch.call.work))
      return stretch.remaining() >= Kernel.GPU_ITEMS;
    return stretch.remaining() > 1;
  }

  private void fight(Runner leader, Runner challenger) {
    if (challenger == Runner.JVM && !isJudgedWhole(leader))
      skipAhead(leader);
    begin = stretch.next();
    // The JVM's chunk gives the size of the kernel's, and a GPU takes all that is left.
    boolean leaderIsFirst = leader.compareTo(challenger) < 0;
    double first = costOn(leaderIsFirst ? leader : challenger);
    double second = Double.isNaN(first) ? first : costOn(leaderIsFirst ? challenger : leader);
    double speedUp = leaderIsFirst ? first / second : second / first;
    contest.recordMargin(speedUp);
    if (speedUp > 1) {
      if (!contest.recordVictory(challenger))
        return;
      double rounded = Math.round(speedUp * 10) / 10.0;
      rivalry.explainLead(challenger, leader, "was " + rounded + " times as fast as");
    } else if (!Double.isNaN(speedUp)) {
      double useful = (stretch.next() - begin) * Math.min(first, second);
      if (challenger == Runner.JVM)
        nanos += (long) disruption(rivalry.kernelOf(leader), first);
      contest.recordDefeat(challenger, nanos - (long) useful);
    } else if (challenger == Runner.JVM) {
      // The leader could not run here, and this would otherwise be repeated at once.
      contest.recordDefeat(challenger, nanos);
    }
  }

  /** What the leader loses because the call is in the tree, for the sake of the JVM's turn. */
  private double disruption(Kernel leader, double jvmCost) {
    if (leader.needsWhole(work))
      return jvmCost * work.items();
    boolean isUsuallyWhole = leader.mayTakeWhole(work, false) && leader.isBrief(stretch.call);
    return isUsuallyWhole ? (double) leader.overheadNanos() * work.leafTarget() : 0;
  }

  /** The start of a leaf may not be like the rest. */
  private void skipAhead(Runner leader) {
    long vectors = stretch.remaining() / 2 / Kernel.VECTOR_ITEMS + 1;
    long random = System.nanoTime() * 0x9E3779B97F4A7C15L >>> 8;
    long count = random % vectors * Kernel.VECTOR_ITEMS;
    Outcome outcome = count > 0 ? rivalry.launchInEarnest(stretch, leader, count) : null;
    if (outcome != null)
      nanos += outcome.overheadNanos() * stretch.threads();
  }

  private boolean isJudgedWhole(Runner runner) {
    Kernel kernel = rivalry.kernelOf(runner);
    boolean isKnown = runner == contest.leader() && !Double.isNaN(kernel.wholeCost());
    return isKnown && (stretch.isWhole || kernel.needsWhole(work));
  }

  /** Of an item; NaN if it could not be measured. */
  private double costOn(Runner runner) {
    if (runner == Runner.JVM && stretch.isWhole)
      return contest.jvmCost();
    Kernel kernel = rivalry.kernelOf(runner);
    if (kernel != null && isJudgedWhole(runner))
      return DEVICE_HANDICAP * kernel.wholeCost();
    if (!stretch.hasWork())
      return Double.NaN;
    long start = System.nanoTime();
    int threads = stretch.threads();
    double cost;
    if (kernel == null) {
      long first = stretch.next();
      long elapsed = rivalry.runOnJvm(stretch, chunkNanos, Math.max(stretch.remaining() / 4, 1));
      cost = (double) elapsed / (stretch.next() - first);
    } else {
      boolean isWarm = kernel.isWarm();
      cost = stretch.isWhole ? costOfWhole(runner, kernel) : costOfChunk(runner, kernel);
      cost = isWarm ? DEVICE_HANDICAP * cost : Double.NaN;
    }
    nanos += (System.nanoTime() - start) * threads;
    return cost;
  }

  private double costOfWhole(Runner runner, Kernel kernel) {
    Outcome outcome = rivalry.launchInEarnest(stretch, runner, Long.MAX_VALUE);
    return outcome != null ? kernel.wholeCost() : Double.NaN;
  }

  private double costOfChunk(Runner runner, Kernel kernel) {
    boolean isGpu = kernel.device.isGpu();
    long count = kernel.limitsInEarnest(stretch, /* isContested= */ true).items();
    if (!isGpu && !work.isSliced()) {
      long some = stretch.remaining() / 2;
      long onJvm = stretch.next() - begin;
      if (onJvm > 0)
        some = Math.min(some, EXPECTED_SPEED_UP * onJvm);
      count = Math.min(count, Math.max(some, Kernel.VECTOR_ITEMS));
    }
    Limits limits = new Limits(count, 1, chunkNanos, rivalry.heapBytes(stretch, runner), true);
    long start = System.nanoTime();
    Outcome outcome = rivalry.launch(stretch, runner, isGpu ? limits.withoutDeadline() : limits);
    long elapsed = System.nanoTime() - start;
    if (outcome == null)
      return Double.NaN;

    // Only a launch of the whole call makes the other threads wait while it copies.
    int threads = stretch.call.threads;
    long share = work.items() / (kernel.mayTakeWhole(work, false) ? threads : work.leafTarget());
    long spread = work.isSliced() ? count : Math.max(Math.min(share, kernel.capacity(work)), 1);
    kernel.fadeSurcharge();
    double overhead = Math.max((double) outcome.overheadNanos() / spread, kernel.surcharge());
    double running = (double) (elapsed - outcome.overheadNanos()) / outcome.items();
    return overhead + running * (isGpu ? threads : 1);
  }
}
