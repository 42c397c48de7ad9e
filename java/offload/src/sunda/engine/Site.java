package sunda.engine;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import sunda.engine.Contest.Runner;

/** All the calls that have the same lambdas. A site holds neither a lambda nor its class. */
public final class Site {
  final Target target;
  private final Contest[] contests = new Contest[Target.sizeClassOf(-1) + 1];
  private final Map<Device, Kernel> kernels = new ConcurrentHashMap<>(2);
  private volatile String name;
  private volatile String caller;

  Site(Target target) {
    this.target = target;
  }

  public Contest contestFor(long items) {
    int index = Target.sizeClassOf(items);
    synchronized (contests) {
      if (contests[index] == null) {
        contests[index] = new Contest(target.choosesJvm ? Runner.JVM : Runner.NEAR);
      }
      return contests[index];
    }
  }

  /** Runs work that has at least one item. */
  public Part run(Work work) {
    Scopes scopes = target.engine.scopes;
    Scope scope = scopes.current();
    if (scope == null)
      return runOutsideScope(work);
    // Items that run on the JVM use the arrays there, and so must any launch that they make.
    scopes.setCurrent(null);
    try {
      Kernel kernel = target.isAuto || scope.device == target.near ? kernelOn(scope.device) : null;
      if (kernel != null && compiles(kernel, work)) {
        return new Call(work, new Policy.Insistent(kernel), scope, /* isSerial= */ true).run();
      }
      scope.bringHome();
      return runOutsideScope(work);
    } finally {
      scopes.setCurrent(scope);
    }
  }

  private Part runOutsideScope(Work work) {
    Policy policy = Policy.JVM_ONLY;
    if (target.choosesJvm) {
      policy = new Rivalry(this, contestFor(work.items()), work);
    } else if (compiles(kernelOn(target.near), work)) {
      Kernel kernel = kernelOn(target.near);
      if (target.shuffle != null) {
        policy = new Shuffle(kernel, target.shuffle);
      } else {
        policy = target.isAuto ? new Rivalry(this, contestFor(work.items()), work)
                               : new Policy.Insistent(kernel);
      }
    }
    try {
      // Launches side by side could not be exact with an atomic's old value.
      boolean isSerial = !target.sharesHeap && policy != Policy.JVM_ONLY;
      return new Call(work, policy, null, isSerial).run();
    } finally {
      if (target.engine.background.isBusy()) {
        for (Kernel kernel : kernels.values()) kernel.letGoOf(work);
      }
    }
  }

  /** On the caller's thread, so that a refusal comes before any effect. */
  private boolean compiles(Kernel kernel, Work work) {
    try {
      // A first launch of the whole call finds out by itself whether the code fits.
      boolean mustKnow = target.engine.settings.require() && !kernel.mayTakeWhole(work, false);
      if (mustKnow || !kernel.isProven())
        kernel.compile(work, null);
      return true;
    } catch (Refusal refusal) {
      kernel.refuseCall(refusal);
      return false;
    }
  }

  Kernel kernelOn(Device device) {
    Kernel known = kernels.get(device);
    if (known != null)
      return known;
    kernels.putIfAbsent(device, new Kernel(this, device));
    return kernels.get(device);
  }

  boolean hasKernels() {
    return !kernels.isEmpty();
  }

  /** Before another thread may name the site, whose lambdas may all be the JDK's. */
  void rememberCaller() {
    boolean isNamed = target.engine.isVerbose() || target.engine.isReported();
    if (isNamed && caller == null)
      caller = SiteNames.ofCaller();
  }

  /** {@code work} is null if it is no longer to be had. */
  String nameOf(Work work) {
    if (name == null) {
      String own = work != null ? SiteNames.of(work, target.classesOf(work), target.engine) : null;
      name = own != null ? own : caller != null ? caller : SiteNames.ofCaller();
    }
    return name;
  }

  /** Once {@link #nameOf} has been called. */
  String name() {
    return name;
  }
}
