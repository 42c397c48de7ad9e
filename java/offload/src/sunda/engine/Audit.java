package sunda.engine;

/**
 * Checks a kernel's lead on whole calls. A few items may take most of a call's time, and no duel is
 * likely to meet them.
 *
 * <p>While the kernel's calls cost less than the duels say that the JVM's would, all is well. If
 * they keep costing more, the JVM gets one whole call. Costs are in nanoseconds for an item.
 */
final class Audit {
  private static final int SUSPECT_CALLS = 2;
  private static final double TOLERANCE = 1.1;
  private static final int LONGEST_WAIT = 1024;

  private int suspectCalls;
  /** The lowest of those calls', since any one may have met a collection. */
  private double kernelCost;
  private long dueAt;
  private int wait = Contest.SHORTEST_WAIT;

  synchronized void recordKernelCall(double cost, double jvmCostInDuels) {
    if (cost > TOLERANCE * jvmCostInDuels) {
      kernelCost = suspectCalls++ == 0 ? cost : Math.min(kernelCost, cost);
    } else {
      suspectCalls = 0;
    }
  }

  /** Returns whether the next call is the JVM's. */
  synchronized boolean begin(long clock) {
    if (suspectCalls < SUSPECT_CALLS || clock < dueAt)
      return false;
    suspectCalls = 0;
    return true;
  }

  /** Gives the time that the kernel has lost over its suspect calls; not positive if it has won. */
  synchronized long recordJvmCall(double cost, long items, long clock) {
    long loss = (long) ((kernelCost - cost) * items);
    if (loss < 0) {
      dueAt = clock - wait * loss;
      wait = Math.min(2 * wait, LONGEST_WAIT);
    }
    return (SUSPECT_CALLS + 1) * loss;
  }
}
