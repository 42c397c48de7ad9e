import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** The instructions on objects as the host runs them, after {@code n} other than 0 has left. */
final class ObjectTest extends Suite {
  private interface Shape {
    double area();

    default String describe() {
      return getClass().getSimpleName() + " " + area();
    }
  }

  private static class Square implements Shape {
    final long side;
    byte mark;
    boolean seen;
    Square next;
    int[] cells;

    Square(long side) {
      this.side = side;
    }

    @Override
    public double area() {
      return twice() * side / 2.0;
    }

    private long twice() {
      return 2 * side;
    }
  }

  private static final class Cube extends Square {
    Cube(long side) {
      super(side);
    }

    @Override
    public double area() {
      return 6 * super.area();
    }
  }

  private enum Colour {
    RED,
    GREEN
  }

  private static Square none;

  private void onHost(String method, int... arguments) {
    call(method, 0);
    for (int n : arguments) call(method, n).leaving(1);
  }

  static String shapes(int n) {
    if (n == 0) return null;
    forceDeopt();
    Square square = n % 2 == 0 ? new Square(n) : new Cube(n);
    square.mark += 200;
    square.seen = !square.seen;
    Shape shape = square;
    return shape.describe() + (shape instanceof Cube) + square.mark++ + square.seen + Shape.class;
  }

  void testFieldsAndVirtualCalls() {
    onHost("shapes", 1, 2);
  }

  static Object arrays(int n) {
    if (n == 0) return null;
    forceDeopt();
    long[][][] cube = new long[n][2][];
    cube[0][1] = new long[] {n, 5};
    long old = cube[0][1][1]++;
    return new Object[] {
        cube,
        new long[] {old},
        new boolean[n],
        new byte[n],
        new char[n],
        new short[n],
        new float[n],
        new double[n],
        new int[n][n].clone(),
        new String[] {new String(new char[] {'\0', '\uD83D', '\uDE00'})}};
  }

  void testAllocation() {
    onHost("arrays", 1, 3);
    call("arrays", -1).throwing();
  }

  static int library(int n) {
    if (n == 0) return 0;
    forceDeopt();
    List<Integer> list = new ArrayList<>();
    IntUnaryOperator scale = x -> x * n;
    for (int k = 0; k < n; k++) list.add(scale.applyAsInt(k));
    int sum = list.stream().mapToInt(Integer::intValue).sum();
    switch (Colour.values()[n % 2]) {
      case RED: return sum;
      default: break;
    }
    switch ("key" + n) {
      case "key3": return -sum;
      default: return "same" == "same".intern() ? 1 : 2;
    }
  }

  void testLambdasBoxesEnumsAndStrings() {
    onHost("library", 3, 4, 5);
  }

  static int locks(int n) {
    if (n == 0) return 0;
    forceDeopt();
    Object lock = new Object();
    try {
      synchronized (lock) {
        return Thread.holdsLock(lock) ? 10 / (n - 1) + lockedCall() : -1;
      }
    } catch (ArithmeticException e) {
      return Thread.holdsLock(lock) ? -2 : 77;
    }
  }

  private static synchronized int lockedCall() {
    return Thread.holdsLock(ObjectTest.class) ? 100 : -100;
  }

  void testMonitors() {
    onHost("locks", 1, 2);
  }

  private static Square nothing(String text, StringBuilder builder, int[][] rows) {
    return null;
  }

  static int fails(int n) {
    if (n == 0) return 0;
    Object text = "text";
    Object[] strings = new String[1];
    Square ring = new Square(1), lone = new Square(2);
    ring.next = ring;
    int[][] rows = new int[20][];
    RuntimeException missing = null;
    switch (n) {
      case 1: return ((Square) text).mark;
      case 2: return ((int[]) text).length;
      case 3: return (strings[0] = ring).hashCode();
      case 4: return none.mark;
      case 5: return lone.next.mark = 1;
      case 6: return (int) lone.next.area();
      case 7: return rows[n].length;
      case 8: return rows[n + 1][0];
      case 9: return rows[3][0] = 1;
      case 10: return nothing("", null, rows).mark;
      case 11: return ring.next.next.next.next.next.cells[0];
      case 12: return (n > 0 ? none : lone).mark;
      case 13: return ((String) strings[0]).indexOf("x", 2);
      case 14: throw missing;
      case 15: return rows[0].clone().length;
      case 16: return ((String[]) strings[0]).clone().length;
      default:
        synchronized (none) {
          return 1;
        }
    }
  }

  void testMessagesOfFailedChecks() {
    for (int n = 1; n <= 17; n++) call("fails", n).throwing();
  }
}
