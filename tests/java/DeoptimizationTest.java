import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/** Items that leave the device, and what the host then does with their frames. */
final class DeoptimizationTest extends Suite {
  private static double inner(long[] counts, int i, float f, double d) {
    counts[i] += 10;
    if (i % 4 == 1) forceDeopt();
    counts[i] *= 3;
    return f * d;
  }

  private static double outer(long[] counts, int i, byte b, long wide) {
    counts[i] += b;
    double result = wide + inner(counts, i, i / 3f, 0.1 * i);
    counts[i] -= wide;
    return result;
  }

  static void nested(long[] counts, double[] out, int i) {
    for (int round = 0; round < 3; round++) out[i] += outer(counts, i, (byte) -round, 1L << 40);
  }

  void testEachEffectHappensOnce() {
    launch("nested", 40).with(new long[40], new double[40]).leaving(10).because(Case.Cause.FORCED);
  }

  static final class Link {
    int value;
    Link next;
    int[] extra;
  }

  static void rebuilds(int[] progress, Link[] out, int i) {
    Link first = new Link(), second = new Link();
    first.next = second;
    second.next = first;
    first.extra = second.extra = new int[] {i, 2};
    second.value = progress[i]++;
    if (i % 5 == 0) {
      forceDeopt();
      first.extra[1] += second.next == first ? 10 : 20;
      synchronized (out) {
        out[i] = second;
      }
    }
    progress[i] += first.next.extra[1];
  }

  /** The objects exist only for the items that leave, with their cycle and their shared array. */
  void testVirtualObjectsAreRebuilt() {
    launch("rebuilds", 20).with(Data.count(3, 20), new Link[20]).leaving(4).needing();
  }

  static void keepsScratch(int[] out, Object[] kept, int i) {
    int[] squares = new int[i + 1];
    for (int k = 0; k <= i; k++) squares[k] = k * k;
    out[i]++;
    if (i % 3 == 0) {
      forceDeopt();
      kept[i] = squares;
    }
    out[i] += squares[i / 2];
  }

  void testScratchObjectsFollowTheirItem() {
    launch("keepsScratch", 18).with(new int[18], new Object[18]).leaving(6)
        .because(Case.Cause.FORCED);
  }

  static void anyBytecode(String[] out, int[] counts, int i) {
    counts[i]++;
    if (i % 2 == 0) return;
    forceDeopt();
    IntSupplier sum = () -> IntStream.rangeClosed(0, i).map(k -> k * counts[i]).sum();
    try {
      synchronized (counts) {
        out[i] = String.format("%d of %s", sum.getAsInt(), Link.class.getSimpleName())
            + 1 / (i - 3);
      }
    } catch (ArithmeticException e) {
      out[i] = e.getMessage() + Thread.holdsLock(counts);
    } finally {
      counts[i] += 10;
    }
  }

  void testTheHostRunsAnyBytecode() {
    launch("anyBytecode", 8).with(new String[8], new int[8]).leaving(4);
  }

  private static RuntimeException complaint(int i) {
    return new IllegalStateException("item " + i);
  }

  static void complains(int[] out, boolean wraps, int i) {
    try {
      if (++out[i] + i > 5) throw complaint(i);
    } catch (IllegalStateException e) {
      throw wraps ? new RuntimeException(e) : e;
    }
  }

  /** A trace tells where the exception was made, which need not be where it is thrown. */
  void testTraces() {
    launch("complains", 9).with(new int[9], false).throwing();
    launch("complains", 9).with(new int[9], true).throwing();
  }

  static void leavesSome(int[] counts, int period, int i) {
    counts[i] += 1;
    if (i % period == period - 1) forceDeopt();
    counts[i] += 2 * i;
  }

  /** When all leave, the save area fills many times over. */
  void testMillionItems() {
    int n = 1_000_000;
    for (int period : new int[] {1, 100, n}) {
      launch("leavesSome", n).with(new int[n], period).leaving(n / period)
          .because(Case.Cause.FORCED);
    }
  }
}
