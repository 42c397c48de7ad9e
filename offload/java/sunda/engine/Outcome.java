package sunda.engine;

/**
 * How a launch ended, and what it cost.
 *
 * @param words the result or a reduction's words, as {@link Bits} reads them; or empty
 * @param reference the one word that is a reference
 * @param items how many have run
 * @param hostItems how many of those the interpreter finished
 * @param unsupportedExits how many of those it would have to finish after any recompilation
 * @param lanes the most items that ran side by side on {@code cpu}
 * @param interruption why the device gave up part of the way through, or null
 */
record Outcome(
    Throwable thrown,
    long[] words,
    Object reference,
    long items,
    long hostItems,
    long unsupportedExits,
    long compileNanos,
    long copyNanos,
    long kernelNanos,
    long bytesToDevice,
    long bytesFromDevice,
    int lanes,
    String interruption) {

  /** The first word, boxed. */
  Object valueAs(Class<?> type) {
    return type.isPrimitive() ? Bits.box(type, words[0]) : reference;
  }
}
