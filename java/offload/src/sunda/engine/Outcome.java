package sunda.engine;

/**
 * How a launch ended, and what it cost. java/offload/jni/marshal.cc fills the arrays, which takes a
 * fraction of the time that a constructor does through JNI.
 */
final class Outcome {
  private static final int FIRST_WORD = 9;
  private static final int MAX_WORDS = 3;
  // As in runtime/sharing.h.
  private static final int OBSTACLE_OF_RESUMPTION = 2;
  private static final long[] NO_ITEMS = {};

  final long[] numbers = new long[FIRST_WORD + MAX_WORDS];
  final Object[] objects = new Object[4];
  /** All that it took, if it was timed. */
  long nanos;

  Throwable thrown() {
    return (Throwable) objects[0];
  }

  /** Why the device gave up part of the way through, or null. */
  String interruption() {
    return (String) objects[1];
  }

  /** How many it has run or handed back. */
  long items() {
    return numbers[0];
  }

  /** How many of those the interpreter finished. */
  long hostItems() {
    return numbers[1];
  }

  /** Those that the JVM must run from their start, in order. */
  long[] handedBack() {
    return objects[3] != null ? (long[]) objects[3] : NO_ITEMS;
  }

  /** The one that {@link #thrown} came from. */
  long failedItem() {
    return numbers[2];
  }

  /** Whether it stopped because an item might have to call the JVM from the interpreter. */
  boolean mightBlock() {
    return numbers[3] == OBSTACLE_OF_RESUMPTION;
  }

  long copyNanos() {
    return numbers[4];
  }

  long kernelNanos() {
    return numbers[5];
  }

  long overheadNanos() {
    return nanos - kernelNanos();
  }

  long bytesToDevice() {
    return numbers[6];
  }

  long bytesFromDevice() {
    return numbers[7];
  }

  /** Whether there is a result, or a reduction has a value. */
  boolean hasWords() {
    return numbers[8] > 0;
  }

  /** As {@link Bits} reads it. */
  long word(int index) {
    return numbers[FIRST_WORD + index];
  }

  /** The first word, boxed. */
  Object valueAs(Class<?> type) {
    return type.isPrimitive() ? Bits.box(type, word(0)) : objects[2];
  }
}
