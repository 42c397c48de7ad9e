/** Ranges of each shape and size, and arrays that are passed twice. */
final class LaunchTest extends Suite {
  private static final int[] SIZES = {0, 1, 2, 7, 8, 9, 15, 16, 17, 31, 33, 127, 257, 1009, 20011};

  static void line(int[] ints, byte[] bytes, long[] longs, int i) {
    ints[i] += i + 1;
    bytes[i] += (byte) (i | 1);
    longs[longs.length - 1 - i] -= i + 1;
  }

  /** The arrays are longer than the range, to show a stray write. */
  void testOddSizes() {
    for (int n : SIZES) launch("line", n).with(new int[n + 9], new byte[n + 40], new long[n + 9]);
  }

  static void plane(int[] out, int width, int x, int y) {
    out[y * width + x] += 1 + x + 1000 * y;
  }

  static void volume(short[] out, int width, int height, int x, int y, int z) {
    out[(z * height + y) * width + x] += (short) (1 + x + 40 * y + 900 * z);
  }

  void testTwoAndThreeDimensions() {
    int[][] ranges = {{1, 1, 1}, {37, 5, 3}, {3, 19, 2}, {1, 7, 11}, {16, 8, 1}, {4, 0, 2}};
    for (int[] r : ranges) {
      launch("plane", r[0], r[1]).with(new int[(r[0] + 2) * (r[1] + 1)], r[0] + 2);
      launch("volume", r).with(new short[r[0] * r[1] * r[2] + 5], r[0], r[1]);
    }
  }

  static void aliased(int[] a, int[] b, int[] out, int i) {
    int before = a[i];
    b[i] = before + 5;
    int after = a[i];
    for (int k = 0; k < 3; k++) b[i] += a[i];
    a[i] *= 2;
    out[i] = 1000 * (after - before) + b[i];
  }

  /** One installed method sees the arguments apart, together, and apart again. */
  void testOneArrayPassedTwice() {
    int[] a = Data.count(0, 35), b = Data.count(100, 35), c = new int[35];
    launch("aliased", 35).with(a, b, c);
    launch("aliased", 35).with(a, a, c);
    launch("aliased", 35).with(a, b, b);
    launch("aliased", 35).with(a, a, a);
    launch("aliased", 35).with(a, b, c);
  }

  static void scatter(int[] order, char[] from, char[] to, double[] wide, int i) {
    to[order[i]] = from[order[order[i]]];
    if (order[i] % 3 == 0) wide[order[i]] = wide[order[i]] + from[i];
  }

  void testGatherAndScatter() {
    int[] order = new int[101];
    char[] from = new char[101];
    for (int i = 0; i < 101; i++) {
      order[i] = i * 37 % 101;
      from[i] = (char) (65535 - 601 * i);
    }
    launch("scatter", 101).with(order, from, new char[101], Data.randomDoubles(101, 0, 1));
  }

  static void rowsAndColumns(int[] rows, int[] columns, int[] out, int n, int i) {
    out[i] = 100 * rows[i / n] + columns[i % n];
  }

  /** A size that stays the same may become a constant, and must not stay one when it changes. */
  void testSizesThatSettleAndChange() {
    for (int n : new int[] {12, 12, 12, 12, 1, 3, 8, 17, 12}) {
      launch("rowsAndColumns", n * n).with(Data.count(1, n), Data.count(5, n), new int[n * n], n);
    }
  }
}
