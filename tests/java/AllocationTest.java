import java.util.Arrays;

/** Objects that are never made, that only their item sees, and that outlive it. */
final class AllocationTest extends Suite {
  static final class Vec {
    final double x, y, z;

    Vec(double x, double y, double z) {
      this.x = x;
      this.y = y;
      this.z = z;
    }

    Vec plus(Vec other) {
      return new Vec(x + other.x, y + other.y, z + other.z);
    }

    Vec times(double s) {
      return new Vec(x * s, y * s, z * s);
    }

    double dot(Vec other) {
      return x * other.x + y * other.y + z * other.z;
    }
  }

  private static Vec[] vectors(int n) {
    Vec[] all = new Vec[n];
    Arrays.setAll(all, i -> new Vec(i, 1.0 / (i + 1), -0.3 * i));
    return all;
  }

  static void chains(Vec[] a, Vec b, double s, double[] out, int i) {
    out[i] = a[i].plus(b).times(s).dot(b);
  }

  static void accumulates(Vec[] a, double[] out, int i) {
    Vec sum = new Vec(0, 0, 0);
    for (int k = 0; k < i; k++) sum = k % 3 == 0 ? sum.times(0.5) : sum.plus(a[k]);
    out[i] = sum.dot(sum);
  }

  static void smallArrays(double[] out, int i) {
    double[][] m = {{1, i}, {2, 3}};
    out[i] = m[0][0] * m[1][1] - m[0][1] * m[1][0];
  }

  void testTemporariesAllocateNothing() {
    launch("chains", 50).with(vectors(50), new Vec(1, 2, 3), 0.7, new double[50]).needing();
    launch("accumulates", 30).with(vectors(30), new double[30]).needing();
    launch("smallArrays", 20).with(new double[20]).needing();
  }

  static void keepsSome(Vec[] a, Vec[] out, int i) {
    Vec moved = a[i].plus(a[0]).times(2);
    if (moved.x > 50) out[i] = moved;
  }

  void testObjectsThatEscape() {
    launch("keepsSome", 60).with(vectors(60), new Vec[60]).needing(Case.Need.ARENA);
  }

  static void sieves(int size, int[] out, int i) {
    boolean[] composite = new boolean[size + i];
    int primes = 0;
    for (int p = 2; p < composite.length; p++) {
      if (composite[p]) continue;
      primes++;
      for (int k = 2 * p; k < composite.length; k += p) composite[k] = true;
    }
    out[i] = primes;
  }

  void testScratchArrays() {
    launch("sieves", 70).with(0, new int[70]).needing(Case.Need.SCRATCH);
    launch("sieves", 3).with(-2, new int[3]).throwing();
  }

  void testScratchGrows() {
    launch("sieves", 3).with(20_000, new int[3]).leaving(1, 3).because(Case.Cause.OUT_OF_SCRATCH)
        .large();
    launch("sieves", 3).with(20_000, new int[3]).leaving(0, 3).large();
    launch("sieves", 3).with(20_000, new int[3]).large();
  }

  static void everyKind(Object[][] out, int i) {
    long[][][] cube = new long[i + 1][2][];
    cube[0][1] = new long[] {i, 5};
    out[i] =
        new Object[] {
          cube, new boolean[] {i > 1}, new byte[i], new char[] {(char) -i}, new short[] {-2, 1},
          new float[i], new double[] {0.1 * i}, new int[i][i], new String[] {"literal", null},
          new Object(), cube[0]
        };
  }

  void testEveryKindOfArray() {
    launch("everyKind", 4).with((Object) new Object[4][]);
  }

  static final class Cell {
    final int value;
    final Cell next;

    Cell(int value, Cell next) {
      this.value = value;
      this.next = next;
    }
  }

  static void builds(Cell shared, int length, Cell[] out, int i) {
    Cell list = shared;
    for (int k = 0; k < (i == 50 ? length : 2); k++) list = new Cell(i + k, list);
    out[i] = list;
  }

  void testArenaGrows() {
    Object[] arguments = {new Cell(0, null), 6000, new Cell[100]};
    launch("builds", 100).with(arguments).leaving(1, 100).because(Case.Cause.OUT_OF_ARENA);
    launch("builds", 100).with(arguments).leaving(0, 100).because(Case.Cause.OUT_OF_ARENA);
    launch("builds", 100).with(arguments);
  }

  static Cell returnsNew(int value) {
    return new Cell(value, new Cell(-value, null));
  }

  void testResultIsNew() {
    call("returnsNew", 7).needing(Case.Need.ARENA);
  }

  static final class Finalized {
    int value;

    @Override
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() {
      value = 0;
    }
  }

  static int needsTheJvm(int n) {
    if (n == 1) return new Finalized().value;
    if (n == 2) return new java.lang.ref.WeakReference<>("kept").get().length();
    return 0;
  }

  void testObjectsThatTheJvmMustKnowOf() {
    call("needsTheJvm", 0);
    call("needsTheJvm", 1).leaving(1).because(Case.Cause.UNSUPPORTED);
    call("needsTheJvm", 2).leaving(1).because(Case.Cause.UNSUPPORTED);
  }
}
