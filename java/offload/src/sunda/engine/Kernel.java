package sunda.engine;

import sunda.OffloadException;
import sunda.engine.Code.Resumption;
import sunda.engine.Work.Delivery;

/** One site on one device: its code if it has any, what its launches cost, and its report. */
final class Kernel {
  /** Enough to fill a GPU. */
  static final long GPU_ITEMS = 1 << 17;

  /** Short enough that a counter is seen to advance, and that a change in the data is noticed. */
  private static final long LAUNCH_NANOS = 20_000_000;
  /** But a launch is many times as long as its overhead, and as the wait for its last vector. */
  private static final int OVERHEADS_PER_LAUNCH = 16;
  private static final int ITEMS_PER_THREAD = 512;
  /** Of a buffer or a slice, on {@code cpu}. */
  private static final int MAX_PIECE = 1 << 15;
  private static final int MIN_PIECE = 128;
  private static final int SLICE_RECOVERY = 64;
  /** Enough to fill the widest vector twice. */
  static final long VECTOR_ITEMS = 64;

  private static final long MAX_LAUNCH_ITEMS = 1 << 30;

  final Device device;
  final Site site;
  private final Engine engine;
  private volatile Report.Entry entry;
  private volatile Delivery delivery;
  private volatile Code code;

  /** The last one in the background, or null. */
  private volatile Compilation compilation;

  private volatile boolean isProven;
  private volatile long compileNanos;
  private volatile long lastCompileNanos;

  // What launches have shown. A race between them only loses what one has shown.
  private boolean isWarm;
  private boolean keepsToLeaves;
  private int sliceItems;
  private double nanosPerItem = Double.NaN; // Summed over its threads.
  private long overheadNanos;
  private double surcharge;
  private double wholeCost = Double.NaN;

  Kernel(Site site, Device device) {
    this.site = site;
    this.device = device;
    engine = site.target.engine;
    sliceItems = maxPiece();
  }

  /** Whether it has code, and its last compilation was not refused. */
  boolean isProven() {
    return isProven && !code.isEvicted();
  }

  boolean isCompiling() {
    Compilation last = compilation;
    return last != null && !last.hasEnded();
  }

  /** Whether it has been launched since it was compiled. The first launch is no guide. */
  boolean isWarm() {
    return isWarm;
  }

  long compileNanos() {
    return compileNanos;
  }

  long lastCompileNanos() {
    return lastCompileNanos;
  }

  /** Whether a compilation in the background has been refused since the last time. */
  boolean takeFailure() {
    Compilation last = compilation;
    if (last == null || !last.hasFailed())
      return false;
    compilation = null;
    return true;
  }

  synchronized void compileInBackground(Work work, Recipe turnedDown) {
    if (isCompiling())
      return;
    site.rememberCaller();
    Compilation next = new Compilation(this, engine, work, turnedDown);
    compilation = next;
    engine.background.execute(next);
  }

  /** As {@link Compilation#letGoOf}. */
  void letGoOf(Work work) {
    Compilation last = compilation;
    if (last != null)
      last.letGoOf(work);
  }

  /** For a large launch of the work, and then for the one that had no code, unless that is null. */
  void compile(Work work, Recipe turnedDown) throws Refusal {
    site.nameOf(work);
    long handle = device.open();
    long start = System.nanoTime();
    isProven = false;
    try {
      if (delivery == null)
        delivery = work.delivery(site.target);
      Recipe large = work.recipe(delivery, 0, Math.min(work.items(), capacity(work)), null);
      Code used = acquireOrDefine(work, large, handle);
      try {
        used.prepare(large);
        if (turnedDown != null)
          used.prepare(turnedDown);
      } finally {
        used.release();
      }
      isProven = true;
      isWarm = false;
    } finally {
      lastCompileNanos = System.nanoTime() - start;
      compileNanos += lastCompileNanos;
      if (engine.isReported())
        entry().addCompilation(lastCompileNanos);
    }
  }

  // No lock is held meanwhile, since linking may run the program's class loaders.
  private Code acquireOrDefine(Work work, Recipe recipe, long deviceHandle) throws Refusal {
    Code known = code;
    if (known != null && known.acquire())
      return known;
    Code defined = Code.define(site.target, deviceHandle, work, recipe, delivery);
    engine.codeCache.add(defined);
    return code = defined;
  }

  /** Whether the caller may launch it over the whole call, with all the threads. */
  boolean mayTakeWhole(Work work, boolean isSerial) {
    if (delivery == null || !work.maySplitAnywhere(delivery))
      return false;
    // The leaves of the tree copy their slices side by side.
    return isSerial || !(keepsToLeaves || (work.isSliced() && !device.isGpu()));
  }

  /** Whether it may take the whole call, and would go short of items in the leaves of the tree. */
  boolean needsWhole(Work work) {
    boolean areLeavesSmall = work.items() / work.leafTarget() < VECTOR_ITEMS;
    return (device.isGpu() || areLeavesSmall) && mayTakeWhole(work, /* isSerial= */ false);
  }

  /**
   * Whether the call should end within a launch or two. Launches on {@code cpu} each wait for their
   * longest item, where the leaves of the tree do not, so a longer call is better off in that.
   */
  boolean isBrief(Call call) {
    return nanosPerItem * call.work.items() < 2.0 * launchNanos() * call.threads;
  }

  long overheadNanos() {
    return overheadNanos;
  }

  private long launchNanos() {
    return Math.max(LAUNCH_NANOS, OVERHEADS_PER_LAUNCH * overheadNanos);
  }

  /** An item may block in the interpreter, which must hold up only its leaf. */
  void keepToLeaves() {
    keepsToLeaves = true;
  }

  private int maxPiece() {
    return device.isGpu() ? (int) GPU_ITEMS : MAX_PIECE;
  }

  /** The most items of one launch. */
  long capacity(Work work) {
    if (work.isSliced())
      return sliceItems;
    return delivery == Delivery.BUFFERED ? maxPiece() : MAX_LAUNCH_ITEMS;
  }

  /** After a slice of so many items was refused. Returns whether a smaller one is worth a try. */
  boolean shrinkSlices(long items) {
    boolean canShrink = items > MIN_PIECE;
    sliceItems = canShrink ? (int) Math.max(items / 16, MIN_PIECE) : maxPiece();
    return canShrink;
  }

  /** For a launch that is no trial. */
  Limits limitsInEarnest(Stretch stretch, boolean isContested) {
    Work work = stretch.call.work;
    int threads = stretch.threads();
    long items = Math.min(stretch.remaining(), capacity(work));
    if (work.mayShortCircuit())
      items = Math.min(items, Math.max(stretch.done() / 2, MIN_PIECE));
    Code known = code;
    boolean isWatched = site.target.sharesHeap && known != null && known.synchronizes();
    if (!isContested && !isWatched)
      return new Limits(items, threads, 0, 0, false);

    double cost = Double.isNaN(nanosPerItem) ? LAUNCH_NANOS / GPU_ITEMS : nanosPerItem;
    long nanos = LAUNCH_NANOS;
    if (!isWatched) {
      nanos = launchNanos();
      if (!device.isGpu())
        nanos = Math.max(nanos, (long) (ITEMS_PER_THREAD * cost));
    }
    // A grid cannot be stopped, and a reduction only between rows.
    long expected = (long) (nanos * threads / cost);
    long least = device.isGpu() && !isWatched ? GPU_ITEMS : (long) ITEMS_PER_THREAD * threads;
    long most = Math.max(device.isGpu() ? expected : 4 * expected, least);
    return new Limits(Math.min(items, most), threads, nanos, 0, true);
  }

  /** Null if it has never been compiled. */
  Recipe recipe(Work work, long begin, long count, Buffer spare) {
    return code != null ? work.recipe(delivery, begin, count, spare) : null;
  }

  /** Null if its code has been evicted. */
  Outcome launch(Call call, Recipe recipe, Limits limits, boolean mayBlock) throws Refusal {
    Resumption resumption = Resumption.NO_HOST_CALLS;
    if (mayBlock) {
      resumption =
          site.target.choosesJvm ? Resumption.NO_LOOP_AFTER_HOST_CALL : Resumption.ANYTHING;
    }
    Code used = code;
    if (!used.acquire())
      return null;
    boolean takesWorkers = limits.threads() > 1 && !device.isGpu();
    if (takesWorkers)
      engine.parallelLaunches.incrementAndGet();
    Outcome outcome;
    try {
      long scope = call.scope != null ? call.scope.handleFor(engine.session(), entry()) : 0;
      boolean isTimed = limits.isTimed() || engine.isReported();
      outcome = used.launch(recipe, limits, scope, resumption, isTimed);
    } finally {
      used.release();
      if (takesWorkers)
        engine.parallelLaunches.decrementAndGet();
    }
    if (outcome.items() == 0)
      return outcome;
    isWarm = true;
    if (engine.isReported())
      entry().add(outcome, call.noteLaunch(this));
    if (limits.isTimed()) {
      nanosPerItem = Math.max(outcome.kernelNanos(), 1.0) * limits.threads() / outcome.items();
      overheadNanos = outcome.overheadNanos();
    }
    return outcome;
  }

  /** From a launch in earnest, which may have met what a trial is too short to. */
  void learn(Outcome outcome, Stretch stretch, int threads) {
    Work work = stretch.call.work;
    double perItem = (double) threads / outcome.items();
    if (stretch.isWhole)
      wholeCost = outcome.nanos * perItem;
    // The leaves of a call that would usually be whole repeat its overhead.
    if (stretch.isWhole || !mayTakeWhole(work, /* isSerial= */ false)) {
      surcharge = (3 * surcharge + outcome.overheadNanos() * perItem) / 4;
    }
    // A slice may have been refused for a passing reason.
    sliceItems = Math.min(sliceItems + sliceItems / SLICE_RECOVERY, maxPiece());
  }

  /** For each item of its last launch of all the threads; NaN if it has made none. */
  double wholeCost() {
    return wholeCost;
  }

  /** The overhead for each item in earnest. */
  double surcharge() {
    return surcharge;
  }

  /** So that it does not count for ever against a kernel that no longer runs in earnest. */
  void fadeSurcharge() {
    surcharge *= 0.75;
  }

  /** Before any item of a call has run. */
  void refuseCall(Refusal refusal) {
    noteRefusal(refusal.getMessage());
    boolean hasFallback = site.target.isAuto && device != site.target.near;
    if (engine.settings.require() && !hasFallback) {
      throw new OffloadException(site.name() + " is refused: " + refusal.getMessage());
    }
  }

  void noteRefusal(String reason) {
    if (engine.isReported())
      entry().refuse(reason);
    if (!engine.isVerbose())
      return;
    String advice = reason.contains("every work item")
        ? "; move that out of the lambda or into a rare branch"
        : "";
    engine.explainOnce(site.name() + " is refused: " + reason + "\n  it runs on the JVM" + advice);
  }

  private Report.Entry entry() {
    if (entry != null)
      return entry;
    synchronized (this) {
      if (entry == null)
        entry = engine.newReportEntry(site.name(), device);
      return entry;
    }
  }
}
