package sunda.engine;

import java.util.ArrayList;
import java.util.List;

/** Where someone wants work to run, and the sites of the work that they have had. */
public final class Target {
  /** Fewer items are never worth a launch, nor the time to look their site up. */
  private static final int MIN_ITEMS = 128;

  final Engine engine;
  final Device near;
  /** Whether a GPU may take work from the near device. */
  final boolean isAuto;
  /** Whether the JVM gets the work that it does faster, and not just what is refused. */
  final boolean choosesJvm;
  /** As in phases/policy.h. */
  final boolean sharesHeap;

  private final Captures captures;
  private final Sites sites = new Sites();

  Target(
      Engine engine,
      Device near,
      boolean isAuto,
      boolean choosesJvm,
      boolean sharesHeap,
      Captures captures) {
    this.engine = engine;
    this.near = near;
    this.isAuto = isAuto;
    this.choosesJvm = choosesJvm;
    this.sharesHeap = sharesHeap;
    this.captures = captures;
  }

  Target withOwnSites() {
    return new Target(engine, near, isAuto, choosesJvm, sharesHeap, captures);
  }

  public boolean isTooSmall(long items) {
    return items == 0 || (items < MIN_ITEMS && choosesJvm && !keepsArrays());
  }

  /** Whether this thread is in a residency scope. */
  public boolean keepsArrays() {
    return engine.scopes.current() != null;
  }

  /** A site decides for each class apart. They are a factor of eight wide, and 1,024 starts one. */
  public static int sizeClassOf(long items) {
    return (Long.SIZE + 1 - Long.numberOfLeadingZeros(items)) / 3;
  }

  /**
   * Runs the work, or else returns false: none of it has run, and the JVM is to run it all. Work
   * that is too small is not offered.
   */
  public boolean offer(Work work) {
    Site site = sites.siteOf(classesOf(work), this);
    Scope scope = engine.scopes.current();
    if (scope == null) return site.offer(work, null);
    // Items that run on the JVM use the arrays there, and so must any launch that they make.
    engine.scopes.setCurrent(null);
    try {
      boolean mayUseScope = isAuto || scope.device == near;
      if (mayUseScope && site.offer(work, scope)) return true;
      scope.bringHome();
      if (!site.offer(work, null)) work.runOnJvm(0);
      return true;
    } finally {
      engine.scopes.setCurrent(scope);
    }
  }

  public void run(Work work) {
    if (work.items() > 0 && (isTooSmall(work.items()) || !offer(work))) work.runOnJvm(0);
  }

  /** Before the JVM runs work that was not offered. */
  public void bringArraysHome() {
    Scope scope = engine.scopes.current();
    if (scope != null) scope.bringHome();
  }

  List<Class<?>> classesOf(Work work) {
    List<Class<?>> classes = new ArrayList<>();
    work.identify(captures, classes);
    return classes;
  }

  /** Keeps the arrays on the named device, or for {@code auto} on the GPU if there is one. */
  public Scope keep(Object[] arrays) {
    Device gpu = isAuto ? engine.gpu.await() : null;
    return engine.scopes.open(gpu != null ? gpu : near, arrays);
  }
}
