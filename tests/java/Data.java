import java.lang.reflect.Array;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The values on which operations go wrong, and ways to lay them out. */
final class Data {
  static final int[] INTS = {
    0, 1, -1, 2, -2, 3, 7, 31, 32, 33, 63, 64, 127, 128, -129, 255, 32768, 65535, 65536, 16777217,
    0x12345678, -0x3C5A96E1, Integer.MAX_VALUE, Integer.MIN_VALUE, Integer.MIN_VALUE + 1
  };

  static final long[] LONGS = {
    0, 1, -1, 2, -3, 31, 32, 63, 64, 65, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 31,
    0xFFFFFFFFL, 1L << 32, -(1L << 32) - 1, (1L << 53) + 1,
    (1L << 60) + (1L << 36) + 1, // Rounds differently to float by way of double.
    0x0123456789ABCDEFL, -0x7654321001234567L, Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 1
  };

  static final float[] FLOATS = {
    0f, -0f, 1f, -1f, 0.5f, -0.5f, 0.49999997f, -0.50000006f, 1.5f, 2.5f, -2.5f, 0.1f, 3f, -1e-30f,
    8388607.5f, 8388609f, 2147483520f, 0x1p31f, -0x1p31f, 0x1p63f, -0x1p64f, Float.MIN_VALUE,
    Float.MIN_NORMAL, Float.MAX_VALUE, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, Float.NaN
  };

  static final double[] DOUBLES = {
    0d, -0d, 1, -1, 0.5, -0.5, 0.49999999999999994, -0.5000000000000001, 1.5, 2.5, -2.5, 0.1, 3,
    -1e-300, 1e-45, 1 + 0x1p-24, 0x1p52 - 0.5, 0x1p52 + 1, 2147483647.5, -2147483648.5, 0x1p31,
    0x1p63, -0x1p63, 1e39, Double.MIN_VALUE, Double.MIN_NORMAL, Double.MAX_VALUE,
    Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN
  };

  private Data() {}

  /** With {@link #right}, every pair of the array's values. */
  static Object left(Object values) {
    return pairs(values, Array.getLength(values));
  }

  static Object right(Object values) {
    return pairs(values, 1);
  }

  static int pairCount(Object values) {
    return Array.getLength(values) * Array.getLength(values);
  }

  static int[] count(int from, int length) {
    return IntStream.range(from, from + length).toArray();
  }

  /** Of all magnitudes, after the edge values. */
  static int[] manyInts(int more) {
    Random random = new Random(1);
    return IntStream.concat(
            IntStream.of(INTS), IntStream.range(0, more).map(i -> random.nextInt() >> i))
        .toArray();
  }

  static long[] manyLongs(int more) {
    Random random = new Random(2);
    return LongStream.concat(
            LongStream.of(LONGS), LongStream.range(0, more).map(i -> random.nextLong() >> i))
        .toArray();
  }

  static int[] randomInts(int length, int bound) {
    return new Random(3).ints(length, 0, bound).toArray();
  }

  static double[] randomDoubles(int length, double low, double high) {
    return new Random(length).doubles(length, low, high).toArray();
  }

  static float[] randomFloats(int length) {
    double[] wide = randomDoubles(length, -1, 1);
    float[] values = new float[length];
    for (int i = 0; i < length; i++) values[i] = (float) wide[i];
    return values;
  }

  private static Object pairs(Object values, int run) {
    int length = Array.getLength(values);
    Object result = Array.newInstance(values.getClass().getComponentType(), length * length);
    for (int i = 0; i < length * length; i++) {
      Array.set(result, i, Array.get(values, i / run % length));
    }
    return result;
  }
}
