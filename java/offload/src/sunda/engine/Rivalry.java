package sunda.engine;

import sunda.engine.Contest.Runner;

/**
 * The policy where Sunda chooses. The JVM starts, a kernel is compiled in the background once the
 * site has run for a while, and a {@link Contest} says who goes on.
 */
final class Rivalry implements Policy {
  private static final Runner[] CHALLENGERS = {Runner.GPU, Runner.NEAR, Runner.JVM};
  /** After so long the JVM looks whether a kernel is ready. */
  private static final long JVM_CHUNK_NANOS = 1_000_000;
  private static final long FIRST_JVM_CHUNK = 4;
  private static final int CHUNK_GROWTH = 8;
  /** A search often ends at once, and a vector of items would then be mostly waste. */
  private static final long ITEMS_BEFORE_SEARCH = 128;

  /** A call that takes less on the JVM is over before a GPU has begun. */
  private static final double MIN_NANOS_FOR_GPU = 125_000;

  // A byte of objects takes from a fifth of a nanosecond to copy, in an array, up to about three.
  private static final long MIN_HEAP_BYTES = 2 << 20;
  private static final long MAX_HEAP_BYTES =
      Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 2);
  private static final int BYTES_PER_JVM_NANO = 4;
  private static final int SITE_NANOS_PER_TRIAL_BYTE = 128;

  /** Past the free time, a site spends at most this part of its own on compiling. */
  private static final int COMPILE_TIME_DIVISOR = 32;
  private static final long FREE_COMPILE_NANOS = 50_000_000;

  final Contest contest;
  private final Site site;
  private final Target target;
  private final Work work;
  private final long start = System.nanoTime();
  private final Runner firstLeader;
  /** Whether this call is the JVM's alone, for the {@link Audit}. */
  private final boolean isAudited;

  Rivalry(Site site, Contest contest, Work work) {
    this.site = site;
    this.contest = contest;
    this.work = work;
    target = site.target;
    firstLeader = contest.leader();
    isAudited = firstLeader != Runner.JVM && contest.audit.begin(contest.clock());
  }

  @Override
  public Kernel kernelToStart(Call call) {
    if (isAudited)
      return null;
    for (Runner challenger : CHALLENGERS) {
      if (!contest.isDue(challenger) || !isReady(challenger))
        continue;
      // The JVM's items may wait for one another, so they run only in the tree.
      if (challenger == Runner.JVM)
        return null;
      if (kernelOf(challenger).needsWhole(work))
        return kernelOf(challenger);
    }
    Kernel leader = kernelOf(contest.leader());
    return leader != null && suitsWhole(leader, call) ? leader : null;
  }

  private boolean suitsWhole(Kernel leader, Call call) {
    // A required kernel is launched at once, so that a refusal comes before any effect.
    if (!target.choosesJvm || leader.device.isGpu())
      return true;
    boolean hasWorkers = target.engine.parallelLaunches.get() == 0;
    return hasWorkers && (leader.needsWhole(work) || leader.isBrief(call));
  }

  @Override
  public void advance(Stretch stretch) {
    if (isAudited) {
      stretch.runOnJvm(stretch.remaining());
      return;
    }
    if (work.mayShortCircuit() && target.choosesJvm && stretch.done() < ITEMS_BEFORE_SEARCH) {
      runOnJvm(stretch, JVM_CHUNK_NANOS, ITEMS_BEFORE_SEARCH);
      return;
    }
    for (Runner challenger : CHALLENGERS) {
      boolean mayChallenge = contest.isDue(challenger) && isReady(challenger);
      if (mayChallenge && Duel.hold(this, stretch, challenger))
        return;
    }
    Runner leader = contest.leader();
    if (leader != Runner.JVM && launchInEarnest(stretch, leader, Long.MAX_VALUE) != null) {
      if (!suitsWhole(kernelOf(leader), stretch.call))
        stretch.yieldToPool();
      return;
    }
    if (!stretch.yieldToPool())
      runOnJvm(stretch, JVM_CHUNK_NANOS, Long.MAX_VALUE);
  }

  @Override
  public void finish(Call call) {
    if (firstLeader == Runner.JVM || contest.leader() != firstLeader)
      return;
    double cost = (double) (System.nanoTime() - start) * call.threads / work.items();
    if (!isAudited) {
      contest.audit.recordKernelCall(cost, contest.jvmCost());
      return;
    }
    long loss = contest.audit.recordJvmCall(cost, work.items(), contest.clock());
    if (loss <= 0)
      return;
    contest.recordRefusal(firstLeader, loss, Runner.JVM);
    explainLead(Runner.JVM, firstLeader, "was faster over a whole call than");
  }

  /** Runs at least one item, and then more until about that time has passed. Gives the time. */
  long runOnJvm(Stretch stretch, long nanos, long maxItems) {
    long most = Math.min(maxItems, stretch.remaining());
    // The cost may be that of other data, so the first step takes only a part of the time.
    double cost = contest.jvmCost();
    long step = Double.isNaN(cost) ? FIRST_JVM_CHUNK : (long) (nanos / cost / 2);
    long begun = System.nanoTime();
    long items = 0;
    long elapsed;
    do {
      step = Math.max(Math.min(step, most - items), 1);
      stretch.runOnJvm(step);
      items += step;
      elapsed = Math.max(System.nanoTime() - begun, 1);
      step = (long) (items * Math.min(CHUNK_GROWTH, (double) (nanos - elapsed) / elapsed));
    } while (items < most && 2 * elapsed < nanos && stretch.hasWork());
    contest.recordJvm(elapsed, items, begun + elapsed);
    return elapsed;
  }

  Outcome launchInEarnest(Stretch stretch, Runner runner, long maxItems) {
    Kernel kernel = kernelOf(runner);
    Limits limits = kernel.limitsInEarnest(stretch, /* isContested= */ true).withAtMost(maxItems);
    Outcome outcome = launch(stretch, runner, limits.withHeap(heapBytes(stretch, runner)));
    if (outcome != null)
      kernel.learn(outcome, stretch, limits.threads());
    return outcome;
  }

  /** Null if it ran nothing. What that calls for has then been done. */
  Outcome launch(Stretch stretch, Runner runner, Limits limits) {
    Kernel kernel = kernelOf(runner);
    boolean mustWait = runner == fallback();
    if (!stretch.mayLaunch(kernel) || (!mustWait && !isReady(runner)))
      return null;
    long begun = System.nanoTime();
    Outcome outcome =
        mustWait ? stretch.launchOnceCompiled(kernel, limits) : stretch.launch(kernel, limits);
    long nanos = (System.nanoTime() - begun) * limits.threads();
    contest.recordLaunch(nanos);
    if (outcome != null || mustWait)
      return outcome;
    switch (stretch.miss()) {
      case NO_CODE -> askForCode(runner, stretch.lastRecipe());
      case REFUSED -> contest.recordRefusal(runner, nanos, fallback());
      case WRONG_THREAD -> {
      }
    }
    return null;
  }

  /** Copying that takes longer than the JVM's whole call cannot pay. */
  long heapBytes(Stretch stretch, Runner runner) {
    if (!target.choosesJvm)
      return 0;
    double bytes = BYTES_PER_JVM_NANO * contest.jvmCost() * work.items();
    boolean isOnTrial = runner != contest.leader();
    if (isOnTrial)
      bytes = Math.min(bytes, (double) contest.clock() / SITE_NANOS_PER_TRIAL_BYTE);
    // Only one leaf at a time holds a trial.
    boolean isAlone = stretch.isWhole || (isOnTrial && kernelOf(runner).mayTakeWhole(work, false));
    int sharers = isAlone ? 1 : Pool.workers() + 1;
    return (long) Math.min(MIN_HEAP_BYTES + bytes, (double) MAX_HEAP_BYTES / sharers);
  }

  /** Null for the JVM, and for a GPU that is not open. */
  Kernel kernelOf(Runner runner) {
    Device device = switch (runner) {
      case JVM -> null;
      case NEAR -> target.near;
      case GPU -> target.isAuto ? target.engine.gpu.poll() : null;
    };
    return device != null ? site.kernelOn(device) : null;
  }

  /** If not, it sets about getting ready. */
  private boolean isReady(Runner runner) {
    if (runner == Runner.JVM)
      return target.choosesJvm;
    if (runner == Runner.GPU && work.items() * contest.jvmCost() < MIN_NANOS_FOR_GPU)
      return false;
    Kernel kernel = kernelOf(runner);
    if (kernel == null || kernel.isCompiling())
      return false;
    if (kernel.takeFailure()) {
      contest.recordRefusal(runner, kernel.lastCompileNanos(), fallback());
      return false;
    }
    if (kernel.isProven())
      return true;
    askForCode(runner, null);
    return false;
  }

  private void askForCode(Runner runner, Recipe turnedDown) {
    Kernel kernel = kernelOf(runner);
    if (kernel.compileNanos() < FREE_COMPILE_NANOS + contest.clock() / COMPILE_TIME_DIVISOR) {
      kernel.compileInBackground(work, turnedDown);
    } else {
      contest.recordRefusal(runner, kernel.lastCompileNanos(), fallback());
    }
  }

  private Runner fallback() {
    return target.choosesJvm ? Runner.JVM : Runner.NEAR;
  }

  void explainLead(Runner leader, Runner former, String comparison) {
    if (!target.engine.isVerbose())
      return;
    target.engine.explain(site.nameOf(work)
        + (": calls of about " + work.items() + " items go to " + nameOf(leader))
        + (", which " + comparison + " " + nameOf(former)));
  }

  private String nameOf(Runner runner) {
    return runner == Runner.JVM ? "the JVM" : kernelOf(runner).device.name();
  }
}
