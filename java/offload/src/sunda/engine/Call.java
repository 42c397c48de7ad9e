package sunda.engine;

import java.util.Arrays;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.RecursiveTask;

/**
 * One run of a {@link Work}.
 *
 * <p>While a kernel is to run it all, the caller makes the launches, each with all the threads. The
 * rest is a {@link Tree} in the caller's pool, whose leaves each run chunks on the JVM or launch
 * them. Either way the caller gets the exception of the lowest item that throws, all lower items
 * have completed, and none still runs.
 */
final class Call {
  private static final Kernel[] NONE = {};

  final Work work;
  final Policy policy;
  /** Where its arrays are, or null. */
  final Scope scope;
  /** Whether only the caller may launch. */
  final boolean isSerial;

  final int threads = Pool.threads();
  private Tree tree;
  private volatile long failedItem = Long.MAX_VALUE;
  private volatile Throwable failure;
  private volatile Kernel[] declined = NONE;
  private Kernel[] launched = NONE;

  Call(Work work, Policy policy, Scope scope, boolean isSerial) {
    this.work = work;
    this.policy = policy;
    this.scope = scope;
    this.isSerial = isSerial;
  }

  /** There is at least one item. */
  Part run() {
    long next = 0;
    Part result = null;
    ForkJoinTask<Part> handedBack = null;
    Kernel first = policy.kernelToStart(this);
    if (first != null && first.mayTakeWhole(work, isSerial)) {
      Stretch whole = new Stretch(this, 0, work.items(), /* isWhole= */ true);
      result = whole.run();
      next = whole.next();
      // They may wait for later items, so those do not wait for them.
      if (whole.handedBack() != null)
        handedBack = new HandedBack(whole.handedBack());
    }
    if (next < work.items() && wants(next)) {
      if (handedBack != null)
        handedBack.fork();
      Part rest = runInTree(next, isSerial && !hasDeclined(first));
      result = next == 0 ? rest : join(result, rest, next);
      if (handedBack != null)
        result = join(result, handedBack.join(), next);
    } else if (handedBack != null) {
      result = join(result, handedBack.invoke(), next);
    }
    if (wants(work.items()))
      policy.finish(this);
    // A stream may stop at its first match, and so never meet the exception.
    if (failedItem < work.decidingItem())
      throw rethrow(failure);
    return result;
  }

  private Part runInTree(long first, boolean staysOnCaller) {
    tree = new Tree(work.items() - first, work.leafTarget()) {
      @Override
      long split(long begin, long end) {
        return work.split(begin, end);
      }

      @Override
      Part runLeaf(long begin, long end) {
        return new Stretch(Call.this, begin, end, /* isWhole= */ false).run();
      }

      @Override
      Part join(Part left, Part right, long middle) {
        return Call.this.join(left, right, middle);
      }
    };
    if (staysOnCaller)
      return tree.runOnThisThread(first, work.items());
    bringArraysHome();
    return tree.runInPool(first, work.items());
  }

  @SuppressWarnings("serial")
  private final class HandedBack extends RecursiveTask<Part> {
    private final long[] items;

    HandedBack(long[] items) {
      this.items = items;
    }

    @Override
    protected Part compute() {
      return rerunInPool(items);
    }
  }

  /** For items whose order does not matter. */
  Part rerunInPool(long[] items) {
    return new Tree(items.length, work.leafTarget()) {
      @Override
      long split(long begin, long end) {
        return (begin + end) / 2;
      }

      @Override
      Part runLeaf(long begin, long end) {
        Part part = work.newPart();
        for (int i = (int) begin; i < end; i++) rerun(items[i], part);
        return part;
      }

      @Override
      Part join(Part left, Part right, long middle) {
        return Call.this.join(left, right, items[(int) middle]);
      }
    }.runInPool(0, items.length);
  }

  /** Even after a failure, since the kernel may have made some of the item's stores. */
  void rerun(long item, Part part) {
    try {
      part.runOnJvm(item, item + 1);
    } catch (Throwable e) {
      fail(item, e);
    }
  }

  private Part join(Part left, Part right, long middle) {
    try {
      if (failure == null)
        left.append(right);
    } catch (Throwable e) {
      fail(middle, e);
    }
    return left;
  }

  /** How many threads a leaf may use without taking any from another. */
  int threadsForLeaf() {
    return isSerial ? threads : Math.max(threads / Math.max(tree.unfinishedLeaves(), 1), 1);
  }

  /** Before the JVM runs items. */
  void bringArraysHome() {
    if (scope != null)
      scope.bringHome();
  }

  /** Whether the item is still to be started. */
  boolean wants(long item) {
    return item < failedItem && work.decidingItem() == Long.MAX_VALUE;
  }

  /** The lowest that is known to have thrown, or {@code Long.MAX_VALUE}. */
  long failedItem() {
    return failedItem;
  }

  /** {@code item} threw, or a later one of its chunk. */
  synchronized void fail(long item, Throwable exception) {
    if (item >= failedItem)
      return;
    failedItem = item;
    failure = exception;
  }

  /** The kernel gets no more of this call. */
  synchronized void decline(Kernel kernel) {
    if (!hasDeclined(kernel))
      declined = with(declined, kernel);
  }

  boolean hasDeclined(Kernel kernel) {
    return contains(declined, kernel);
  }

  /** Returns whether it is the kernel's first launch for this call. */
  synchronized boolean noteLaunch(Kernel kernel) {
    if (contains(launched, kernel))
      return false;
    launched = with(launched, kernel);
    return true;
  }

  private static boolean contains(Kernel[] kernels, Kernel kernel) {
    for (Kernel each : kernels) {
      if (each == kernel)
        return true;
    }
    return false;
  }

  private static Kernel[] with(Kernel[] kernels, Kernel kernel) {
    Kernel[] more = Arrays.copyOf(kernels, kernels.length + 1);
    more[kernels.length] = kernel;
    return more;
  }

  /** Throws even a checked exception, as a lambda can. */
  @SuppressWarnings("unchecked")
  static <T extends Throwable> RuntimeException rethrow(Throwable exception) throws T {
    throw (T) exception;
  }
}
