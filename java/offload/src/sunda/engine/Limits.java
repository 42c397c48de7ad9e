package sunda.engine;

/**
 * How much one launch may take.
 *
 * @param nanos after which it starts no more items, or 0
 * @param heapBytes for copies of objects, or 0
 * @param isTimed whether its outcome has times
 */
record Limits(long items, int threads, long nanos, long heapBytes, boolean isTimed) {
  Limits withAtMost(long count) {
    return new Limits(Math.min(items, count), threads, nanos, heapBytes, isTimed);
  }

  Limits withoutDeadline() {
    return new Limits(items, threads, 0, heapBytes, isTimed);
  }

  Limits withHeap(long bytes) {
    return new Limits(items, threads, nanos, bytes, isTimed);
  }
}
