package sunda.engine;

import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Finds the fastest runner for one site's calls of about one size, by timing at most four of them.
 *
 * <p>Those are the first calls, in which the JVM has not compiled the lambda yet and looks slower
 * than it will be. So unless it ran for long, it is credited with the speed that a kernel's own
 * time says it may reach. A launch that is mostly copying then loses, as it would in the end.
 */
final class Race {
  enum Runner {
    JVM,
    /** The device that was named, or else {@code cpu}. */
    NEAR,
    /** It may take seconds to start, so it gets its one turn whenever it is ready. */
    GPU
  }

  /** Of a launch, in nanoseconds and without compiling. */
  record Times(long total, long kernel, boolean hasLanes) {}

  private static final int MAX_TRIALS = 4;
  private static final double WARM_JVM_NANOS = 200e6;
  private static final double WARM_JVM_OVER_LANES = 4;
  /** Where items run one by one, a kernel is hardly better than the JVM's own code. */
  private static final double WARM_JVM_OVER_ONE_LANE = 1.25;
  private static final double WORTH_A_GPU_NANOS = 100e3;
  private static final double HOPELESS_RATIO = 2;
  private static final double UNTRIED = Double.POSITIVE_INFINITY;

  private final List<Runner> turns;
  private final double unbeatableJvm;
  private int turn;
  private int trials;

  // The best times, in nanoseconds for each item.
  private double jvm = UNTRIED;
  private double near = UNTRIED;
  private double jvmCredit = UNTRIED;
  private double gpu = UNTRIED;
  private boolean isJvmWarm;
  private volatile boolean isGpuInvited;
  private boolean hasGpuRun;

  private volatile Runner winner;

  private Race(double unbeatableJvm, Runner... turns) {
    this.turns = List.of(turns);
    this.unbeatableJvm = unbeatableJvm;
  }

  /** For work that Sunda is likely to win, so that a program with one call gains too. */
  static Race sundaFirst() {
    return new Race(0, Runner.NEAR, Runner.JVM, Runner.NEAR, Runner.JVM);
  }

  /** Sunda gets no turn if the JVM takes less than {@code unbeatable} nanoseconds an item. */
  static Race jvmFirst(double unbeatable) {
    return new Race(unbeatable, Runner.JVM, Runner.JVM, Runner.NEAR, Runner.NEAR);
  }

  static Race amongDevices() {
    return new Race(0, Runner.NEAR);
  }

  /** For a site whose first call could not be a trial. */
  synchronized void forgoTrial() {
    trials++;
  }

  /** Null until the trials are over. */
  Runner winner() {
    return winner;
  }

  Runner next(BooleanSupplier isGpuReady) {
    Runner known = winner;
    if (known != null && !isGpuInvited) return known;
    synchronized (this) {
      if (winner == Runner.JVM) return winner;
      if (isGpuInvited && !hasGpuRun && isGpuReady.getAsBoolean()) return Runner.GPU;
      return winner != null ? winner : turns.get(turn);
    }
  }

  synchronized void recordJvm(long nanos, long items) {
    jvm = Math.min(jvm, (double) nanos / items);
    isJvmWarm |= nanos >= WARM_JVM_NANOS;
    advance(Runner.JVM);
  }

  synchronized void recordLaunch(Runner runner, Times times, long items) {
    if (runner == Runner.GPU) {
      if (hasGpuRun) return;
      gpu = (double) times.total / items;
      hasGpuRun = true;
    } else {
      if (winner != null) return;
      near = Math.min(near, (double) times.total / items);
      double ratio = times.hasLanes ? WARM_JVM_OVER_LANES : WARM_JVM_OVER_ONE_LANE;
      jvmCredit = Math.min(jvmCredit, ratio * times.kernel / items);
      isGpuInvited = times.kernel >= WORTH_A_GPU_NANOS;
    }
    advance(runner);
  }

  synchronized void withdrawGpu() {
    gpu = UNTRIED;
    hasGpuRun = true;
    if (winner == Runner.GPU) winner = fastest();
  }

  synchronized void giveToJvm() {
    winner = Runner.JVM;
  }

  private void advance(Runner runner) {
    if (winner == Runner.JVM || (winner != null && runner != Runner.GPU)) return;
    if (winner == null && runner == turns.get(turn)) turn++;
    while (turn < turns.size() && isNeedless(turns.get(turn))) turn++;
    if (++trials >= MAX_TRIALS || turn == turns.size()) winner = fastest();
  }

  private boolean isNeedless(Runner runner) {
    if (runner == Runner.JVM) return isJvmWarm;
    return near == UNTRIED ? jvm < unbeatableJvm : hasGpuRun || near > HOPELESS_RATIO * jvm;
  }

  private Runner fastest() {
    double warmJvm = isJvmWarm ? jvm : Math.min(jvm, jvmCredit);
    if (turns.contains(Runner.JVM) && warmJvm <= Math.min(near, gpu)) return Runner.JVM;
    return gpu < near ? Runner.GPU : Runner.NEAR;
  }
}
