package sunda.engine;

import java.lang.reflect.Method;
import java.util.List;
import sunda.IntBiConsumer;
import sunda.IntTriConsumer;

/** A static method whose last parameters are an item's indices. Items go by z, then y, then x. */
public abstract class Grid extends Work {
  private static final Method PLANE = Steps.named("visit", IntBiConsumer.class);
  private static final Method SPACE = Steps.named("visit", IntTriConsumer.class);

  private final Recipe.Step call;
  private final int dimensions;
  private final int[] extent = {1, 1, 1};
  private final long items;

  Grid(Method method, Object[] arguments, int... sizes) {
    call = new Recipe.Step(method, arguments);
    dimensions = sizes.length;
    for (int d = 0; d < dimensions; d++) extent[d] = checkSize(sizes[d]);
    long plane = (long) extent[0] * extent[1];
    if (extent[2] != 0 && plane > Long.MAX_VALUE / extent[2]) {
      throw new IllegalArgumentException("a range has at most 2^63 - 1 items");
    }
    items = plane * extent[2];
  }

  public static Work of(int width, int height, IntBiConsumer body) {
    return new Grid(PLANE, new Object[] {body}, width, height) {
      @Override
      void runItem(int x, int y, int z) {
        body.accept(x, y);
      }
    };
  }

  public static Work of(int width, int height, int depth, IntTriConsumer body) {
    return new Grid(SPACE, new Object[] {body}, width, height, depth) {
      @Override
      void runItem(int x, int y, int z) {
        body.accept(x, y, z);
      }
    };
  }

  static int checkSize(int size) {
    if (size < 0)
      throw new IllegalArgumentException("a range cannot have " + size + " items");
    return size;
  }

  /** On the JVM. */
  abstract void runItem(int x, int y, int z);

  @Override
  final long items() {
    return items;
  }

  @Override
  final void identify(Captures captures, List<Class<?>> classes) {
    if (namesake() != null)
      return;
    classes.add(dimensions == 2 ? IntBiConsumer.class : IntTriConsumer.class);
    captures.addClasses(call.arguments()[0], classes);
  }

  @Override
  final Recipe recipe(Delivery delivery, long begin, long count, Buffer spare) {
    return new Recipe(List.of(call), dimensions, Recipe.Fold.NONE, extent, 0, begin, count, null);
  }

  @Override
  Part newPart() {
    return new Part() {
      @Override
      void runOnJvm(long begin, long end) {
        runItems(begin, end);
      }
    };
  }

  private void runItems(long begin, long end) {
    int width = extent[0];
    for (long row = begin / width; row * width < end; row++) {
      int y = (int) (row % extent[1]);
      int z = (int) (row / extent[1]);
      int last = (int) Math.min(width, end - row * width);
      for (int x = (int) Math.max(0, begin - row * width); x < last; x++) runItem(x, y, z);
    }
  }
}
