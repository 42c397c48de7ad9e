package sunda.engine;

import java.lang.ref.Reference;
import sunda.OffloadException;

/** One site's code on one device, and its entry in the report. */
final class Kernel {
  // The interpreter is hundreds of times slower, so only large launches can afford a warm-up.
  private static final int WARM_UP_ITEMS = 8;
  private static final long MIN_ITEMS_TO_WARM_UP = 1 << 15;

  final Device device;
  private final Target target;
  private final String site;
  private volatile Report.Entry entry;
  private volatile long handle;
  private volatile boolean isInstalled;

  Kernel(Target target, Device device, String site) {
    this.target = target;
    this.device = device;
    this.site = site;
  }

  /** Compiles the work without running it. */
  Survey survey(Work work) throws Refusal {
    Recipe recipe = work.recipe(0, work.items());
    Object[] arguments = recipe.arguments();
    int[] extent = recipe.extent();
    try {
      return Native.survey(
          target.engine.session(),
          define(recipe),
          Bits.of(arguments),
          arguments,
          extent[0],
          extent[1],
          extent[2]);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Does all that the first launch would otherwise do before its items, except for compiling. */
  void install(Work work, Survey survey) throws Refusal {
    if (isInstalled) return;
    // A profile removes the paths that are never taken, and it is those that let objects escape.
    boolean warmsUp = survey.allocates() && work.items() >= MIN_ITEMS_TO_WARM_UP;
    long defined = define(work.recipe(0, work.items()));
    Native.install(defined, device.open(), warmsUp ? WARM_UP_ITEMS : 0);
    isInstalled = true;
  }

  /** The outcome has its copy and kernel times only for a trial, or for the report. */
  Outcome launch(
      Recipe recipe, Scope scope, boolean mayStopEarly, boolean startsCall, boolean isTrial)
      throws Refusal {
    Object[] arguments = recipe.arguments();
    int[] extent = recipe.extent();
    long session = target.engine.session();
    boolean isReported = target.engine.settings.report() != null;
    Outcome outcome = new Outcome();
    Native.launch(
        session,
        handle,
        scope != null ? scope.handleFor(session, entry()) : 0,
        Bits.of(arguments),
        arguments,
        extent[0],
        extent[1],
        extent[2],
        recipe.firstItem(),
        mayStopEarly,
        PoolRun.parallelism(),
        isTrial || isReported,
        outcome.numbers,
        outcome.objects);
    Reference.reachabilityFence(this);
    if (isReported) entry().add(outcome, startsCall);
    if (outcome.interruption() != null) {
      entry().refuse(outcome.interruption());
      String message = site + " was interrupted: " + outcome.interruption();
      if (target.engine.settings.require()) throw new OffloadException(message);
      target.engine.explainOnce(message);
    }
    return outcome;
  }

  void refuse(Refusal reason) {
    entry().refuse(reason.getMessage());
  }

  private Report.Entry entry() {
    if (entry != null) return entry;
    synchronized (this) {
      if (entry == null) entry = target.engine.newReportEntry(site, device);
      return entry;
    }
  }

  // No lock is held meanwhile, since linking may run the program's class loaders.
  private long define(Recipe recipe) throws Refusal {
    if (handle != 0) return handle;
    long defined = recipe.define(target.engine.session(), target.sharesHeap);
    target.engine.releaseAfter(this, defined);
    synchronized (this) {
      if (handle == 0) handle = defined;
    }
    return handle;
  }
}
