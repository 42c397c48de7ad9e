package sunda.engine;

import java.lang.reflect.Method;

/**
 * The functions in java/offload/jni. A {@code long} that is no count is the address of a C++
 * object.
 */
final class Native {
  private Native() {}

  /** A session lasts as long as the process. */
  static native long connect() throws Refusal;

  /** Comes before any kernel is defined. The arguments are as in dump/dump.h. */
  static native void startDumps(long session, String folder, String filter, String sourcePath)
      throws Refusal;

  /** A device also lasts as long as the process. */
  static native long openDevice(long session, String name) throws Refusal;

  /** Such as "Blur.lambda$run$0 (Blur.java:17)". */
  static native String locateMethod(long session, Method method);

  /** The same for the program's own method that a lambda's class calls. Null if there is none. */
  static native String locateLambda(long session, Class<?> lambda);

  /** Whether neither the order nor the grouping of a fold with the operator can matter. */
  static native boolean isOrderFree(long session, Method method, Object operator) throws Refusal;

  /** A {@link Recipe}'s kernel, with no code yet. */
  static native long define(long session, long device, Method[] steps, int[] argumentCounts,
      int dimensions, int fold, boolean isOrderFree, boolean argumentsVary, boolean sharesHeap,
      boolean matchesMath, int warmUpItems) throws Refusal;

  /** Compiles what that launch needs. Returns whether the kernel makes atomic updates. */
  static native boolean prepare(long session, long kernel, long[] bits, Object[] references, int x,
      int y, int z, long firstItem, long items) throws Refusal;

  /** Fills the last two arrays as {@link Outcome} reads them. Times are 0 unless it measures. */
  static native void launch(long session, long kernel, long scope, long[] bits, Object[] references,
      int x, int y, int z, long firstItem, long items, int maxThreads, long maxNanos,
      long maxHeapBytes, int resumption, boolean measures, long[] numbers, Object[] objects)
      throws Refusal;

  static native void release(long kernel);

  static native long openScope(long session, long device, Object[] arrays);

  /** Gives the number of bytes that came back. */
  static native long bringHome(long scope);

  static native void closeScope(long scope);
}
