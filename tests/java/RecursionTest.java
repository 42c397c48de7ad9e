/** The inlining policy, and the calls that are not inlined. */
final class RecursionTest extends Suite {
  static int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }

  static boolean isEven(int n) {
    return n == 0 || isOdd(n - 1);
  }

  static boolean isOdd(int n) {
    return n != 0 && isEven(n - 1);
  }

  static void recursive(int[] out, int i) {
    out[i] = -1;
    out[i] = isEven(i) ? fibonacci(i) : -fibonacci(i);
  }

  void testRecursion() {
    launch("recursive", 14).with(new int[14]).needing(Case.Need.SCRATCH, Case.Need.CALLS);
  }

  void testRunningOutOfStack() {
    call("isEven", 21);
    call("isEven", 5001).leaving(1).because(Case.Cause.OUT_OF_SCRATCH);
    call("isEven", -1).throwing().large();
  }

  static final class Tree {
    final int key;
    final Tree left, right;
    long sum;

    Tree(int low, int high) {
      key = (low + high) / 2;
      left = low < key ? new Tree(low, key - 1) : null;
      right = key < high ? new Tree(key + 1, high) : null;
    }

    long total(int divisor) {
      sum += 1;
      long below = left == null ? 0 : left.total(divisor);
      if (key == 11) forceDeopt();
      sum += below + 1000 / (key - divisor) + (right == null ? 0 : right.total(divisor));
      return sum;
    }
  }

  static void totals(Tree[] trees, int divisor, long[] out, int i) {
    out[i] = trees[i].total(divisor);
  }

  /** The frames that wait in real calls are rebuilt, and none of their stores is repeated. */
  void testLeavingFromDeepInCalls() {
    Tree[] trees = {new Tree(0, 9), new Tree(0, 30), new Tree(12, 50), new Tree(11, 11)};
    launch("totals", 4).with(trees, -1, new long[4]).leaving(2).because(Case.Cause.FORCED);
    launch("totals", 1).with(trees, 8, new long[4]).throwing();
  }

  static void grows(Tree[] out, int i) {
    out[i] = new Tree(0, i);
  }

  void testRecursiveConstructor() {
    launch("grows", 12).with((Object) new Tree[12]).leaving(0, 11).because(Case.Cause.OUT_OF_ARENA);
  }

  private static void quicksort(int[] a, int low, int high) {
    if (low >= high) return;
    int pivot = a[high], split = low;
    for (int k = low; k <= high; k++) {
      if (a[k] > pivot) continue;
      int moved = a[k];
      a[k] = a[split];
      a[split++] = moved;
    }
    quicksort(a, low, split - 2);
    quicksort(a, split, high);
  }

  static void sorts(int[] a, int i) {
    quicksort(a, 16 * i, 16 * i + 15);
  }

  void testRecursionWithStores() {
    launch("sorts", 19).with(Data.randomInts(16 * 19, 100));
  }

  /** Too large to be inlined for free. */
  private static long scramble(long x, double[] table) {
    for (int round = 0; round < 3; round++) {
      x ^= x >>> 33;
      x *= 0xFF51AFD7ED558CCDL + (long) table[round];
      x ^= x >>> 29 | x << 7;
      x += (long) (table[round + 1] * table[round + 2]) % (x | 1);
      x = x > 0 ? x * 31 + round : x / 7 - (long) table[3];
    }
    return x;
  }

  static void scrambles(double[] table, long[] out, int i) {
    out[i] = scramble(scramble(i, table), table) + scramble(-i, table);
  }

  /** An option reaches the compilations of the method that it was installed with, and no other. */
  void testInliningPolicy() {
    Object[] arguments = {Data.randomDoubles(5, 1, 99), new long[20]};
    launch("scrambles", 20).with(arguments).inliningUpTo(0)
        .needing(Case.Need.SCRATCH, Case.Need.CALLS);
    launch("scrambles", 20).with(arguments).needing();
    launch("scrambles", 20).with(arguments).inliningUpTo(0).inliningEverything().needing();
    launch("scrambles", 20).with(new double[4], new long[20]).inliningUpTo(0).throwing();
  }

  /** It is too large to be inlined past the budget, and has no check. */
  static int mix(int x) {
    for (int round = 0; round < 3; round++) {
      x = (x ^ x >>> 16) * 0x45D9F3B + (x << 3 | x >>> 29) - (x & 0xFF00) * 7;
      x = (x ^ x >>> 13) * 0x2C1B3C6D + (x << 5 | x >>> 27) - (x & 0xF0F0) * 11;
      x = (x ^ x >>> 11) * 0x297A2D39 + (x << 7 | x >>> 25) - (x & 0xCCCC) * 13;
    }
    x = (x ^ x >>> 17) * 0x1B873593 + (x << 9 | x >>> 23) - (x & 0xAAAA) * 19;
    return (x ^ x >>> 15) * 0x1B873595 + (x << 10 | x >>> 22) - (x & 0xAAAB) * 21;
  }

  static void neverCalls(int[] out, int i) {
    int[] wanted = {0};
    out[i] = wanted[0] == 0 ? i * i : mix(i);
  }

  /** The kernel's return is inside the loop that links calls, and no exit follows a store. */
  void testCallThatFoldsAway() {
    launch("neverCalls", 70).with(new int[70]).inliningUpTo(0).needing(Case.Need.SCRATCH);
  }
}
