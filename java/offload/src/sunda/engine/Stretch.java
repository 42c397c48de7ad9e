package sunda.engine;

/** Consecutive items of a {@link Call}, which one thread takes chunk by chunk. */
final class Stretch {
  /** Why a launch ran nothing. */
  enum Miss {
    NO_CODE,
    /** An item might block in the interpreter, and hold up more than it would on the JVM. */
    WRONG_THREAD,
    REFUSED
  }

  final Call call;
  /** Whether it is the caller's, with all the threads, and not a leaf of the tree. */
  final boolean isWhole;

  private final long begin;
  private final long end;
  private final Part part;
  private long next;
  private boolean hasYielded;
  private boolean isWrongThread;
  private Buffer buffer;
  private Recipe lastRecipe;
  private Miss miss;
  private long[] handedBack;

  Stretch(Call call, long begin, long end, boolean isWhole) {
    this.call = call;
    this.begin = begin;
    this.end = end;
    this.isWhole = isWhole;
    part = call.work.newPart();
    next = begin;
  }

  Part run() {
    try {
      while (hasWork()) call.policy.advance(this);
    } catch (Throwable e) {
      call.fail(next, e);
    }
    return part;
  }

  boolean hasWork() {
    return next < end && !hasYielded && call.wants(next);
  }

  long next() {
    return next;
  }

  long done() {
    return next - begin;
  }

  long remaining() {
    return end - next;
  }

  /** What it has left for the pool to run again, after which it has yielded; or null. */
  long[] handedBack() {
    return handedBack;
  }

  /** How many threads are its own. */
  int threads() {
    return isWhole ? call.threads : call.threadsForLeaf();
  }

  /** Leaves the rest to the tree, unless it is a leaf of that. Returns whether it did. */
  boolean yieldToPool() {
    hasYielded |= isWhole;
    return isWhole;
  }

  void runOnJvm(long count) {
    call.bringArraysHome();
    part.runOnJvm(next, next + count);
    next += count;
  }

  boolean mayLaunch(Kernel kernel) {
    return !isWrongThread && !call.hasDeclined(kernel);
  }

  /** That of the last launch. */
  Miss miss() {
    return miss;
  }

  /** That of the last launch; null if the kernel had never been compiled. */
  Recipe lastRecipe() {
    return lastRecipe;
  }

  /** As {@link #launch}, but this thread compiles what is missing. */
  Outcome launchOnceCompiled(Kernel kernel, Limits limits) {
    while (true) {
      Outcome outcome = launch(kernel, limits);
      if (outcome != null || miss != Miss.NO_CODE)
        return outcome;
      try {
        kernel.compile(call.work, lastRecipe);
      } catch (Refusal refusal) {
        return refuse(kernel, refusal);
      }
    }
  }

  /** Runs some items, those that the kernel hands back included. Null if it ran none. */
  Outcome launch(Kernel kernel, Limits limits) {
    if (!mayLaunch(kernel))
      return missed(blame());
    Recipe recipe;
    try {
      recipe = lastRecipe = kernel.recipe(call.work, next, limits.items(), buffer);
    } catch (OutOfMemoryError e) {
      return refuse(kernel, new Refusal("the heap has no room for a chunk's values"));
    }
    if (recipe == null)
      return missed(Miss.NO_CODE);
    buffer = recipe.buffer();
    Outcome outcome;
    try {
      boolean mayBlock = (call.isSerial || !isWhole) && !Pool.isVirtualThread();
      outcome = kernel.launch(call, recipe, limits, mayBlock);
    } catch (Refusal refusal) {
      boolean triesFewer = call.work.isSliced() && kernel.shrinkSlices(recipe.items());
      return triesFewer ? launch(kernel, limits.withAtMost(kernel.capacity(call.work)))
                        : refuse(kernel, refusal);
    }
    if (outcome == null)
      return missed(Miss.NO_CODE);
    if (outcome.interruption() != null) {
      call.decline(kernel);
      kernel.noteRefusal(outcome.interruption());
    } else if (outcome.mightBlock()) {
      isWrongThread = true;
      if (call.isSerial)
        call.decline(kernel);
      if (isWhole)
        kernel.keepToLeaves();
    }
    if (outcome.items() == 0)
      return missed(mayLaunch(kernel) ? Miss.NO_CODE : blame());
    absorb(recipe, outcome);
    next += outcome.items();
    return outcome;
  }

  private Miss blame() {
    return isWrongThread ? Miss.WRONG_THREAD : Miss.REFUSED;
  }

  private Outcome missed(Miss why) {
    miss = why;
    return null;
  }

  private Outcome refuse(Kernel kernel, Refusal refusal) {
    call.decline(kernel);
    if (isWhole && next == 0) {
      kernel.refuseCall(refusal);
    } else {
      kernel.noteRefusal(refusal.getMessage());
    }
    return missed(Miss.REFUSED);
  }

  private void absorb(Recipe recipe, Outcome outcome) {
    if (outcome.thrown() != null) {
      call.fail(recipe.origin() + outcome.failedItem(), outcome.thrown());
    }
    long[] items = outcome.handedBack();
    for (int i = 0; i < items.length; i++) items[i] += recipe.origin();
    if (items.length > 0)
      call.bringArraysHome();
    if (recipe.buffer() != null) {
      long from = next;
      for (long item : items) {
        absorbValues(from, item);
        call.rerun(item, part);
        from = item + 1;
      }
      absorbValues(from, next + outcome.items());
      return;
    }
    if (!isWhole) {
      for (long item : items) call.rerun(item, part);
    } else if (items.length > 0 && call.isSerial) {
      part.append(call.rerunInPool(items));
    } else if (items.length > 0) {
      handedBack = items;
      yieldToPool();
    }
    if (outcome.hasWords())
      part.absorb(outcome);
  }

  private void absorbValues(long from, long to) {
    long end = Math.min(to, Math.min(call.failedItem(), call.work.decidingItem()));
    try {
      if (from < end)
        buffer.feed(part, (int) (from - next), (int) (end - next), from);
    } catch (Throwable e) {
      call.fail(from, e);
    }
  }
}
