package sunda.engine;

import static sunda.engine.Target.sizeClassOf;

import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import sunda.OffloadException;
import sunda.engine.Race.Runner;
import sunda.engine.Race.Times;

/**
 * All the calls that have the same lambdas, and the policy for where each runs. docs/offload.md
 * states that policy. A site holds neither a lambda nor its class.
 */
final class Site {
  /** From this size on a kernel is compiled at once, before anything is timed. */
  private static final long LARGE = 1024;
  /** A smaller call is worth loading the compiler for only if the JVM takes this long. */
  private static final double SLOW_CALL_NANOS = 1e6;
  /** Less than it takes to copy an object to a device. */
  private static final double NANOS_PER_OBJECT = 40;

  /** In the compiler's count. A warm JVM does fewer in the time that a launch takes to start. */
  private static final long MIN_OPERATIONS = 1 << 17;

  // The rest of the fixed rule.
  private static final long MIN_OPERATIONS_PER_OBJECT = 1024;
  private static final long MIN_ITEMS_PER_EXIT = 256;

  private static final long FIRST_SLICE = 4096;
  private static final int SLICE_GROWTH = 8;

  private final Target target;
  private final Engine engine;
  private final AtomicReferenceArray<Race> races = new AtomicReferenceArray<>(sizeClassOf(-1) + 1);
  private final Map<Device, Kernel> kernels = new ConcurrentHashMap<>();
  private volatile String name;
  private volatile Survey survey;
  private volatile boolean hadProvisionalSurvey;
  private volatile boolean hasBeenLaunched;
  private volatile boolean isLeftToJvm;

  Site(Target target) {
    this.target = target;
    engine = target.engine;
  }

  /** As {@link Target#offer}. With a scope, it runs on that scope's device or not at all. */
  boolean offer(Work work, Scope scope) {
    if (isLeftToJvm) return dismiss(work);
    Race race = races.get(sizeClassOf(work.items()));
    if (scope == null && race != null && race.winner() == Runner.JVM) return dismiss(work);
    try {
      if (scope == null) return runInRace(work, race);
      launch(work, kernelOn(scope.device, work), surveyOf(work), scope, /* isTrial= */ false);
      return true;
    } catch (Refusal refusal) {
      refuse(work, scope != null ? scope.device : target.near, refusal);
      return false;
    }
  }

  private static boolean dismiss(Work work) {
    work.dismiss();
    return false;
  }

  private boolean runInRace(Work work, Race known) throws Refusal {
    long items = work.items();
    Survey facts = items >= LARGE || !target.choosesJvm ? surveyOf(work) : null;
    if (facts != null && followsFixedRule(facts) && !passesFixedRule(work, facts)) return false;
    Race race = known != null ? known : newRace(items, facts);

    Runner before = race.winner();
    Runner runner = race.next(() -> target.isAuto && engine.gpu.poll() != null);
    if (runner != Runner.JVM && facts == null) {
      facts = surveyOf(work);
      if (followsFixedRule(facts)) return passesFixedRule(work, facts); // Too small to pass.
    }
    if (facts != null && target.choosesJvm && !facts.hasLoop() && !hasEnoughWork(items, facts)) {
      race.giveToJvm();
      runner = Runner.JVM;
    }
    if (runner == Runner.JVM) {
      long start = System.nanoTime();
      work.runOnJvm(0);
      long nanos = System.nanoTime() - start;
      race.recordJvm(nanos, items);
      explainTrial(work, "the JVM", nanos);
    } else if (!launchInRace(work, facts, race, runner)) {
      return runInRace(work, race);
    }
    if (engine.isVerbose() && race.winner() != before) {
      String winner = race.winner() == Runner.JVM ? "the JVM" : deviceOf(race.winner()).name();
      engine.explain(nameOf(work) + ": calls of about " + items + " items stay on " + winner);
    }
    return true;
  }

  private Race newRace(long items, Survey facts) {
    Race race;
    if (facts == null) {
      race = Race.jvmFirst(SLOW_CALL_NANOS / items);
    } else if (!target.choosesJvm || followsFixedRule(facts)) {
      race = Race.amongDevices();
    } else {
      race = facts.walksObjects() ? Race.jvmFirst(NANOS_PER_OBJECT) : Race.sundaFirst();
    }
    if (facts != null && facts != survey) return race;
    if (hadProvisionalSurvey) race.forgoTrial();
    Race other = races.compareAndExchange(sizeClassOf(items), null, race);
    return other != null ? other : race;
  }

  /** False if it was the GPU's turn, and the GPU is out of the race with nothing done. */
  private boolean launchInRace(Work work, Survey facts, Race race, Runner runner) throws Refusal {
    Kernel kernel = kernelOn(deviceOf(runner), work);
    boolean isTrial = race.winner() != runner;
    Times times;
    try {
      times = launch(work, kernel, facts, null, isTrial);
    } catch (Refusal refusal) {
      if (runner != Runner.GPU) throw refusal;
      kernel.refuse(refusal);
      engine.explain(nameOf(work) + ": not on the GPU: " + refusal.getMessage());
      race.withdrawGpu();
      return false;
    }
    if (times == null) {
      if (target.choosesJvm) race.giveToJvm();
    } else if (isTrial) {
      race.recordLaunch(runner, times, work.items());
      explainTrial(work, kernel.device.name(), times.total());
    }
    return true;
  }

  /**
   * Runs all of the work, or none. The result is null if the JVM had to run the last part. Only a
   * trial is timed, since the clock would be a third of a tiny launch.
   */
  private Times launch(Work work, Kernel kernel, Survey facts, Scope scope, boolean isTrial)
      throws Refusal {
    kernel.install(work, facts);
    // Where the runtime stops early depends on timing, so the fixed rule looks between slices.
    boolean isFixed = followsFixedRule(facts);
    boolean isSliced = work.mayShortCircuit() || (isFixed && !hasBeenLaunched);
    hasBeenLaunched = true;

    long items = work.items();
    long total = 0;
    long inKernel = 0;
    boolean hasLanes = false;
    long slice = isSliced ? FIRST_SLICE : items;
    for (long next = 0; next < items && !work.isShortCircuited(); ) {
      Recipe recipe = work.recipe(next, Math.min(slice, items - next));
      long start = isTrial ? System.nanoTime() : 0;
      Outcome outcome;
      try {
        outcome = kernel.launch(recipe, scope, target.choosesJvm && !isFixed, next == 0, isTrial);
      } catch (Refusal refusal) {
        if (next == 0) throw refusal;
        refuse(work, kernel.device, refusal);
        return handBack(work, next, scope);
      }
      if (isTrial) total += System.nanoTime() - start - outcome.compileNanos();
      inKernel += outcome.kernelNanos();
      hasLanes |= outcome.lanes() > 1;
      work.absorb(outcome);
      next += outcome.items();
      slice = Math.min(slice, Long.MAX_VALUE / SLICE_GROWTH) * SLICE_GROWTH;

      boolean leavesOften = outcome.unsupportedExits() > outcome.items() / MIN_ITEMS_PER_EXIT;
      if (isFixed && leavesOften) isLeftToJvm = true;
      if ((isFixed && leavesOften) || outcome.items() < recipe.items()) {
        if (engine.isVerbose()) engine.explain(nameOf(work) + ": many items leave the device");
        return handBack(work, next, scope);
      }
    }
    return new Times(total, inKernel, hasLanes);
  }

  private Times handBack(Work work, long next, Scope scope) {
    if (next < work.items() && !work.isShortCircuited()) {
      if (scope != null) scope.bringHome();
      work.runOnJvm(next);
    }
    return null;
  }

  private boolean followsFixedRule(Survey facts) {
    // What lies behind a class's initializer is known only after the first call.
    return target.choosesJvm && (facts.usesTranscendentals() || facts != survey);
  }

  private static boolean hasEnoughWork(long items, Survey facts) {
    return (double) items * facts.operations() >= MIN_OPERATIONS;
  }

  private boolean passesFixedRule(Work work, Survey facts) {
    boolean passes =
        work.items() >= LARGE
            && hasEnoughWork(work.items(), facts)
            && (!facts.walksObjects() || facts.operations() >= MIN_OPERATIONS_PER_OBJECT);
    if (engine.isVerbose() && facts.usesTranscendentals()) {
      engine.explainOnce(
          nameOf(work)
              + ": it has transcendental functions, so by a fixed rule "
              + (passes ? "calls with enough work are offloaded" : "light calls stay on the JVM"));
    }
    if (!passes && facts == survey) work.dismiss();
    return passes;
  }

  /** The result is {@link #survey} unless it is provisional. */
  private Survey surveyOf(Work work) throws Refusal {
    Survey known = survey;
    if (known != null) return known;
    Survey fresh;
    try {
      fresh = kernelOn(target.near, work).survey(work);
    } catch (Refusal refusal) {
      if (target.choosesJvm) throw refusal;
      // Other arguments may compile. Each launch finds out, and the runtime remembers refusals.
      fresh = Survey.NOTHING;
    }
    synchronized (this) {
      if (survey == null && fresh.stopsAtInitializer() && !hadProvisionalSurvey) {
        hadProvisionalSurvey = true;
        return fresh;
      }
      if (survey == null) survey = fresh;
      return survey;
    }
  }

  private void refuse(Work work, Device device, Refusal refusal) {
    kernelOn(device, work).refuse(refusal);
    String message = nameOf(work) + " is refused: " + refusal.getMessage();
    if (engine.settings.require()) throw new OffloadException(message);
    if (target.choosesJvm) isLeftToJvm = true;
    engine.explainOnce(
        message + "\n  it runs on the JVM; move that out of the lambda or into a rare branch");
  }

  private Device deviceOf(Runner runner) {
    return runner == Runner.GPU ? engine.gpu.poll() : target.near;
  }

  private Kernel kernelOn(Device device, Work work) {
    Kernel known = kernels.get(device);
    if (known != null) return known;
    kernels.putIfAbsent(device, new Kernel(target, device, nameOf(work)));
    return kernels.get(device);
  }

  private String nameOf(Work work) {
    if (name == null) name = SiteNames.of(work, target.classesOf(work), engine);
    return name;
  }

  private void explainTrial(Work work, String runner, long nanos) {
    if (!engine.isVerbose()) return;
    String format = "%s: %d items took %.3f ms on %s";
    engine.explain(
        String.format(Locale.ROOT, format, nameOf(work), work.items(), nanos / 1e6, runner));
  }
}
