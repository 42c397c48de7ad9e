/** Arguments and results of each kind, and static state. */
final class CallTest extends Suite {
  static boolean toBoolean(boolean x, int y) {
    return x ^ y > 0;
  }

  static byte toByte(byte x, int y) {
    return (byte) (x + y);
  }

  static char toChar(char x, int y) {
    return (char) (x + y);
  }

  static short toShort(short x, int y) {
    return (short) (x + y);
  }

  static int toInt(int x, int y) {
    return x * y;
  }

  static long toLong(long x, int y) {
    return x * y;
  }

  static float toFloat(float x, int y) {
    return x / y;
  }

  static double toDouble(double x, int y) {
    return x / y;
  }

  static int[] toArray(int[] x, int[] y, boolean first) {
    return first ? x : y;
  }

  void testEachKindOfResult() {
    for (int x : Data.INTS) {
      call("toBoolean", x % 2 == 0, x);
      call("toByte", (byte) x, x >> 1);
      call("toChar", (char) x, x >> 1);
      call("toShort", (short) x, x >> 1);
      call("toInt", x, x >> 1);
    }
    for (long x : Data.LONGS) call("toLong", x, (int) x);
    for (float x : Data.FLOATS) call("toFloat", x, (int) x);
    for (double x : Data.DOUBLES) call("toDouble", x, (int) x);
  }

  void testArrayResult() {
    call("toArray", new int[] {1}, new int[] {2, 3}, true);
    call("toArray", new int[] {1}, new int[] {2, 3}, false);
    call("toArray", new int[] {1}, null, false);
  }

  static void mixed(
      byte a, double b, char c, long d, boolean e, float f, short g, double[] out, byte h, long j,
      int k, float l, double m, int i) {
    out[i] = (e ? a : h) * i + b / c + (d ^ j) + f * g + k * l - m;
  }

  void testMixedArguments() {
    launch("mixed", 5)
        .with(
            (byte) -3, 0.1, '\uFFFE', -1L << 40, true, 1.5f, (short) -300, new double[5], (byte) 9,
            77L, -8, 0.3f, 1e9);
  }

  void testIntrinsicAsTheEntry() {
    call("java.lang.Math.sqrt", 2.0);
    call("java.lang.Long.reverseBytes", 0x0102030405060708L);
  }

  private static final int[] SQUARES = {0, 1, 4, 9, 16, 25, 36};
  private static final double[] WEIGHTS = Data.randomDoubles(5, 0, 1);
  private static final long COMPUTED = Long.parseLong("123456789012");
  private static float scale = 2.5f;
  private static byte offset = -7;

  static void tables(double[] out, int i) {
    out[i] = SQUARES[i % SQUARES.length] * WEIGHTS[i % 5] + COMPUTED + scale * offset;
  }

  void testStaticFieldsAndTables() {
    launch("tables", 37).with(new double[37]);
  }

  private static final class Crc {
    static final int[] TABLE = new int[16];

    static {
      for (int n = 0; n < 16; n++) {
        int c = n;
        for (int k = 0; k < 4; k++) c = (c & 1) != 0 ? 0xEDB88320 ^ c >>> 1 : c >>> 1;
        TABLE[n] = c;
      }
    }

    static int step(int crc) {
      return TABLE[crc & 15] ^ crc >>> 4;
    }
  }

  static void usesHelper(int[] out, int i) {
    out[i] = Crc.step(Crc.step(i * 77));
  }

  /** The host runs the initializer for one item, and the others stay on the device. */
  void testHelperWithAStaticInitializer() {
    launch("usesHelper", 1000).with(new int[1000]).reloading().leaving(1);
  }

  private static final class Broken {
    static final int VALUE = Integer.parseInt("not a number");
  }

  static void usesBroken(int[] out, int at, int i) {
    out[i] = i == at ? Broken.VALUE : i;
  }

  void testInitializerRunsOnlyWhenReached() {
    launch("usesBroken", 20).with(new int[20], -1).reloading();
    launch("usesBroken", 20).with(new int[20], 19).reloading().throwing();
  }

  static void asksTheTime(int[] out, int i) {
    out[i] = (int) (System.nanoTime() * 0);
  }

  void testRefusalNamesTheCall() {
    launch("asksTheTime", 3).with(new int[3]).refused("nanoTime");
  }
}
