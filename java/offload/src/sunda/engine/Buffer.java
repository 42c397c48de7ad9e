package sunda.engine;

import java.lang.reflect.Array;
import java.util.Arrays;

/** Where a kernel leaves its items' values, for the JVM to fold in order. */
final class Buffer {
  private final Object values;
  /** Not zero for each item that the filters have passed. Null if there is no filter. */
  private final int[] marks;

  private Buffer(Class<?> element, int length, boolean isFiltered) {
    values = Array.newInstance(element, length);
    marks = isFiltered ? new int[length] : null;
  }

  /** {@code spare} is null, or was made for the same pipeline. */
  static Buffer of(Class<?> element, int length, boolean isFiltered, Buffer spare) {
    // A launch may copy all of an array, and follows the references in one.
    int spareLength = spare != null && element.isPrimitive() ? Array.getLength(spare.values) : 0;
    if (spareLength < length || spareLength / 4 > length) {
      return new Buffer(element, length, isFiltered);
    }
    if (isFiltered)
      Arrays.fill(spare.marks, 0, length, 0);
    return spare;
  }

  Recipe.Step step() {
    return marks == null
        ? new Recipe.Step(Steps.named("put", values.getClass()), values)
        : new Recipe.Step(Steps.named("putAndMark", values.getClass()), values, marks);
  }

  /** Those from {@code from} up to {@code to}, the first of which is {@code item}'s. */
  void feed(Part part, int from, int to, long item) {
    if (marks == null) {
      part.absorb(values, from, to, item);
    } else if (hasMark(from, to)) {
      part.absorb(values, from, compact(from, to), item);
    }
  }

  /** A search has none until its last launch, and the JDK compares arrays in vectors. */
  private boolean hasMark(int from, int to) {
    return marks[from] != 0 || !Arrays.equals(marks, from, to - 1, marks, from + 1, to);
  }

  /** Gives the end of those that are kept. It has no branch to mispredict. */
  private int compact(int from, int to) {
    int end = from;
    if (values instanceof double[] doubles) {
      for (int i = from; i < to; end += marks[i++]) doubles[end] = doubles[i];
    } else if (values instanceof long[] longs) {
      for (int i = from; i < to; end += marks[i++]) longs[end] = longs[i];
    } else if (values instanceof int[] ints) {
      for (int i = from; i < to; end += marks[i++]) ints[end] = ints[i];
    } else {
      Object[] objects = (Object[]) values;
      for (int i = from; i < to; end += marks[i++]) objects[end] = objects[i];
    }
    return end;
  }
}
