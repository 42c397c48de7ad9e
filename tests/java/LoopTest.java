/** Loops whose items take different paths, and the values that they carry. */
final class LoopTest extends Suite {
  static void breakAndContinue(int[] a, int[] out, int i) {
    int sum = 0, k;
    for (k = 0; k < a.length; k++) {
      if (a[k] % 3 == i % 3) continue;
      if (a[k] == i) break;
      sum += a[k];
      if (sum > 20 * i) break;
      sum++;
    }
    out[i] = 100 * sum + k;
  }

  static void labelled(int[] out, int i) {
    int sum = 0, x, y = -1;
    rows:
    for (x = 0; x < 9; x++) {
      columns:
      for (y = x; y < 9; y++) {
        for (int z = 0; z < i % 6; z++) {
          if (x + y + z == i % 13) continue rows;
          if (x * y == i + 4) break rows;
          if (z > y) continue columns;
          if (z + x == 9) break columns;
          if (sum == 5 * i + 1) return;
          sum += z + 1;
        }
        sum ^= y;
      }
      sum += 3;
    }
    out[i] = 10000 * x + 1000 * y + sum;
  }

  void testBreakAndContinue() {
    launch("breakAndContinue", 67).with(Data.randomInts(45, 60), new int[67]);
    launch("labelled", 131).with(new int[131]);
  }

  static void doWhile(int[] out, int i) {
    int n = i, digits = 0;
    do {
      int m = n;
      do {
        digits++;
        if (m % 4 == 1) continue;
        digits += 100;
      } while ((m >>= 2) > 0);
      n /= 3;
    } while (n > 0 && digits != 203);
    out[i] = digits;
  }

  static int collatz(long n) {
    int steps = 0;
    while (true) {
      if (n == 1) return steps;
      n = n % 2 == 0 ? n / 2 : 3 * n + 1;
      steps++;
    }
  }

  static void collatzes(int[] out, int i) {
    out[i] = collatz(i + 1);
  }

  void testOtherLoopForms() {
    launch("doWhile", 101).with(new int[101]);
    launch("collatzes", 101).with(new int[101]);
    call("collatz", 837799L);
  }

  /** Each Phi reads the others' old values, and one is read after the loop that overwrote it. */
  static void swaps(double[] out, int i) {
    int a = 1, b = 2, c = 3, previous = -1, k = 0;
    long f = 0, g = 1;
    double x = 0.5, y = -4;
    do {
      int t = a;
      a = b;
      b = c;
      c = t;
      long h = f + g;
      f = g;
      g = h;
      double z = x;
      x = y;
      y = z;
      previous = k++;
    } while (k < i);
    out[i] = 100 * a + 10 * b + c + 1000.0 * (f + previous) + x - 2 * y;
  }

  static void swapsArrays(int[] front, int[] back, int rounds, int i) {
    for (int k = 0; k < rounds + i % 3; k++) {
      back[i] = 2 * front[i] + back.length;
      int[] t = front;
      front = back;
      back = t;
    }
    front[i]++;
  }

  void testSwappedVariables() {
    launch("swaps", 41).with(new double[41]);
    for (int rounds = 0; rounds < 3; rounds++) {
      launch("swapsArrays", 29).with(Data.count(0, 29), Data.count(100, 31), rounds);
    }
  }

  static void bounds(int[] out, int from, int to, int i) {
    int sum = 0;
    for (int k = from; k < to; k++) sum += k & i;
    for (int k = to; k > from; k -= 3) {
      sum ^= k;
      if (k < from + 3) break;
    }
    for (int k = Integer.MAX_VALUE - i; k > 0; k++) sum++;
    for (long k = from; k <= to; k += 2) sum--;
    for (byte k = (byte) (120 - i); k > 0; k++) sum += k;
    for (float k = 0; k < i; k += 1.5f) sum++;
    out[i] = sum;
  }

  void testCountersThatWrapOrNeverStart() {
    int min = Integer.MIN_VALUE, max = Integer.MAX_VALUE;
    int[][] limits = {{0, 0}, {5, -5}, {-3, 10}, {max - 4, max}, {min, min + 7}};
    for (int[] limit : limits) launch("bounds", 19).with(new int[19], limit[0], limit[1]);
  }

  /** A loop that never runs must not fail the checks that are hoisted out of it. */
  static void neverEntered(int[] a, int n, int divisor, int[] out, int i) {
    for (int k = 0; k < n; k++) out[i] += a[7] + 100 / divisor + a[k];
  }

  void testInvariantChecksInALoopThatNeverRuns() {
    launch("neverEntered", 11).with(null, 0, 0, new int[11]);
    launch("neverEntered", 11).with(Data.count(1, 8), 8, 3, new int[11]);
    launch("neverEntered", 11).with(new int[2], -1, 0, new int[11]);
  }

  static void sortRows(int[] a, int width, int i) {
    int base = i * width;
    for (int k = 1; k < width; k++) {
      int value = a[base + k], j = k - 1;
      for (; j >= 0 && a[base + j] > value; j--) a[base + j + 1] = a[base + j];
      a[base + j + 1] = value;
    }
  }

  void testStoresThatLaterIterationsRead() {
    launch("sortRows", 23).with(Data.randomInts(23 * 11, 100), 11);
  }
}
