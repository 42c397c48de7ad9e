/** What Java 8 cannot say. */
final class Java17Test extends Suite {
  static void fused(double[] x, double[] y, double[] out, int i) {
    float a = (float) x[i], b = (float) y[i];
    out[4 * i] = Math.fma(x[i], y[i], -(x[i] * y[i]));
    out[4 * i + 1] = StrictMath.fma(x[i], 0.1, y[i]);
    out[4 * i + 2] = Math.fma(a, b, -(a * b));
    out[4 * i + 3] = Math.fma(a, -1f, b);
  }

  void testFma() {
    int n = Data.pairCount(Data.DOUBLES);
    launch("fused", n).with(Data.left(Data.DOUBLES), Data.right(Data.DOUBLES), new double[4 * n]);
  }

  static void high(long[] x, long[] y, long[] out, int i) {
    out[i] = Math.multiplyHigh(x[i], y[i]);
  }

  void testMultiplyHigh() {
    int n = Data.pairCount(Data.LONGS);
    launch("high", n).with(Data.left(Data.LONGS), Data.right(Data.LONGS), new long[n]);
  }

  /** The loop runs with the array, the index and a long on the operand stack. */
  static void loopInAnExpression(long[] out, int i) {
    out[i] +=
        switch (i % 3) {
          case 0 -> 1;
          case 1 -> {
            int sum = 0;
            for (int k = 0; k < i; k++) sum += k;
            yield sum;
          }
          default -> -i;
        };
  }

  void testLoopInASwitchExpression() {
    launch("loopInAnExpression", 25).with(Data.manyLongs(25));
  }

  private record Point(int x, double y) {}

  static String records(int n) {
    if (n == 0) return null;
    Object point = new Point(n, 0.5);
    return point instanceof Point p && p.equals(new Point(3, 0.5)) ? p.toString() : "other";
  }

  void testRecords() {
    call("records", 3).leaving(1);
    call("records", 4);
  }

  static void rarelyConcatenates(String[] notes, int i) {
    if (i == 4) notes[0] = "item " + i;
  }

  void testConcatenationFinishesOnTheHost() {
    launch("rarelyConcatenates", 9).with((Object) new String[1]).leaving(1).needing();
  }
}
