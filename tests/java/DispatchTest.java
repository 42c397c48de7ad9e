import java.util.Arrays;
import java.util.Comparator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import other.Counted;

/** Virtual and interface calls, and lambdas. */
final class DispatchTest extends Suite {
  interface Shape {
    double area();

    default int corners() {
      return 0;
    }
  }

  interface Polygon extends Shape {
    @Override
    default int corners() {
      return 4;
    }
  }

  static final class Circle implements Shape {
    final double radius;

    Circle(double radius) {
      this.radius = radius;
    }

    @Override
    public double area() {
      return Math.PI * radius * radius;
    }
  }

  abstract static class Figure implements Shape {}

  static class Square extends Figure implements Polygon, Comparable<Square> {
    final long side;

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

    @Override
    public int compareTo(Square other) {
      return Long.compare(side, other.side);
    }
  }

  static final class Cube extends Square {
    Cube(long side) {
      super(side);
    }

    @Override
    public double area() {
      return 6 * super.area();
    }

    @Override
    public int corners() {
      return 2 * super.corners();
    }

    long twice() { // Overrides nothing.
      return -1;
    }
  }

  private static Shape shape(int i) {
    return i % 3 == 0 ? new Circle(i) : i % 3 == 1 ? new Square(i) : new Cube(i);
  }

  private static Shape[] shapes(int n, IntFunction<Shape> maker) {
    Shape[] shapes = new Shape[n];
    Arrays.setAll(shapes, maker);
    return shapes;
  }

  static void measures(Shape[] shapes, double[] out, int i) {
    out[i] = shapes[i].area() + shapes[i].corners();
  }

  void testClassesSeenInTheHeap() {
    launch("measures", 50).with(shapes(50, DispatchTest::shape), new double[50]).needing();
  }

  void testClassThatTheProfileLacks() {
    launch("measures", 500).with(shapes(500, Circle::new), new double[500]);
    Shape[] mixed = shapes(500, DispatchTest::shape);
    launch("measures", 500).with(mixed, new double[500]).leaving(1, 333)
        .because(Case.Cause.UNPROFILED);
    launch("measures", 500).with(mixed, new double[500]);
  }

  static void measuresOwn(double[] out, int i) {
    out[i] = shape(i).area();
  }

  void testClassesThatTheKernelAllocates() {
    launch("measuresOwn", 30).with(new double[30]);
  }

  static <T extends Comparable<T>> void ranks(T[] all, int[] out, int i) {
    for (T other : all) out[i] += all[i].compareTo(other) > 0 ? 1 : 0;
  }

  void testBridgeMethods() {
    launch("ranks", 3).with(new Square[] {new Cube(5), new Square(9), new Square(1)}, new int[3]);
    launch("ranks", 3).with(new Integer[] {1000, -4, 7}, new int[3]).leaving(0, 3);
    launch("ranks", 2).with(new Comparable<?>[] {new Square(1), 7}, new int[2]).throwing();
  }

  static final class Stranger extends Counted {
    int hidden() { // Overrides nothing.
      return 3;
    }
  }

  static final class Heir extends Counted.Opened {
    @Override
    public int hidden() {
      return 4;
    }
  }

  static void asksHidden(Counted[] all, int[] out, int i) {
    out[i] = Counted.hiddenOf(all[i]);
  }

  void testPackagePrivateMethods() {
    Counted[] all = {new Counted(), new Counted.Opened(), new Stranger(), new Heir()};
    launch("asksHidden", 4).with(all, new int[4]);
  }

  static void applies(DoubleUnaryOperator f, double[] values, int i) {
    values[i] = f.applyAsDouble(values[i]);
  }

  private static DoubleUnaryOperator scale(double factor) {
    return x -> x * factor;
  }

  /** Each class of lambda gets a variant, and what it captured is an argument. */
  void testCapturedLambdas() {
    double[] table = Data.randomDoubles(7, 0, 1), values = Data.randomDoubles(40, 0, 7);
    DoubleUnaryOperator lookUp = x -> table[(int) x];
    launch("applies", 40).with(scale(2), values).compiling(1).needing();
    launch("applies", 40).with(scale(-0.5), values).compiling(0);
    launch("applies", 40).with(lookUp, values).compiling(1);
    launch("applies", 40).with(lookUp.andThen(scale(3)).andThen(Math::sqrt), values).needing();
    launch("applies", 40).with(lookUp.compose(scale(2)), values).throwing();
  }

  private static int fold(int n, int start, IntBinaryOperator operator) {
    for (int k = 0; k < n; k++) start = operator.applyAsInt(start, k);
    return start;
  }

  static void makesLambdas(int[] weights, long bias, int[] out, int i) {
    byte small = (byte) i;
    IntUnaryOperator weigh = k -> weights[k % weights.length] * small + (int) bias;
    out[i] = fold(i, 1, (sum, k) -> sum + weigh.applyAsInt(k)) + fold(i, -3, Math::max);
  }

  void testLambdasThatTheKernelMakes() {
    launch("makesLambdas", 33).with(Data.count(3, 5), 1L << 33 | 5, new int[33]).needing();
  }

  static void refersToMethods(Square[] squares, int[] out, int i) {
    Function<Long, Square> make = Cube::new;
    ToIntFunction<Shape> corners = Shape::corners;
    Supplier<Double> area = squares[i]::area;
    IntFunction<int[]> array = int[]::new;
    out[i] = corners.applyAsInt(make.apply(3L)) + area.get().intValue() + array.apply(i).length;
    out[i] += Comparator.comparingDouble(Square::area).reversed().compare(squares[i], squares[0]);
  }

  void testMethodReferences() {
    Comparator.comparing(Square::area).reversed(); // Initializes the JDK's classes.
    Square[] squares = {new Square(4), new Cube(1), new Cube(2), null};
    launch("refersToMethods", 3).with(squares, new int[3]);
    launch("refersToMethods", 4).with(squares, new int[4]).throwing();
  }

  static void publishes(IntUnaryOperator[] out, int i) {
    out[i] = i % 2 == 0 ? x -> x + i : x -> -x;
  }

  void testLambdasThatEscape() {
    launch("publishes", 9).with((Object) new IntUnaryOperator[9]).needing(Case.Need.ARENA);
  }

  interface Greeter {
    int[] GREETINGS = {initialized++};

    int greet();

    default int twice() {
      return 2 * greet();
    }
  }

  static int initialized;

  static int greets(int n) {
    if (n == 0) return initialized;
    Greeter greeter = () -> n;
    return greeter.twice();
  }

  void testCompilingALambdaRunsNoInitializer() {
    call("greets", 0).reloading();
    call("greets", 4).reloading().leaving(1);
  }

  static void readsTiles(IntUnaryOperator[][] grid, IntUnaryOperator last, int[] out, int i) {
    out[i] = last.applyAsInt(grid[i][i].applyAsInt(i));
  }

  /** Its million elements are too many to look at, and what comes after is still found. */
  void testLargeTableOfFewObjects() {
    IntUnaryOperator[] tiles = {x -> x + 1, x -> x * 3};
    IntUnaryOperator[][] grid = new IntUnaryOperator[1000][1000];
    for (int row = 0; row < grid.length; row++) Arrays.fill(grid[row], tiles[row % 2]);
    IntUnaryOperator last = x -> -x;
    launch("readsTiles", 8).with(grid, last, new int[8]).large();
  }
}
