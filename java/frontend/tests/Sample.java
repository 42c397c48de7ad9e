/** Methods whose graphs translator_test.cc looks at, and whose bytes it corrupts. */
final class Sample {
  private static long total;
  private int[] values;

  static int sum(int[] a, int n, int scale) {
    int sum = 0, dead = 0;
    for (int i = 0; i < n; i++) {
      dead = a[i];
      sum += dead * scale;
    }
    return sum;
  }

  static int less(float a, float b) {
    return a < b ? 3 : 4;
  }

  static int runs(int key) {
    switch (key) {
      case 1, 2, 3, 4, 5, 6, 7, 8: return 10;
      default: return 20;
    }
  }

  static double root(double x) {
    return Math.sqrt(x);
  }

  String everything(Object o, long x) {
    try {
      synchronized (o) {
        while (x-- > 0) total += values[(int) x]++ / x;
      }
      switch (((String) o).length()) {
        case 7, 7000: throw new IllegalStateException("seven");
        default: return new int[2][3].length + "é";
      }
    } catch (ArithmeticException e) {
      return null;
    } finally {
      values = new int[o instanceof Sample ? 1 : 100000];
    }
  }

  static native void elsewhere();
}
