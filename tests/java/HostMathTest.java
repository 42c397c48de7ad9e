import java.lang.reflect.Modifier;
import java.util.function.DoubleBinaryOperator;

/**
 * Kernels that must give the JVM's bits for every function of Math. The property math.trips makes
 * the sweeps longer, and math.routines=false says that the JVM runs without its routines.
 */
final class HostMathTest extends Suite {
  private static final int ITEMS = 250;
  private static final int TRIPS = Integer.getInteger("math.trips", 40);
  private static final String RELAXED = "--relaxed";

  /** A centre, plus up to 4,095 steps, plus or minus a magnitude whose bits are uniform. */
  static final class Inputs {
    final double centre;
    final double step;
    final long least;
    final long count;

    Inputs(double centre, double step, double least, double most) {
      this.centre = centre;
      this.step = step;
      this.least = Double.doubleToLongBits(least);
      count = Double.doubleToLongBits(most) - this.least;
    }

    double at(long random) {
      long bits = least + (long) ((random >>> 11) * 0x1p-53 * count) + (random & 1023);
      double magnitude = Double.longBitsToDouble(bits);
      long more = mix(random);
      return centre + step * (int) (more & 4095) + (more < 0 ? -magnitude : magnitude);
    }
  }

  static Inputs around(double centre, double least, double most) {
    return new Inputs(centre, 0, least, most);
  }

  private static final Inputs ANY = around(0, 0, Double.MAX_VALUE);
  private static final Inputs MODERATE = around(0, 0x1p-10, 0x1p6);
  private static final Inputs FRACTION = around(0, 0x1p-6, 1);
  private static final Inputs NEAR_ONE = around(1, 0x1p-14, 1);
  private static final Inputs WHOLE = new Inputs(-2048, 1, 0, 0);
  private static final Inputs[] ANGLES = {
    ANY,
    MODERATE,
    around(0, 1, 0x1p45),
    around(0, 0x1p16, 90112), // The end of HotSpot's quick reduction, where its error is largest.
    new Inputs(0, Math.PI / 2, 0x1p-60, 1)
  };

  private static final double[] EDGES = {
    0, -0.0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 1.0 / 3, 27, 10, 1000, 1e22, 1e300, -1e300, Math.PI,
    Math.E, 709.7, 710, -708.5, -745, -746, -751, -1074, 1023, 0x1p53, Double.MIN_VALUE,
    Double.MIN_NORMAL, Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
    Double.NaN
  };

  static long mix(long z) {
    z = (z ^ z >>> 31) * 0x9E3779B97F4A7C15L;
    z = (z ^ z >>> 29) * 0xD6E8FEB86659FD93L;
    return z ^ z >>> 32;
  }

  /** One result in a few hundred is so near a midpoint that HotSpot rounds it the wrong way. */
  static void hash(DoubleBinaryOperator f, Inputs xs, Inputs ys, long[] hashes, int trips, int i) {
    long hash = 0;
    for (int trip = 0; trip < trips; trip++) {
      long random = mix(((long) i << 32) + trip + xs.count);
      double result = f.applyAsDouble(xs.at(random), ys.at(mix(~random)));
      hash = 31 * hash + Double.doubleToLongBits(result);
    }
    hashes[i] = hash;
  }

  static void pairs(DoubleBinaryOperator f, double[] values, double[] out, int i) {
    out[i] = f.applyAsDouble(values[i % values.length], values[i / values.length]);
  }

  private Case sweep(DoubleBinaryOperator f, Inputs xs, Inputs ys) {
    return launch("hash", ITEMS).with(f, xs, ys, new long[ITEMS], TRIPS).matchingMath();
  }

  private Case edges(DoubleBinaryOperator f) {
    int count = EDGES.length * EDGES.length;
    return launch("pairs", count).with(f, EDGES, new double[count]).matchingMath();
  }

  /** A function that every JDK has a routine for. */
  private void routine(DoubleBinaryOperator f, Inputs... domains) {
    String refusal = "false".equals(System.getProperty("math.routines")) ? "was not found" : "";
    edges(f).refused(refusal).refusedByGpu(RELAXED);
    for (Inputs xs : domains) sweep(f, xs, MODERATE).refused(refusal).refusedByGpu(RELAXED);
  }

  /** A function that is StrictMath's, unless this JDK has a routine for it. */
  private void strict(String name, DoubleBinaryOperator f) {
    boolean isRoutine = (name.equals("tanh") || name.equals("cbrt")) && release() >= 25;
    for (java.lang.reflect.Method method : StrictMath.class.getMethods()) {
      isRoutine |= method.getName().equals(name) && Modifier.isNative(method.getModifiers());
    }
    String refusal = isRoutine ? RELAXED : "";
    edges(f).refusedByGpu(refusal);
    sweep(f, ANY, ANY).refusedByGpu(refusal).large();
    sweep(f, MODERATE, MODERATE).refusedByGpu(refusal).large();
  }

  private static int release() {
    return Integer.parseInt(System.getProperty("java.specification.version"));
  }

  void testExp() {
    routine((x, y) -> Math.exp(x), ANY, MODERATE, around(0, 1, 800));
  }

  void testLog() {
    routine((x, y) -> Math.log(x), ANY, MODERATE, NEAR_ONE, around(1, 0x1p-53, 0x1p-14));
  }

  void testLog10() {
    routine((x, y) -> Math.log10(x), ANY, MODERATE, NEAR_ONE, around(1, 0x1p-53, 0x1p-14));
  }

  void testSin() {
    routine((x, y) -> Math.sin(x), ANGLES);
  }

  void testCos() {
    routine((x, y) -> Math.cos(x), ANGLES);
  }

  void testTan() {
    routine((x, y) -> Math.tan(x), ANGLES);
  }

  void testPow() {
    DoubleBinaryOperator pow = Math::pow;
    routine(pow, MODERATE, NEAR_ONE);
    sweep(pow, ANY, FRACTION).refusedByGpu(RELAXED);
    sweep(pow, around(1, 0x1p-8, 0.5), around(0, 16, 0x1p15)).refusedByGpu(RELAXED);
    sweep(pow, around(1, 0x1p-53, 0x1p-8), around(0, 0x1p8, 0x1p56)).refusedByGpu(RELAXED);
    // HotSpot is more than an ulp off here.
    sweep(pow, around(1, 0x1p-25, 0x1p-21), around(0, 0x1p28, 0x1p33)).refusedByGpu(RELAXED);
    sweep(pow, around(1, 0x1p-16, 0x1p-9), around(0, 0x1p17, 0x1p21)).refusedByGpu(RELAXED);
    sweep(pow, around(-1, 0x1p-8, 1), WHOLE).refusedByGpu(RELAXED);
    // Many of these are exact, or exactly a midpoint.
    sweep((x, y) -> Math.pow(x, (int) y & 15), WHOLE, WHOLE).refusedByGpu(RELAXED);
  }

  void testConstantExponents() {
    edges((x, y) -> Math.pow(x, 2));
    edges((x, y) -> Math.pow(x, 0.5));
    edges((x, y) -> Math.pow(x, 1));
    sweep((x, y) -> Math.pow(x, 2) + Math.pow(Math.abs(y), 0.5), MODERATE, MODERATE).large();
    sweep((x, y) -> Math.pow(x, 3), MODERATE, MODERATE).refusedByGpu(RELAXED);
  }

  void testInverseTrigonometric() {
    DoubleBinaryOperator[] functions = {(x, y) -> Math.asin(x), (x, y) -> Math.acos(x)};
    for (DoubleBinaryOperator f : functions) {
      edges(f);
      for (Inputs xs : new Inputs[] {ANY, FRACTION, NEAR_ONE}) sweep(f, xs, ANY).large();
      sweep(f, around(0.975, 0x1p-30, 0x1p-18), ANY).large();
    }
  }

  void testArcTangents() {
    strict("atan", (x, y) -> Math.atan(x));
    strict("atan2", Math::atan2);
  }

  void testHyperbolic() {
    strict("sinh", (x, y) -> Math.sinh(x));
    strict("cosh", (x, y) -> Math.cosh(x));
  }

  void testTanhAndRoots() {
    strict("tanh", (x, y) -> Math.tanh(x));
    strict("cbrt", (x, y) -> Math.cbrt(x));
    strict("hypot", Math::hypot);
  }

  void testNearZero() {
    strict("expm1", (x, y) -> Math.expm1(x));
    strict("log1p", (x, y) -> Math.log1p(x));
  }

  /** Any device runs these, and no item leaves. */
  private void narrowed(DoubleBinaryOperator f) {
    launch("hash", ITEMS).with(f, MODERATE, FRACTION, new long[ITEMS], 4).matchingMath();
  }

  void testFloats() {
    narrowed((x, y) -> (float) Math.exp(x) + (float) Math.tanh(y));
    narrowed((x, y) -> (float) (1 / (1 + Math.exp(-x))));
    narrowed((x, y) -> (float) (Math.sqrt(-2 * Math.log(y * y)) * Math.cos(x)));
    narrowed((x, y) -> (float) Math.log(2 + Math.abs(Math.sin(x) - Math.atan2(x, y))));
  }

  void testIntegersAndConditions() {
    narrowed((x, y) -> (int) (255 * Math.pow(Math.abs(y), 1 / 2.2)));
    narrowed((x, y) -> Math.round(1000 * Math.sin(x)) + Math.floor(Math.log10(x * x)));
    narrowed((x, y) -> y < Math.exp(-x * x) ? 1 : Math.cos(x) != y ? 2 : 3);
    narrowed((x, y) -> (long) (1e6 * Math.cbrt(x)) + (Math.sinh(y) > x ? 1 : 0));
  }

  /** An item whose value is in doubt leaves, and if many do the kernel is compiled again. */
  void testManyInDoubt() {
    edges((x, y) -> (int) Math.pow(x, y) + (float) Math.hypot(x, y)).leaving(1, Long.MAX_VALUE);
  }

  static void cubeRoots(int[] out, int i) {
    out[i] = (int) Math.pow(i, 1.0 / 3);
  }

  void testCubeRoots() {
    // On a GPU these leave: 8, 27, 64, 125 and 216.
    launch("cubeRoots", 300)
        .with(new int[300])
        .matchingMath()
        .leaving(0, 5)
        .because(Case.Cause.SPECULATION);
  }

  static void invariant(double[] out, double x, int i) {
    out[i] = i * Math.exp(x) + Math.pow(27, 1.0 / 3);
  }

  void testInvariantsAndConstants() {
    for (double x : Data.randomDoubles(40, -5, 5)) {
      launch("invariant", 9).with(new double[9], x).matchingMath();
    }
  }

  static void divergent(double[] x, double[] out, int i) {
    double sum = 0;
    for (int k = 0; k < i % 5; k++) sum += x[i] > 0 ? Math.log(x[i] + k) : Math.exp(x[i] * k);
    out[i] = sum;
    if (i % 64 == 0) forceDeopt();
    out[i] += Math.sin(sum) + Math.atan(sum);
  }

  /** All lanes have the same argument. */
  static void uniform(double[] out, int trips, int i) {
    for (int k = 0; k < trips; k++) out[i] += i * Math.sin(0.37 * k) + Math.pow(1.01, k);
  }

  static double inner(double[] x) {
    for (int i = 0; i < x.length; i++) x[i] = Math.exp(x[i]);
    return Math.cos(x[0]);
  }

  void testControlFlow() {
    String where = "HostMathTest.java:";
    launch("divergent", 1001)
        .with(Data.randomDoubles(1001, -3, 3), new double[1001])
        .matchingMath()
        .leaving(16)
        .refusedByGpu(where);
    launch("uniform", 37).with(new double[37], 300).matchingMath().refusedByGpu(where);
    call("inner", Data.randomDoubles(1001, -3, 3)).matchingMath().refusedByGpu(where);
  }

  void testWorkloads() {
    int n = 1001;
    launch("Kernels.blackScholes", n)
        .with(Data.randomDoubles(n, 5, 30), Data.randomDoubles(n + 1, 1, 100),
            Data.randomDoubles(n + 2, 0.25, 10), new double[n])
        .matchingMath()
        .refusedByGpu(RELAXED);
    launch("Kernels.dft", 64)
        .with(Data.randomDoubles(64, -1, 1), new double[64], new double[64], 64)
        .matchingMath()
        .refusedByGpu(RELAXED);
  }
}
