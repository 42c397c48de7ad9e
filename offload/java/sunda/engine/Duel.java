package sunda.engine;

import sunda.engine.Contest.Runner;

/**
 * Times two runners on neighbouring chunks of a call, on one thread.
 *
 * <p>Items may differ widely in cost, but neighbours seldom do. The chunks are small, so what a
 * launch costs whatever its size is spread over the items that it would get in earnest.
 */
final class Duel {
  private static final long CHUNK_NANOS = 250_000;
  /** Enough to fill the widest vector twice. */
  private static final long MIN_KERNEL_ITEMS = 64;
  private static final long MIN_ITEMS = 8;
  /** Where the two are level, the JVM is the safer choice. */
  private static final double DEVICE_HANDICAP = 1.05;

  private final Rivalry rivalry;
  private final Stretch stretch;
  /** The first item of the two chunks. */
  private long begin;
  /** That the threads of the stretch have spent, or waited. */
  private long nanos;

  private Duel(Rivalry rivalry, Stretch stretch) {
    this.rivalry = rivalry;
    this.stretch = stretch;
  }

  /** Returns whether it ran any item. */
  static boolean hold(Rivalry rivalry, Stretch stretch, Runner challenger) {
    if (!suits(stretch, rivalry.kernelOf(challenger), challenger)) return false;
    Runner leader = rivalry.contest.beginDuel(challenger);
    if (leader == null) return false;
    long first = stretch.next();
    try {
      new Duel(rivalry, stretch).fight(leader, challenger);
    } finally {
      rivalry.contest.endDuel();
    }
    return stretch.next() != first;
  }

  private static boolean suits(Stretch stretch, Kernel kernel, Runner challenger) {
    if (stretch.remaining() < MIN_ITEMS) return false;
    if (kernel == null) return true;
    boolean canHaveMore = !stretch.isWhole && kernel.mayTakeWhole(stretch.call.work, false);
    if (challenger == Runner.GPU && canHaveMore && stretch.remaining() < Kernel.GPU_ITEMS) {
      return false;
    }
    return stretch.mayLaunch(kernel);
  }

  private void fight(Runner leader, Runner challenger) {
    if (stretch.isWhole && leader != Runner.JVM && challenger != Runner.GPU) skipAhead(leader);
    begin = stretch.next();
    // A GPU takes all that is left, so it goes last.
    boolean leaderIsFirst = leader.compareTo(challenger) < 0;
    double firstCost = costOn(leaderIsFirst ? leader : challenger);
    double secondCost = Double.isNaN(firstCost) ? firstCost : costOn(leaderIsFirst ? challenger : leader);
    double speedUp = leaderIsFirst ? firstCost / secondCost : secondCost / firstCost;
    Contest contest = rivalry.contest;
    if (speedUp > 1) {
      if (contest.recordVictory(challenger)) rivalry.explainLead(challenger, leader, speedUp);
    } else if (!Double.isNaN(speedUp)) {
      double useful = (stretch.next() - begin) * Math.min(firstCost, secondCost);
      contest.recordDefeat(challenger, nanos - (long) useful);
    } else if (challenger == Runner.JVM) {
      // The leader could not run here, and this would otherwise be repeated at once.
      contest.recordDefeat(challenger, nanos);
    }
  }

  /** The start of a call may not be like the rest. */
  private void skipAhead(Runner leader) {
    long chunks = stretch.remaining() / 2 / MIN_KERNEL_ITEMS + 1;
    long random = System.nanoTime() * 0x9E3779B97F4A7C15L >>> 8;
    long count = random % chunks * MIN_KERNEL_ITEMS;
    Outcome outcome = count > 0 ? rivalry.launchInEarnest(stretch, leader, count) : null;
    if (outcome != null) nanos += outcome.overheadNanos() * stretch.threads();
  }

  /** Of an item; NaN if it could not be measured. */
  private double costOn(Runner runner) {
    if (!stretch.hasWork()) return Double.NaN;
    if (runner != Runner.JVM) return costOnDevice(runner, rivalry.kernelOf(runner));
    long first = stretch.next();
    long elapsed = rivalry.runOnJvm(stretch, CHUNK_NANOS, Math.max(stretch.remaining() / 4, 1));
    nanos += elapsed * stretch.threads();
    return (double) elapsed / (stretch.next() - first);
  }

  private double costOnDevice(Runner runner, Kernel kernel) {
    Work work = stretch.call.work;
    boolean isGpu = kernel.device.isGpu();
    long count = Math.min(stretch.remaining(), kernel.capacity(work));
    if (isGpu) {
      count = kernel.limitsInEarnest(stretch, /* isContested= */ true).items();
    } else if (!work.isSliced()) {
      long some = Math.min(8 * (stretch.next() - begin), stretch.remaining() / 2);
      count = Math.min(count, Math.max(some, MIN_KERNEL_ITEMS));
    }
    boolean isWarm = kernel.isWarm();
    long heapBytes = rivalry.heapBytes(/* isOnTrial= */ runner != rivalry.contest.leader());
    long start = System.nanoTime();
    Outcome outcome =
        rivalry.launch(stretch, runner, new Limits(count, 1, isGpu ? 0 : CHUNK_NANOS, heapBytes, true));
    long elapsed = System.nanoTime() - start;
    nanos += elapsed * stretch.threads();
    if (outcome == null || !isWarm) return Double.NaN;

    // Only a launch of the whole call makes the other threads wait while it copies.
    Call call = stretch.call;
    long share = work.items() / (kernel.mayTakeWhole(work, false) ? call.threads : work.leafTarget());
    long spread = work.isSliced() ? count : Math.max(Math.min(share, kernel.capacity(work)), 1);
    double overhead = Math.max((double) outcome.overheadNanos() / spread, kernel.takeSurcharge());
    double running = (double) (elapsed - outcome.overheadNanos()) / outcome.items();
    return DEVICE_HANDICAP * (overhead + running * (isGpu ? call.threads : 1));
  }
}
