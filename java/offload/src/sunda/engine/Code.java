package sunda.engine;

import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import sunda.engine.Work.Delivery;

/** A kernel of the native library. It is freed once it has been evicted and nobody is using it. */
final class Code {
  /** What the interpreter may have to do, in the order of its twin in runtime/sharing.h. */
  enum Resumption { ANYTHING, NO_LOOP_AFTER_HOST_CALL, NO_HOST_CALLS }

  // The interpreter is hundreds of times slower, so only large calls can afford a warm-up.
  private static final int WARM_UP_ITEMS = 8;
  private static final long MIN_ITEMS_TO_WARM_UP = 1 << 15;

  private final Engine engine;
  private final long handle;
  /** At first the cache, and whoever defined it. */
  private final AtomicInteger users = new AtomicInteger(2);

  private volatile boolean isEvicted;
  private volatile boolean synchronizes;
  /** As {@link CodeCache#now} was. */
  long lastUse;

  private Code(Engine engine, long handle) {
    this.engine = engine;
    this.handle = handle;
  }

  /** The caller has acquired the result. */
  static Code define(Target target, long device, Work work, Recipe recipe, Delivery delivery)
      throws Refusal {
    List<Recipe.Step> steps = recipe.steps();
    Method[] methods = new Method[steps.size()];
    int[] argumentCounts = new int[steps.size()];
    for (int i = 0; i < methods.length; i++) {
      methods[i] = steps.get(i).method();
      argumentCounts[i] = steps.get(i).arguments().length;
    }
    long handle = Native.define(target.engine.session(), device, methods, argumentCounts,
        recipe.dimensions(), recipe.fold().ordinal(),
        /* isOrderFree= */ delivery == Delivery.UNORDERED,
        /* argumentsVary= */ work.isSliced() || recipe.fold() != Recipe.Fold.NONE,
        target.sharesHeap,
        /* matchesMath= */ !target.isRelaxed,
        work.items() >= MIN_ITEMS_TO_WARM_UP ? WARM_UP_ITEMS : 0);
    return new Code(target.engine, handle);
  }

  /** Returns whether it is still there. If so, {@link #release} must follow. */
  boolean acquire() {
    for (int count; (count = users.get()) > 0 && !isEvicted;) {
      if (!users.compareAndSet(count, count + 1))
        continue;
      lastUse = engine.codeCache.now();
      return true;
    }
    return false;
  }

  void release() {
    if (users.decrementAndGet() == 0)
      Native.release(handle);
  }

  void evict() {
    isEvicted = true;
    release();
  }

  boolean isEvicted() {
    return isEvicted;
  }

  /** Whether it makes atomic updates, which other threads may be waiting to see. */
  boolean synchronizes() {
    return synchronizes;
  }

  void prepare(Recipe recipe) throws Refusal {
    Object[] arguments = recipe.arguments();
    int[] extent = recipe.extent();
    synchronizes = Native.prepare(engine.session(), handle, Bits.of(arguments), arguments,
        extent[0], extent[1], extent[2], recipe.firstItem(), recipe.items());
  }

  Outcome launch(Recipe recipe, Limits limits, long scope, Resumption resumption, boolean isTimed)
      throws Refusal {
    Object[] arguments = recipe.arguments();
    int[] extent = recipe.extent();
    Outcome outcome = new Outcome();
    long start = isTimed ? System.nanoTime() : 0;
    Native.launch(engine.session(), handle, scope, Bits.of(arguments), arguments, extent[0],
        extent[1], extent[2], recipe.firstItem(), recipe.items(), limits.threads(), limits.nanos(),
        limits.heapBytes(), resumption.ordinal(), isTimed, outcome.numbers, outcome.objects);
    if (isTimed)
      outcome.nanos = System.nanoTime() - start;
    return outcome;
  }
}
