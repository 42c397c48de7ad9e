package sunda.engine;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Spliterator;
import java.util.stream.BaseStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Where a pipeline's elements come from: consecutive numbers, or consecutive elements of an array.
 *
 * @param kind {@code int} or {@code long} for a range; else the array's class, or {@code Object[]}
 * @param array null for a range
 */
public record Source(Class<?> kind, Object array, long first, long count) {
  private static final Method INT = Steps.named("number", int.class);
  private static final Method LONG = Steps.named("number", long.class);

  public static Source ofArray(Object array, long first, long count) {
    return new Source(
        array instanceof Object[] ? Object[].class : array.getClass(), array, first, count);
  }

  /** A launch would copy all the objects that an array names, so it gets a slice with its own. */
  boolean isSliced() {
    return kind == Object[].class;
  }

  /** The step that gives an item its element, in a launch of so many from element {@code begin}. */
  Recipe.Step step(long begin, int items) {
    long start = first + begin;
    if (kind == long.class)
      return new Recipe.Step(LONG, start);
    if (kind == int.class)
      return new Recipe.Step(INT, (int) start);
    Method element = Steps.named("element", kind);
    if (!isSliced())
      return new Recipe.Step(element, array, (int) start);
    Object[] slice = new Object[items];
    System.arraycopy(array, (int) start, slice, 0, items);
    return new Recipe.Step(element, slice, 0);
  }

  /** A sequential stream of the elements from {@code begin} up to {@code end}. */
  BaseStream<?, ?> stream(long begin, long end) {
    long from = first + begin;
    long to = first + end;
    // The end of a closed range may have wrapped.
    if (kind == long.class) {
      return to > from ? LongStream.range(from, to) : LongStream.rangeClosed(from, to - 1);
    }
    if (kind != int.class)
      return streamOf(array, (int) from, (int) to);
    return to <= Integer.MAX_VALUE ? IntStream.range((int) from, (int) to)
                                   : IntStream.rangeClosed((int) from, (int) (to - 1));
  }

  static BaseStream<?, ?> streamOf(Object array, int from, int to) {
    if (array instanceof int[] ints)
      return Arrays.stream(ints, from, to);
    if (array instanceof long[] longs)
      return Arrays.stream(longs, from, to);
    if (array instanceof double[] doubles)
      return Arrays.stream(doubles, from, to);
    return Arrays.stream((Object[]) array, from, to);
  }

  /** The JDK halves arrays and lists, but not every range, so it is asked. */
  long split(long begin, long end) {
    if (array != null)
      return begin + (end - begin) / 2;
    Spliterator<?> elements = stream(begin, end).spliterator();
    return begin + elements.trySplit().estimateSize();
  }
}
