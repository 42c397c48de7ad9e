package sunda.engine;

import java.lang.reflect.Method;
import java.util.List;

/**
 * A kernel with the arguments of one launch. offload/jni/fused_kernel.h says how steps are fused.
 *
 * @param dimensions those of the one static method that is the kernel, or {@link #FUSED}
 * @param extent the range of each of three indices
 * @param firstItem the items before it have run
 */
record Recipe(List<Step> steps, int dimensions, Fold fold, int[] extent, long firstItem) {
  static final int FUSED = -1;

  /** A call whose first arguments, the receiver included, are arguments of the launch. */
  record Step(Method method, Object... arguments) {}

  /** In the order of its twin in offload/jni/fused_kernel.h. */
  enum Fold {
    NONE,
    OPERATOR,
    COUNT,
    INTEGER_SUM,
    DOUBLE_SUM
  }

  long define(long session, boolean sharesHeap) {
    Method[] methods = new Method[steps.size()];
    int[] argumentCounts = new int[steps.size()];
    for (int i = 0; i < methods.length; i++) {
      methods[i] = steps.get(i).method();
      argumentCounts[i] = steps.get(i).arguments().length;
    }
    Object operator = fold == Fold.OPERATOR ? steps.get(steps.size() - 1).arguments()[0] : null;
    return Native.define(
        session, methods, argumentCounts, dimensions, fold.ordinal(), operator, sharesHeap);
  }

  long items() {
    return (long) extent[0] * extent[1] * extent[2] - firstItem;
  }

  Object[] arguments() {
    int count = 0;
    for (int i = 0; i < steps.size(); i++) count += steps.get(i).arguments().length;
    Object[] all = new Object[count];
    for (int i = 0, next = 0; i < steps.size(); i++) {
      for (Object argument : steps.get(i).arguments()) all[next++] = argument;
    }
    return all;
  }
}
