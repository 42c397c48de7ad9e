package sunda.engine;

import java.lang.reflect.Method;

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

  /** The step that gives an item its element, in a launch that starts at element {@code begin}. */
  Recipe.Step step(long begin) {
    long start = first + begin;
    if (kind == long.class) return new Recipe.Step(LONG, start);
    return kind == int.class
        ? new Recipe.Step(INT, (int) start)
        : new Recipe.Step(Steps.named("element", kind), array, (int) start);
  }
}
