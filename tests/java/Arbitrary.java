import java.lang.reflect.Array;
import java.util.SplittableRandom;
import java.util.function.IntFunction;

/** The inputs of random programs. Each value depends on its seed alone. */
final class Arbitrary {
  private Arbitrary() {}

  static int below(int bound, long seed) {
    return new SplittableRandom(seed).nextInt(bound);
  }

  /** A primitive. Most are small, so that comparisons go both ways and floats stay finite. */
  @SuppressWarnings("unchecked")
  static <T> T of(Class<T> type, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    return (T) (type == float.class || type == double.class
        ? fraction(type, random) : whole(type, random));
  }

  /** Fills an array of primitives. */
  static <T> T fill(T array, long seed) {
    for (int i = 0; i < Array.getLength(array); i++) {
      Array.set(array, i, of(array.getClass().getComponentType(), (seed << 20) + i));
    }
    return array;
  }

  static <T> T[] each(T[] array, IntFunction<T> element) {
    for (int i = 0; i < array.length; i++) array[i] = element.apply(i);
    return array;
  }

  private static Object fraction(Class<?> type, SplittableRandom random) {
    if (random.nextInt(8) == 0) {
      return any(type == float.class ? Data.FLOATS : Data.DOUBLES, random);
    }
    double value = random.nextBoolean() ? random.nextInt(-20, 20) / 2.0 : random.nextDouble(-9, 9);
    return type == float.class ? (Object) (float) value : (Object) value;
  }

  private static Object whole(Class<?> type, SplittableRandom random) {
    long value = random.nextInt(-4, 20);
    if (random.nextInt(4) == 0) value = random.nextLong() >> random.nextInt(64);
    if (random.nextInt(8) == 0) {
      value = ((Number) any(type == long.class ? Data.LONGS : Data.INTS, random)).longValue();
    }
    if (type == boolean.class) return (value & 1) != 0;
    if (type == byte.class) return (byte) value;
    if (type == char.class) return (char) value;
    if (type == short.class) return (short) value;
    return type == int.class ? (Object) (int) value : (Object) value;
  }

  private static Object any(Object array, SplittableRandom random) {
    return Array.get(array, random.nextInt(Array.getLength(array)));
  }
}
