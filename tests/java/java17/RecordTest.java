import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Records, sealed types, and the parts of the JDK that Java 8 lacks. */
final class RecordTest extends Suite {
  record Point(int x, double y) {
    Point mirrored() {
      return new Point(-x, -y);
    }
  }

  record Everything(
      boolean z, byte b, char c, short s, long j, float f, String text, Point point) {}

  record Empty() {}

  private static Everything everything(int i) {
    return new Everything(
        i == 1, (byte) (i == 2 ? -1 : 0), i == 3 ? '\uffff' : 'a', (short) (i == 4 ? -9 : 0),
        i == 5 ? 1L << 40 : 0, i == 6 ? Float.NaN : i == 7 ? -0f : 0, i == 8 ? null : "text",
        new Point(0, i == 9 ? Double.NaN : 1));
  }

  static void compares(Object[] all, int[] out, int x, int y) {
    out[y * all.length + x] = all[x].equals(all[y]) ? all[x].hashCode() : -1;
  }

  void testEqualsAndHashCode() {
    Object[] all = new Object[24];
    Arrays.setAll(all, i -> i < 21 ? everything(i % 11) : i < 23 ? new Empty() : null);
    launch("compares", 23, 24).with(all, new int[24 * 24]);
  }

  static void mirrors(Point[] points, int[] out, int i) {
    Point twice = points[i].mirrored().mirrored();
    out[i] = twice.equals(points[i]) ? twice.mirrored().hashCode() : 0;
  }

  void testTemporaryRecordsAllocateNothing() {
    Point[] points = new Point[20];
    Arrays.setAll(points, i -> new Point(i, Data.DOUBLES[i]));
    launch("mirrors", 20).with(points, new int[20]).needing();
  }

  static final class Touchy {
    @Override
    public boolean equals(Object other) {
      return 1 / hashCode() > 0;
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Pair(int first, Touchy second) {}

  static boolean same(Pair a, Pair b) {
    return a.equals(b);
  }

  void testComponentThatThrows() {
    call("same", new Pair(1, new Touchy()), new Pair(2, new Touchy())).throwing();
  }

  sealed interface Expression {}

  record Constant(double value) implements Expression {}

  record Variable() implements Expression {}

  record Product(Expression left, Expression right) implements Expression {}

  static double evaluate(Expression expression, double x) {
    if (expression instanceof Product p) return evaluate(p.left(), x) * evaluate(p.right(), x);
    return expression instanceof Constant c ? c.value() : x;
  }

  static void tabulates(Expression expression, double[] out, int i) {
    out[i] = evaluate(expression, i);
  }

  void testTreeOfRecords() {
    Expression square = new Product(new Variable(), new Variable());
    launch("tabulates", 20)
        .with(new Product(new Product(square, new Constant(0.1)), square), new double[20]);
  }

  static void newerLibrary(List<String> list, int[] a, int[] b, int[] out, int i) {
    out[i] = list.get(i).length() + Arrays.mismatch(a, i, a.length, b, 1, 3)
        + 10 * Arrays.compare(a, b);
    out[i] += java.util.Objects.checkIndex(i, 3);
  }

  void testImmutableListsAndMismatch() {
    List<String> list = List.of("a", "bb", "ccc", "dddd");
    int[] a = {1, 2, 3, 2}, b = {1, 2, 3};
    launch("newerLibrary", 3).with(list, a, b, new int[4]);
    launch("newerLibrary", 4).with(list, a, b, new int[4]).throwing();
  }

  static long orders(AtomicLong number, AtomicReferenceArray<String> texts) {
    number.setRelease(number.getAcquire() + 1);
    boolean wasEmpty = texts.compareAndExchange(1, null, "new") == null;
    texts.setOpaque(0, wasEmpty ? texts.getPlain(1) : "old");
    return number.compareAndExchange(8, 2) + number.compareAndExchangeAcquire(8, 3);
  }

  void testWeakerAtomics() {
    call("orders", new AtomicLong(7), new AtomicReferenceArray<String>(2));
  }
}
