package sunda.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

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
  /** Whether math functions and the grouping of reductions may be Sunda's own. */
  final boolean isRelaxed;
  /** Null unless chunks go to runners at random. */
  final SplittableRandom shuffle;

  final Sites sites = new Sites(this);
  private final Captures captures;

  /** {@code named} is the device that the program itself has asked for, or null. */
  Target(Engine engine, String named, Captures captures) {
    this.engine = engine;
    this.captures = captures;
    Settings settings = engine.settings;
    String name = named != null ? named : settings.device();
    isAuto = name.equals(Settings.AUTO);
    near = engine.device(isAuto ? "cpu" : name);
    sharesHeap = named == null;
    boolean isShuffled = sharesHeap && settings.shuffle() != null;
    shuffle = isShuffled ? new SplittableRandom(settings.shuffle()) : null;
    choosesJvm = sharesHeap && !settings.require() && !isShuffled;
    isRelaxed = settings.relaxed() != null ? settings.relaxed() : near.isGpu();
  }

  /** Why a call of so many items from this thread is the JVM's, whatever they do; or null. */
  public String whyOnJvm(long items) {
    if (items == 0)
      return "it is empty";
    if (!choosesJvm || keepsArrays())
      return null;
    if (items < MIN_ITEMS)
      return "it is too short to gain";
    return Pool.hasOneThread() ? "its pool has one thread, and items in lanes would race" : null;
  }

  /** Whether this thread is in a residency scope. */
  public boolean keepsArrays() {
    return engine.scopes.current() != null;
  }

  /** A site decides for each class apart. They are a factor of eight wide, and 1,024 starts one. */
  public static int sizeClassOf(long items) {
    return (Long.SIZE + 1 - Long.numberOfLeadingZeros(items)) / 3;
  }

  public Site siteOf(Work work) {
    return work.siteIn(this);
  }

  /** Gives the work's result. */
  public Object run(Work work) {
    long items = work.items();
    if (items == 0)
      return work.newPart().result();
    Site site = whyOnJvm(items) != null ? null : siteOf(work);
    if (site == null || (choosesJvm && !keepsArrays() && site.contestFor(items).waives(items))) {
      return new Call(work, Policy.JVM_ONLY, null, /* isSerial= */ false).run().result();
    }
    return site.run(work).result();
  }

  /** Before the JVM runs work that was not offered. */
  public void bringArraysHome() {
    Scope scope = engine.scopes.current();
    if (scope != null)
      scope.bringHome();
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
