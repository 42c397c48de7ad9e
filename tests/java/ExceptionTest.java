/** Failed checks and thrown exceptions, caught and not. */
final class ExceptionTest extends Suite {
  static void lookUp(int[] table, int[] keys, int[] out, int i) {
    out[i] = -1;
    out[i] = table[keys[i]];
  }

  void testLowestFailingIndexWins() {
    for (int bad : new int[] {-1, 10, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
      int[] keys = Data.randomInts(3000, 10);
      keys[1234] = bad;
      keys[1235] = 11;
      keys[2999] = 12;
      launch("lookUp", 3000).with(Data.count(5, 10), keys, new int[3000]).throwing();
    }
  }

  void testRangeLongerThanAnArray() {
    launch("lookUp", 40).with(new int[1], new int[40], new int[39]).throwing();
    launch("lookUp", 40).with(new int[1], new int[17], new int[40]).throwing();
    launch("lookUp", 40).with(new int[0], new int[40], new int[40]).throwing();
    launch("lookUp", 40).with(new int[1], new int[40], new int[40]);
  }

  void testNullArrays() {
    launch("lookUp", 9).with(null, new int[9], new int[9]).throwing();
    launch("lookUp", 9).with(new int[1], new int[9], null).throwing();
    launch("lookUp", 0).with(null, null, null);
  }

  static void divides(int[] ints, long[] longs, int i) {
    ints[i] = 1000 / ints[i];
    longs[i] = 1000 % longs[i];
  }

  void testDivisionByZero() {
    long[] longs = new long[30];
    java.util.Arrays.fill(longs, 0, 25, 7);
    launch("divides", 30).with(Data.count(-13, 30), longs).throwing();
    launch("divides", 30).with(Data.count(1, 30), longs).throwing();
  }

  /** The value is computed first, then the array is tested for null, then the index. */
  static void order(int[] a, int index, int divisor) {
    a[index] = 1 / divisor;
  }

  void testOrderOfChecks() {
    call("order", null, -1, 0).throwing();
    call("order", null, -1, 1).throwing();
    call("order", new int[1], -1, 1).throwing();
    call("order", new int[1], 0, 1);
  }

  private static int get(int[] a, int key) {
    if (a != null && key >= 0 && key < a.length) return a[key];
    throw new IllegalArgumentException("bad key");
  }

  /** Every iteration that completes makes the same load, but only the test makes that safe. */
  static void guardsItsOwnLoad(int[] a, int[] keys, int n, int[] out, int i) {
    int key = keys[i], sum = 0;
    for (int j = 0; j < n; j++) sum += get(a, key) * j;
    out[i] = sum;
  }

  void testALoadStaysUnderItsTest() {
    int[] a = {1, 2, 3};
    launch("guardsItsOwnLoad", 2).with(a, new int[] {1, 2}, 3, new int[2]);
    launch("guardsItsOwnLoad", 2).with(a, new int[] {1, 2_000_000_000}, 3, new int[2]).throwing();
    launch("guardsItsOwnLoad", 2).with(null, new int[2], 3, new int[2]).throwing();
    launch("guardsItsOwnLoad", 2).with(new int[0], new int[2], 3, new int[2]).throwing();
  }

  static void overruns(int[] a, int stride, int n, int[] out, int i) {
    for (int k = 0; k < n; k++) out[i] += a[i + k * stride];
  }

  void testFailureInTheMiddleOfALoop() {
    launch("overruns", 10).with(Data.count(1, 50), 10, 5, new int[10]);
    launch("overruns", 10).with(Data.count(1, 47), 10, 5, new int[10]).throwing();
    launch("overruns", 10).with(Data.count(1, 50), 1 << 30, 5, new int[10]).throwing();
    launch("overruns", 10).with(Data.count(1, 50), -1, 5, new int[10]).throwing();
  }

  private static int checked(int value) {
    if (value % 50 == 49) throw new IllegalArgumentException("bad " + value + " \u00e9");
    return value;
  }

  static void throwsOwn(int[] out, int i) {
    out[i] += 1;
    out[i] += checked(i);
  }

  void testThrowFromAnInlinedCall() {
    launch("throwsOwn", 49).with(new int[49]);
    launch("throwsOwn", 200).with(new int[200]).throwing();
  }

  static void catches(int[] a, int[] out, int i) {
    int progress = 0;
    try {
      progress = 1;
      try {
        progress += a[i];
        progress += 100 / (i - 20);
        progress += checked(i);
      } catch (ArithmeticException e) {
        progress += 1000;
      } finally {
        out[i] += 7;
      }
    } catch (IllegalStateException | IndexOutOfBoundsException e) {
      progress += 2000;
    } catch (RuntimeException e) {
      progress += e.getMessage().length();
    }
    out[i] += progress;
  }

  void testCatchAndFinally() {
    launch("catches", 20).with(Data.count(0, 20), new int[20]);
    launch("catches", 60).with(Data.count(0, 57), new int[60]).leaving(5);
  }

  static void retries(int[] a, long[] out, int i) {
    long sum = 0;
    for (int k = i; k < i + 4; k++) {
      try {
        sum += a[k];
      } catch (ArrayIndexOutOfBoundsException e) {
        if (k > a.length + 1) throw e;
        sum *= 3;
      }
    }
    out[i] = sum;
  }

  void testCatchInALoop() {
    launch("retries", 19).with(Data.count(1, 20), new long[19]).leaving(2);
    launch("retries", 20).with(Data.count(1, 20), new long[20]).throwing();
  }

  static int exact(int x, int y) {
    return Math.addExact(x, y);
  }

  void testThrowInsideTheJdk() {
    call("exact", 1, 2);
    call("exact", 1, Integer.MAX_VALUE).throwing();
  }
}
