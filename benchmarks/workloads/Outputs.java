import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.function.LongConsumer;

/** The arrays that kernels write, whatever their type. */
final class Outputs {
  private Outputs() {}

  /** Fills it with a value that no kernel gives throughout. */
  static void spoil(Object output) {
    if (output instanceof boolean[] a) Arrays.fill(a, true);
    if (output instanceof byte[] a) Arrays.fill(a, Byte.MIN_VALUE);
    if (output instanceof short[] a) Arrays.fill(a, (short) 0x5A5A);
    if (output instanceof int[] a) Arrays.fill(a, Integer.MIN_VALUE);
    if (output instanceof long[] a) Arrays.fill(a, Long.MIN_VALUE);
    if (output instanceof float[] a) Arrays.fill(a, Float.NaN);
    if (output instanceof double[] a) Arrays.fill(a, Double.NaN);
    if (output instanceof ObjectKernels.Body body) body.ax = body.ay = body.az = Float.NaN;
    if (output instanceof Object[] a) for (Object element : a) spoil(element);
  }

  /** Adds each long and boolean as an integer, and any other value as the bits of a double. */
  static void addBits(Object output, LongConsumer bits) {
    if (output instanceof ObjectKernels.Body body) {
      addBits(new float[] {body.ax, body.ay, body.az}, bits);
    } else if (output instanceof Object[] a) {
      for (Object element : a) addBits(element, bits);
    } else if (output instanceof long[] a) {
      for (long value : a) bits.accept(value);
    } else if (output instanceof boolean[] a) {
      for (boolean value : a) bits.accept(value ? 1 : 0);
    } else {
      for (int i = 0, n = Array.getLength(output); i < n; i++) {
        bits.accept(Double.doubleToLongBits(Array.getDouble(output, i)));
      }
    }
  }
}
