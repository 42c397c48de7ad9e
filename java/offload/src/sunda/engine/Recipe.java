package sunda.engine;

import java.lang.reflect.Method;
import java.util.List;

/**
 * A kernel with the arguments of one launch. java/offload/jni/fused_kernel.h says how steps are
 * fused.
 *
 * @param dimensions those of the one static method that is the kernel, or {@link #FUSED}
 * @param extent the range of each of three indices
 * @param origin the item of the work that is the launch's item 0
 * @param firstItem the first of the launch's items that it is to run
 * @param items how many it is to run
 * @param buffer where it leaves its values, or null
 */
record Recipe(List<Step> steps, int dimensions, Fold fold, int[] extent, long origin,
    long firstItem, long items, Buffer buffer) {
  static final int FUSED = -1;

  /** A call whose first arguments, the receiver included, are arguments of the launch. */
  record Step(Method method, Object... arguments) {}

  /** In the order of its twin in java/offload/jni/fused_kernel.h. */
  enum Fold { NONE, BUFFER, OPERATOR, COUNT, INTEGER_SUM, DOUBLE_SUM }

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
