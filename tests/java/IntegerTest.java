/** Each instruction and intrinsic on ints and longs: on varying, uniform and constant operands. */
final class IntegerTest extends Suite {
  /** Room for one call of {@code all}. */
  private static final int ROW = 32;

  static void all(int x, int y, int[] out, int at) {
    out[at++] = x + y;
    out[at++] = x - y;
    out[at++] = x * y;
    out[at++] = y == 0 ? 0 : x / y;
    out[at++] = y == 0 ? 0 : x % y;
    out[at++] = -x;
    out[at++] = x & y;
    out[at++] = x | y;
    out[at++] = x ^ y;
    out[at++] = x << y;
    out[at++] = x >> y;
    out[at++] = x >>> y;
    out[at++] = (byte) x;
    out[at++] = (short) x;
    out[at++] = (char) x;
    out[at++] = (x < y ? 1 : 0) | (x <= y ? 2 : 0) | (x > y ? 4 : 0) | (x >= y ? 8 : 0);
    out[at++] = (x < 0 ? 1 : 0) | (x <= 0 ? 2 : 0) | (x > 0 ? 4 : 0) | (x >= 0 ? 8 : 0);
    out[at++] = (x == y ? 1 : 0) | (x != y ? 2 : 0) | (x == 0 ? 4 : 0) | (x != 0 ? 8 : 0);
    out[at++] = Math.abs(x);
    out[at++] = Math.min(x, y) + 3 * Integer.max(x, y);
    out[at++] = Math.max(x, y) + 3 * Integer.min(x, y);
    out[at++] = Integer.bitCount(x);
    out[at++] = Integer.numberOfLeadingZeros(x);
    out[at++] = Integer.numberOfTrailingZeros(x);
    out[at++] = Integer.reverse(x);
    out[at++] = Integer.reverseBytes(x);
    out[at++] = Integer.rotateLeft(x, y);
    out[at++] = Integer.rotateRight(x, y);
    out[at++] = Integer.highestOneBit(x);
    out[at++] = Integer.lowestOneBit(x);
    out[at++] = Integer.signum(x);
  }

  static void all(long x, long y, long[] out, int at) {
    out[at++] = x + y;
    out[at++] = x - y;
    out[at++] = x * y;
    out[at++] = y == 0 ? 0 : x / y;
    out[at++] = y == 0 ? 0 : x % y;
    out[at++] = -x;
    out[at++] = x & y;
    out[at++] = x | y;
    out[at++] = x ^ y;
    out[at++] = x << y;
    out[at++] = x >> y;
    out[at++] = x >>> y;
    out[at++] = (int) x;
    out[at++] = (int) x & 0xFFFFFFFFL;
    out[at++] = (long) (int) x * (int) y;
    out[at++] = (x < y ? 1 : 0) | (x <= y ? 2 : 0) | (x > y ? 4 : 0) | (x >= y ? 8 : 0);
    out[at++] = (x == y ? 1 : 0) | (x != y ? 2 : 0);
    out[at++] = Math.abs(x);
    out[at++] = Math.min(x, y) + 3 * Long.max(x, y);
    out[at++] = Math.max(x, y) + 3 * Long.min(x, y);
    out[at++] = Long.bitCount(x);
    out[at++] = Long.numberOfLeadingZeros(x);
    out[at++] = Long.numberOfTrailingZeros(x);
    out[at++] = Long.reverse(x);
    out[at++] = Long.reverseBytes(x);
    out[at++] = Long.rotateLeft(x, (int) y);
    out[at++] = Long.rotateRight(x, (int) y);
    out[at++] = Long.highestOneBit(x);
    out[at++] = Long.lowestOneBit(x);
    out[at++] = Long.signum(x);
  }

  static void varyingInts(int[] x, int[] y, int[] out, int i) {
    all(x[i], y[i], out, ROW * i);
  }

  static void varyingLongs(long[] x, long[] y, long[] out, int i) {
    all(x[i], y[i], out, ROW * i);
  }

  void testVarying() {
    int n = Data.pairCount(Data.INTS), m = Data.pairCount(Data.LONGS);
    launch("varyingInts", n).with(Data.left(Data.INTS), Data.right(Data.INTS), new int[ROW * n]);
    launch("varyingLongs", m)
        .with(Data.left(Data.LONGS), Data.right(Data.LONGS), new long[ROW * m]);
  }

  static void uniformInts(int[] x, int y, int[] out, int i) {
    all(x[i], y, out, 2 * ROW * i);
    all(y, x[i], out, 2 * ROW * i + ROW);
  }

  static void uniformLongs(long[] x, long y, long[] out, int i) {
    all(x[i], y, out, 2 * ROW * i);
    all(y, x[i], out, 2 * ROW * i + ROW);
  }

  void testUniform() {
    int n = Data.INTS.length, m = Data.LONGS.length;
    for (int y : Data.INTS) launch("uniformInts", n).with(Data.INTS, y, new int[2 * ROW * n]);
    for (long y : Data.LONGS) launch("uniformLongs", m).with(Data.LONGS, y, new long[2 * ROW * m]);
  }

  /** No item's index is in sight, so the device's scalar instructions do the work. */
  static void scalars(int[] x, long[] y, int[] ints, long[] longs) {
    for (int i = 0; i < x.length * x.length; i++)
      all(x[i / x.length], x[i % x.length], ints, ROW * i);
    for (int i = 0; i < y.length * y.length; i++)
      all(y[i / y.length], y[i % y.length], longs, ROW * i);
  }

  void testScalar() {
    int n = Data.pairCount(Data.INTS), m = Data.pairCount(Data.LONGS);
    call("scalars", Data.INTS, Data.LONGS, new int[ROW * n], new long[ROW * m]);
  }

  /** Each constant gives every rule that folds one a chance. */
  static long mix(int x, int c) {
    long hash = 31L * (x + c) + (x - c);
    hash = 31 * (31 * hash + (c - x)) + x * c;
    hash = 31 * (31 * (31 * hash + (x & c)) + (x | c)) + (x ^ c);
    hash = 31 * (31 * (31 * hash + (x << c)) + (x >> c)) + (x >>> c);
    hash = 31 * (31 * (31 * hash + (c << x)) + (c >> x)) + (c >>> x);
    hash = 31 * (31 * hash + Math.min(x, c)) + Math.max(x, c);
    return 31 * hash + ((x < c ? 1 : 0) | (x > c ? 2 : 0) | (x + c < x ? 4 : 0) | (x == c ? 8 : 0));
  }

  static long mix(long x, long c) {
    long hash = 31 * (x + c) + (x - c);
    hash = 31 * (31 * hash + (c - x)) + x * c;
    hash = 31 * (31 * (31 * hash + (x & c)) + (x | c)) + (x ^ c);
    hash = 31 * (31 * (31 * hash + (x << c)) + (x >> c)) + (x >>> c);
    hash = 31 * (31 * (31 * hash + (c << x)) + (c >> x)) + (c >>> x);
    hash = 31 * (31 * hash + Math.min(x, c)) + Math.max(x, c);
    return 31 * hash + ((x < c ? 1 : 0) | (x > c ? 2 : 0) | (x + c < x ? 4 : 0) | (x == c ? 8 : 0));
  }

  static void constants(int[] ints, long[] longs, long[] out, int i) {
    int x = ints[i], at = ROW * i;
    long y = longs[i];
    out[at++] = mix(x, 0);
    out[at++] = mix(x, 1);
    out[at++] = mix(x, -1);
    out[at++] = mix(x, 9);
    out[at++] = mix(x, 31);
    out[at++] = mix(x, 32);
    out[at++] = mix(x, 64);
    out[at++] = mix(x, Integer.MIN_VALUE);
    out[at++] = mix(x, Integer.MAX_VALUE);
    out[at++] = mix(y, 0);
    out[at++] = mix(y, 1);
    out[at++] = mix(y, -1);
    out[at++] = mix(y, 32);
    out[at++] = mix(y, 63);
    out[at++] = mix(y, 64);
    out[at++] = mix(y, 0xFFFFFFFFL);
    out[at++] = mix(y, Long.MIN_VALUE);
    out[at++] = mix(y, Long.MAX_VALUE);
    out[at++] = mix(Integer.MIN_VALUE, -1) + mix(Long.MIN_VALUE, 65);
    x += 100;
    x -= 30000;
    out[at++] = x;
  }

  void testConstants() {
    launch("constants", 61).with(Data.manyInts(61), Data.manyLongs(61), new long[ROW * 61]);
  }

  static long divide(int x, int divisor) {
    return (long) (x / divisor) << 32 ^ x % divisor;
  }

  static long divide(long x, long divisor) {
    return x / divisor * 1000003 + x % divisor;
  }

  static void intDivisors(int[] values, long[] out, int i) {
    int x = values[i], at = ROW * i;
    out[at++] = divide(x, 1) + 3 * divide(x, -1);
    out[at++] = divide(x, 2) + 3 * divide(x, -2);
    out[at++] = divide(x, 3) + 3 * divide(x, -3);
    out[at++] = divide(x, 5) + 3 * divide(x, -5);
    out[at++] = divide(x, 6) + 3 * divide(x, 10);
    out[at++] = divide(x, 7) + 3 * divide(x, -7);
    out[at++] = divide(x, 16) + 3 * divide(x, -1024);
    out[at++] = divide(x, 19) + 3 * divide(x, 125);
    out[at++] = divide(x, 641) + 3 * divide(x, 65537);
    out[at++] = divide(x, 1000000007) + 3 * divide(x, 715827883);
    out[at++] = divide(x, 1 << 30) + 3 * divide(x, (1 << 30) + 1);
    out[at++] = divide(x, Integer.MAX_VALUE) + 3 * divide(x, -Integer.MAX_VALUE);
    out[at++] = divide(x, Integer.MIN_VALUE);
    out[at++] = divide(x >>> 1, 7) + 3 * divide(x & 0xFFFF, 8);
    out[at++] = divide(i, 10) + 3 * divide(i - 50, 4);
  }

  static void longDivisors(long[] values, long[] out, int i) {
    long x = values[i];
    int at = ROW * i;
    out[at++] = divide(x, 1) + 3 * divide(x, -1);
    out[at++] = divide(x, 2) + 3 * divide(x, -2);
    out[at++] = divide(x, 3) + 3 * divide(x, -3);
    out[at++] = divide(x, 7) + 3 * divide(x, -7);
    out[at++] = divide(x, 10) + 3 * divide(x, 15);
    out[at++] = divide(x, 274177) + 3 * divide(x, 1000000007);
    out[at++] = divide(x, 1L << 32) + 3 * divide(x, (1L << 32) + 1);
    out[at++] = divide(x, 1L << 62) + 3 * divide(x, (1L << 61) - 1);
    out[at++] = divide(x, Long.MAX_VALUE) + 3 * divide(x, -Long.MAX_VALUE);
    out[at++] = divide(x, Long.MIN_VALUE);
    out[at++] = divide(x >>> 1, 7) + 3 * divide(x >>> 32, 8);
  }

  void testDivisionByConstants() {
    launch("intDivisors", 301).with(Data.manyInts(301), new long[ROW * 301]);
    launch("longDivisors", 301).with(Data.manyLongs(301), new long[ROW * 301]);
  }

  static void narrowLocals(byte[] bytes, char[] chars, short[] shorts, boolean[] flags, int i) {
    byte b = bytes[i];
    char c = chars[i];
    short s = shorts[i];
    for (int k = 0; k < i % 5; k++) {
      b += 100;
      c -= 40000;
      s *= b;
      b >>>= 1;
      c ^= s;
    }
    bytes[i] = b;
    chars[i] = (char) (c / 3);
    shorts[i] = (short) (s >> 3);
    flags[i] ^= b < 0 != c > 0x7FFF;
  }

  void testNarrowLocalsAndElements() {
    int[] values = Data.manyInts(42);
    int n = values.length;
    byte[] bytes = new byte[n];
    char[] chars = new char[n];
    short[] shorts = new short[n];
    boolean[] flags = new boolean[n];
    for (int i = 0; i < n; i++) {
      bytes[i] = (byte) values[i];
      chars[i] = (char) values[i];
      shorts[i] = (short) values[i];
      flags[i] = i % 3 == 0;
    }
    launch("narrowLocals", n - 2).with(bytes, chars, shorts, flags);
  }

  /** These are no intrinsics, so they compile from the JDK's bytecode. */
  static void library(int[] x, int[] y, long[] out, int i) {
    int divisor = y[i] | 1;
    out[4 * i] = 31L * Math.floorDiv(x[i], divisor) + Math.floorMod(x[i], divisor);
    out[4 * i + 1] = 4 * Integer.compare(x[i], y[i]) + Integer.compareUnsigned(x[i], y[i]);
    out[4 * i + 2] = Integer.toUnsignedLong(Integer.divideUnsigned(x[i], divisor));
    out[4 * i + 3] = Long.hashCode((long) x[i] * y[i]) + Short.reverseBytes((short) x[i]);
  }

  void testLibraryMethods() {
    int n = Data.pairCount(Data.INTS);
    launch("library", n).with(Data.left(Data.INTS), Data.right(Data.INTS), new long[4 * n]);
  }
}
