package sunda.engine;

import java.util.Arrays;

/**
 * How a launch ended, and what it cost. offload/jni/marshal.cc fills the arrays, which takes a
 * fraction of the time that a constructor does through JNI.
 */
final class Outcome {
  private static final int FIRST_WORD = 10;
  private static final int MAX_WORDS = 3;

  final long[] numbers = new long[FIRST_WORD + MAX_WORDS];
  final Object[] objects = new Object[3];

  Throwable thrown() {
    return (Throwable) objects[0];
  }

  /** Why the device gave up part of the way through, or null. */
  String interruption() {
    return (String) objects[1];
  }

  /** How many have run. */
  long items() {
    return numbers[0];
  }

  /** How many of those the interpreter finished. */
  long hostItems() {
    return numbers[1];
  }

  /** How many of those it would have to finish after any recompilation. */
  long unsupportedExits() {
    return numbers[2];
  }

  long compileNanos() {
    return numbers[3];
  }

  long copyNanos() {
    return numbers[4];
  }

  long kernelNanos() {
    return numbers[5];
  }

  long bytesToDevice() {
    return numbers[6];
  }

  long bytesFromDevice() {
    return numbers[7];
  }

  /** The most items that ran side by side on {@code cpu}. */
  long lanes() {
    return numbers[8];
  }

  /** The result or a reduction's words, as {@link Bits} reads them; or empty. */
  long[] words() {
    return Arrays.copyOfRange(numbers, FIRST_WORD, FIRST_WORD + (int) numbers[9]);
  }

  /** The first word, boxed. */
  Object valueAs(Class<?> type) {
    return type.isPrimitive() ? Bits.box(type, numbers[FIRST_WORD]) : objects[2];
  }
}
