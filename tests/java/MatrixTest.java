import java.util.Arrays;

/** Arrays of arrays, where an item loops over a row. */
final class MatrixTest extends Suite {
  private static final int N = 37;

  private static double[][] matrix(int seed) {
    double[][] rows = new double[N][];
    Arrays.setAll(rows, i -> Data.randomDoubles(N, -seed, i + 1));
    return rows;
  }

  static void sumsThenStores(double[][] a, double[][] b, double[][] c, int n, int i) {
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
  }

  static void addsInPlace(double[][] a, double[][] b, double[][] c, int n, int i) {
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
    }
  }

  static void multipliesRows(double[][] a, double[][] b, double[][] c, int n, int i) {
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i][k] * b[j][k];
      c[i][j] = sum;
    }
  }

  private static final String[] PRODUCTS = {"sumsThenStores", "addsInPlace", "multipliesRows"};

  void testProducts() {
    for (String product : PRODUCTS) {
      launch(product, 5).with(matrix(1), matrix(2), matrix(3), N).compiling(1);
    }
  }

  /** Each element then depends on those before it in its row. */
  void testResultSharesARowWithAFactor() {
    for (String product : PRODUCTS) {
      double[][] a = matrix(1), c = matrix(3);
      launch(product, 5).with(matrix(1), matrix(2), matrix(3), N);
      c[3] = a[3];
      launch(product, 5).with(a, matrix(2), c, N).compiling(1);
      launch(product, 5).with(a, matrix(2), a, N).compiling(0);
    }
  }

  /** All that comes before the exception must have been stored, and nothing after it. */
  void testShortAndMissingRows() {
    for (String product : PRODUCTS) {
      for (double[] row : new double[][] {null, Data.randomDoubles(21, 0, 1)}) {
        double[][] b = matrix(2), c = matrix(3);
        b[19] = c[0] = row;
        launch(product, 1).with(matrix(1), b, matrix(3), N).throwing();
        launch(product, 1).with(matrix(1), matrix(2), c, N).throwing();
      }
      launch(product, 2).with(new double[2][], new double[0][], new double[2][], 0);
    }
  }

  static void blurs(int[][] in, int[][] out, int width, int y) {
    for (int x = 0; x < width; x++) {
      int sum = 0, count = 0;
      for (int row = -1; row <= 1; row++) {
        for (int column = -1; column <= 1; column++) {
          if (y + row < 0 || y + row >= in.length || x + column < 0 || x + column >= width) continue;
          sum += in[y + row][x + column];
          count++;
        }
      }
      out[y][x] = sum / count;
    }
  }

  void testWindowWithEdges() {
    for (int width : new int[] {1, 9, 70}) {
      int[][] in = new int[6][];
      Arrays.setAll(in, y -> Data.randomInts(width, 1000 + y));
      launch("blurs", 6).with(in, new int[6][width], width);
      launch("blurs", 1).with(in, in, width);
    }
  }

  static void throwsBeforeItWouldHang(int[] steps, int[] out) {
    for (int j = 0; j < steps.length; j++) {
      int x = 0;
      while (x != 8) x += steps[j];
      out[j] = x / (steps[j] - 1);
    }
  }

  static void throwsBeforeItWouldTakeYears(int[] trips, int[] out) {
    for (int j = 0; j < trips.length; j++) {
      int x = 0, n = trips[j];
      for (int k = 0; k < n; k++) {
        for (int m = 0; m < n; m++) x = x * 31 + k + m;
      }
      out[j] = 100 / x;
    }
  }

  static void readsTwice(int[] direct, int[][] rows, int[] out, int i) {
    int before = direct[i];
    rows[i][i] = 7;
    out[i] = direct[i] - before;
  }

  static void choosesInDeadCode(int[] read, int[] written, int[] other, int[] out, int i) {
    int before = read[i];
    written[i] = 7;
    if (written[i] != 7) before += (i % 2 == 0 ? read : other)[i];
    out[i] = read[i] + before;
  }

  /** Once the arrays are taken to be apart, the kernel has nothing left that says so. */
  void testAssumptionThatRemovesItsOwnLoads() {
    int[] shared = new int[N];
    int[][] rows = new int[N][];
    Arrays.fill(rows, shared);
    launch("readsTwice", N).with(shared, rows, new int[N]);
    launch("choosesInDeadCode", N).with(shared, shared, new int[N], new int[N]);
  }

  void testNoIterationRunsAfterOneThatThrows() {
    int[] steps = new int[40];
    steps[0] = 1;
    call("throwsBeforeItWouldHang", steps, new int[40]).throwing();
    int[] trips = new int[40];
    Arrays.fill(trips, 1, 40, Integer.MAX_VALUE);
    call("throwsBeforeItWouldTakeYears", trips, new int[40]).throwing();
  }
}
