import java.util.stream.DoubleStream;

/** Each instruction and intrinsic on floats and doubles, and the conversions. */
final class FloatTest extends Suite {
  /** Room for one call of {@code all}. */
  private static final int ROW = 24;

  static void all(float x, float y, float[] out, int at) {
    out[at++] = x + y;
    out[at++] = x - y;
    out[at++] = x * y;
    out[at++] = x / y;
    out[at++] = -x;
    out[at++] = x * y + x;
    out[at++] = Math.abs(x);
    out[at++] = Math.min(x, y);
    out[at++] = Math.max(x, y);
    out[at++] = (float) Math.sqrt(x);
    out[at++] = (float) Math.floor(x);
    out[at++] = (float) Math.ceil(x);
    out[at++] = (float) Math.rint(x);
    out[at++] = (float) ((double) x * y);
    out[at++] = x < y ? x : y;
    out[at++] = (x < y ? 1 : 0) | (x <= y ? 2 : 0) | (x > y ? 4 : 0) | (x >= y ? 8 : 0);
    out[at++] = (!(x < y) ? 1 : 0) | (!(x <= y) ? 2 : 0) | (!(x > y) ? 4 : 0) | (!(x >= y) ? 8 : 0);
    out[at++] = (x == y ? 1 : 0) | (x != y ? 2 : 0) | (Float.isNaN(x) ? 4 : 0);
    out[at++] = Float.compare(x, y);
  }

  static void all(double x, double y, double[] out, int at) {
    out[at++] = x + y;
    out[at++] = x - y;
    out[at++] = x * y;
    out[at++] = x / y;
    out[at++] = -x;
    out[at++] = x * y + x;
    out[at++] = Math.abs(x);
    out[at++] = Math.min(x, y);
    out[at++] = StrictMath.max(x, y);
    out[at++] = Math.sqrt(x);
    out[at++] = Math.floor(x);
    out[at++] = Math.ceil(x);
    out[at++] = Math.rint(x);
    out[at++] = (float) x;
    out[at++] = x > y ? x : y;
    out[at++] = (x < y ? 1 : 0) | (x <= y ? 2 : 0) | (x > y ? 4 : 0) | (x >= y ? 8 : 0);
    out[at++] = (!(x < y) ? 1 : 0) | (!(x <= y) ? 2 : 0) | (!(x > y) ? 4 : 0) | (!(x >= y) ? 8 : 0);
    out[at++] = (x == y ? 1 : 0) | (x != y ? 2 : 0) | (Double.isNaN(x) ? 4 : 0);
    out[at++] = Double.compare(x, y);
  }

  static void varyingFloats(float[] x, float[] y, float[] out, int i) {
    all(x[i], y[i], out, ROW * i);
  }

  static void varyingDoubles(double[] x, double[] y, double[] out, int i) {
    all(x[i], y[i], out, ROW * i);
  }

  void testVarying() {
    int n = Data.pairCount(Data.FLOATS), m = Data.pairCount(Data.DOUBLES);
    launch("varyingFloats", n)
        .with(Data.left(Data.FLOATS), Data.right(Data.FLOATS), new float[ROW * n]);
    launch("varyingDoubles", m)
        .with(Data.left(Data.DOUBLES), Data.right(Data.DOUBLES), new double[ROW * m]);
  }

  static void uniformFloats(float[] x, float y, float[] out, int i) {
    all(x[i], y, out, 2 * ROW * i);
    all(y, x[i], out, 2 * ROW * i + ROW);
  }

  static void uniformDoubles(double[] x, double y, double[] out, int i) {
    all(x[i], y, out, 2 * ROW * i);
    all(y, x[i], out, 2 * ROW * i + ROW);
  }

  void testUniform() {
    float[] floats = Data.FLOATS;
    double[] doubles = Data.DOUBLES;
    int n = floats.length, m = doubles.length;
    for (float y : floats) launch("uniformFloats", n).with(floats, y, new float[2 * ROW * n]);
    for (double y : doubles) launch("uniformDoubles", m).with(doubles, y, new double[2 * ROW * m]);
  }

  static void scalars(
      float[] x, float[] y, double[] u, double[] v, float[] floats, double[] doubles) {
    for (int i = 0; i < x.length; i++) varyingFloats(x, y, floats, i);
    for (int i = 0; i < u.length; i++) varyingDoubles(u, v, doubles, i);
  }

  void testScalar() {
    float[] x = Data.FLOATS;
    double[] u = Data.DOUBLES;
    call("scalars", Data.left(x), Data.right(x), Data.left(u), Data.right(u),
        new float[ROW * Data.pairCount(x)], new double[ROW * Data.pairCount(u)]);
  }

  /** Most of the identities that hold for real numbers fail on NaN or -0. */
  static void against(double x, float y, float c, double[] out, int at) {
    out[at++] = x + c;
    out[at++] = x - c;
    out[at++] = c - x;
    out[at++] = x * c;
    out[at++] = x / c;
    out[at++] = Math.min(x, c);
    out[at++] = Math.max(c, x);
    out[at++] = (x < c ? 1 : 0) | (x >= c ? 2 : 0) | (x == c ? 4 : 0);
    out[at++] = y + c;
    out[at++] = c - y;
    out[at++] = y * c;
    out[at++] = y / c;
    out[at++] = Math.min(c, y);
    out[at++] = Math.max(y, c);
  }

  static void constants(double[] doubles, float[] floats, double[] out, int i) {
    double x = doubles[i];
    float y = floats[i % floats.length];
    int at = 10 * ROW * i;
    against(x, y, 0f, out, at);
    against(x, y, -0f, out, at += ROW);
    against(x, y, 1f, out, at += ROW);
    against(x, y, -1f, out, at += ROW);
    against(x, y, 2f, out, at += ROW);
    against(x, y, 3f, out, at += ROW);
    against(x, y, Float.MIN_VALUE, out, at += ROW);
    against(x, y, Float.POSITIVE_INFINITY, out, at += ROW);
    against(x, y, Float.NaN, out, at += ROW);
    at += ROW;
    out[at++] = x - x;
    out[at++] = x / x;
    out[at++] = x + 0.1 + 0.2;
    out[at++] = -(x - 1.0);
    out[at++] = -(-y);
  }

  void testConstants() {
    int n = Data.DOUBLES.length;
    launch("constants", n).with(Data.DOUBLES, Data.FLOATS, new double[10 * ROW * n]);
  }

  static void convert(int a, long b, float x, double y, long[] out, int at) {
    out[at++] = (int) x;
    out[at++] = (long) x;
    out[at++] = (int) y;
    out[at++] = (long) y;
    out[at++] = (byte) x;
    out[at++] = (char) y;
    out[at++] = Math.round(x);
    out[at++] = Math.round(y);
    out[at++] = Float.floatToRawIntBits(a);
    out[at++] = Float.floatToRawIntBits(b);
    out[at++] = Double.doubleToRawLongBits(a);
    out[at++] = Double.doubleToRawLongBits(b);
    out[at++] = Double.doubleToLongBits(x);
    out[at++] = (int) (float) a;
    out[at++] = (long) (double) b;
    out[at++] = Float.floatToIntBits(-Float.intBitsToFloat(a));
    out[at++] = Double.doubleToLongBits(-Double.longBitsToDouble(b));
  }

  static void conversions(int[] a, long[] b, float[] x, double[] y, long[] out, int i) {
    convert(a[i], b[i], x[i % x.length], y[i % y.length], out, ROW * i);
  }

  static void scalarConversions(int[] a, long[] b, float[] x, double[] y, long[] out) {
    for (int i = 0; i < out.length / ROW; i++) conversions(a, b, x, y, out, i);
  }

  void testConversions() {
    Object[] arguments = {
      Data.manyInts(99), Data.manyLongs(99), Data.FLOATS, Data.DOUBLES, new long[ROW * 99]
    };
    launch("conversions", 99).with(arguments);
    call("scalarConversions", arguments);
  }

  static void remainders(double[] x, double[] y, double[] out, int i) {
    out[4 * i] = x[i] % y[i];
    out[4 * i + 1] = (float) x[i] % (float) y[i];
    out[4 * i + 2] = x[i] % 2.0;
    out[4 * i + 3] = StrictMath.IEEEremainder(x[i], y[i]);
  }

  /** A kernel at first leaves huge and special arguments to the host, and then learns to cope. */
  private void learns(String method, int n, Object... arguments) {
    for (int k = 0; k < 3; k++) launch(method, n).with(arguments).leaving(0, n);
    launch(method, n).with(arguments);
  }

  void testRemainders() {
    launch("remainders", 99)
        .with(
            Data.randomDoubles(99, -1000, 1000), Data.randomDoubles(100, 1, 9), new double[4 * 99]);
    int n = Data.pairCount(Data.DOUBLES);
    learns("remainders", n, Data.left(Data.DOUBLES), Data.right(Data.DOUBLES), new double[4 * n]);
  }

  static void transcendentals(double[] x, double[] out, int i) {
    out[15 * i] = Math.exp(x[i]);
    out[15 * i + 1] = Math.expm1(x[i]);
    out[15 * i + 2] = Math.log(x[i]);
    out[15 * i + 3] = Math.log10(x[i]);
    out[15 * i + 4] = Math.log1p(x[i]);
    out[15 * i + 5] = Math.cbrt(x[i]);
    out[15 * i + 6] = Math.sin(x[i]);
    out[15 * i + 7] = Math.cos(x[i]);
    out[15 * i + 8] = Math.tan(x[i]);
    out[15 * i + 9] = Math.asin(x[i]);
    out[15 * i + 10] = Math.acos(x[i]);
    out[15 * i + 11] = Math.atan(x[i]);
    out[15 * i + 12] = Math.sinh(x[i]);
    out[15 * i + 13] = Math.cosh(x[i]);
    out[15 * i + 14] = Math.tanh(x[i]);
  }

  void testTranscendentals() {
    launch("transcendentals", 201).with(Data.randomDoubles(201, -1.5, 4), new double[15 * 201]);
    double[] hard = {Math.PI, Math.PI / 2, 709.78, 709.79, -745.1, -745.2, -720, 1e9, 1e22};
    double[] edges =
        DoubleStream.concat(DoubleStream.of(Data.DOUBLES), DoubleStream.of(hard)).toArray();
    learns("transcendentals", edges.length, edges, new double[15 * edges.length]);
  }

  static void ofTwoArguments(double[] x, double[] y, double[] out, int i) {
    out[3 * i] = Math.pow(x[i], y[i]);
    out[3 * i + 1] = Math.hypot(x[i], y[i]);
    out[3 * i + 2] = Math.atan2(x[i], y[i]);
  }

  void testFunctionsOfTwoArguments() {
    launch("ofTwoArguments", 99)
        .with(Data.randomDoubles(99, -1, 50), Data.randomDoubles(100, -9, 9), new double[3 * 99]);
    int n = Data.pairCount(Data.DOUBLES);
    launch("ofTwoArguments", n)
        .with(Data.left(Data.DOUBLES), Data.right(Data.DOUBLES), new double[3 * n]);
  }

  /** Java promises these results exactly, so another last bit must not pass for allowed. */
  static void exactResults(int i) {
    long power = 1;
    for (int k = 0; k < i; k++) power *= 10;
    if (Math.pow(10, i) != power || Math.log10(power) != i || Math.pow(-i, 3) != -i * i * i) {
      throw new ArithmeticException();
    }
  }

  void testExactResults() {
    launch("exactResults", 19);
  }

  /** Where Math.sin is allowed another last bit, StrictMath.sin is not. */
  static void rarelyStrict(double[] x, int i) {
    if (i % 2 == 1) x[i] = StrictMath.sin(x[i]);
  }

  static void strictPowers(double[] x, double[] out, int i) {
    out[3 * i] = StrictMath.pow(x[i], 7.3);
    out[3 * i + 1] = StrictMath.cbrt(x[i]);
    out[3 * i + 2] = StrictMath.hypot(x[i], 7.3);
  }

  void testStrictMathCompilesFromItsBytecode() {
    launch("strictPowers", 200).with(Data.randomDoubles(200, 0.1, 10), new double[3 * 200]);
  }

  void testStrictMathKeepsItsBits() {
    launch("rarelyStrict", 400).with(Data.randomDoubles(400, -10, 10)).leaving(0, 200);
  }
}
