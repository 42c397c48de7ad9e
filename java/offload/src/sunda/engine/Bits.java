package sunda.engine;

/** Primitives as they cross to the native library: in the low bytes of a {@code long}. */
final class Bits {
  private Bits() {}

  /** Zero for each value that is no box. */
  static long[] of(Object[] values) {
    long[] bits = new long[values.length];
    for (int i = 0; i < values.length; i++) bits[i] = unbox(values[i]);
    return bits;
  }

  private static long unbox(Object value) {
    if (value instanceof Integer number)
      return number;
    if (value instanceof Long number)
      return number;
    if (value instanceof Float number)
      return Float.floatToRawIntBits(number);
    if (value instanceof Double number)
      return Double.doubleToRawLongBits(number);
    if (value instanceof Short number)
      return number;
    if (value instanceof Byte number)
      return number;
    if (value instanceof Character character)
      return character;
    return Boolean.TRUE.equals(value) ? 1 : 0;
  }

  static Object box(Class<?> type, long bits) {
    if (type == int.class)
      return (int) bits;
    if (type == long.class)
      return bits;
    if (type == float.class)
      return Float.intBitsToFloat((int) bits);
    if (type == double.class)
      return Double.longBitsToDouble(bits);
    if (type == short.class)
      return (short) bits;
    if (type == byte.class)
      return (byte) bits;
    if (type == char.class)
      return (char) bits;
    return (bits & 1) != 0;
  }
}
