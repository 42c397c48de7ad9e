/** Switches over patterns. */
final class PatternTest extends Suite {
  sealed interface Shape {}

  record Circle(double radius) implements Shape {}

  record Box(double width, Shape inside) implements Shape {}

  enum Special implements Shape {
    DOT,
    PLANE
  }

  private static double area(Shape shape) {
    return switch (shape) {
      case null -> -1;
      case Circle c when c.radius() < 0 -> 0;
      case Circle(double r) -> 3 * r * r;
      case Box(double w, Circle(double r)) -> w * w - r;
      case Box box -> box.width();
      case Special.DOT -> 0.001;
      case Special.PLANE -> Double.POSITIVE_INFINITY;
    };
  }

  static void areas(Shape[] shapes, double[] out, int i) {
    out[i] = area(shapes[i]);
  }

  void testTypesRecordsAndGuards() {
    Shape[] shapes = {
      new Circle(2), new Circle(-1), null, new Box(3, new Circle(1)), new Box(4, null),
      new Box(5, Special.DOT), Special.DOT, Special.PLANE
    };
    launch("areas", 8).with(shapes, new double[8]).needing();
  }

  static void constants(String[] texts, Integer[] numbers, Special[] specials, int[] out, int i) {
    out[i] =
        switch (texts[i]) {
          case "one" -> 1;
          case String s when s.length() > 3 -> 2;
          default -> 3;
        };
    out[i] +=
        switch (numbers[i]) {
          case 7, 1000 -> 10;
          case Integer n when n < 0 -> 20;
          default -> 30;
        };
    out[i] +=
        switch (specials[i]) {
          case DOT -> 100;
          case Special s when i > 1 -> 200;
          default -> 300;
        };
  }

  void testConstantsAmongPatterns() {
    Object[] arguments = {
      new String[] {"three", new String("one"), "two", null}, new Integer[] {1000, -1, 8, 0},
      new Special[] {Special.PLANE, Special.DOT, Special.PLANE, null}, new int[4]
    };
    launch("constants", 3).with(arguments);
    launch("constants", 4).with(arguments).throwing();
  }
}
