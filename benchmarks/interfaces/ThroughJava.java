import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntBinaryOperator;
import java.util.function.LongSupplier;
import sunda.Sunda;

/**
 * One feature through the Java API: {@code ThroughJava FEATURE ITEMS WARM_MILLISECONDS}. It prints
 * what benchmarks/interfaces_group.cc reads, and `sunda run` takes its static methods.
 */
public final class ThroughJava {
  private static final int ITEMS_PER_BATCH = 100_000, MAX_CALLS_PER_BATCH = 1000;

  private static final class Point {
    int x, y;
  }

  /** {@code open} gives the call, and {@code answer} reads what the last one left. */
  private record Feature(Opener open, LongSupplier answer) {}

  private interface Opener {
    Runnable on(Sunda sunda);
  }

  private static int calls;
  private static long result;

  private ThroughJava() {}

  static int add(int a, int b) {
    return a + b;
  }

  static void map(int[] x, int[] y, int i) {
    y[i] = 2 * x[i] + 1;
  }

  private static Feature featureOf(String name, int items) {
    int[] x = new int[items], y = new int[items];
    Arrays.setAll(x, i -> i % 1000);
    Point[] points = new Point[name.equals("objects") ? items : 0];
    for (int i = 0; i < points.length; i++) (points[i] = new Point()).x = x[i];
    Consumer<Point> move = p -> p.y = 2 * p.x + 1;
    return switch (name) {
      case "add" -> new Feature(ThroughJava::adder, () -> result);
      case "map" -> new Feature(
          sunda -> () -> sunda.forEach(items, i -> map(x, y, i)),
          () -> Arrays.stream(y).asLongStream().sum());
      case "sum" -> new Feature(
          sunda -> () -> result = sunda.reduceToLong(items, i -> 2 * x[i] + 1, 0, Long::sum),
          () -> result);
      case "objects" -> new Feature(
          sunda -> () -> sunda.forEach(points, move),
          () -> Arrays.stream(points).mapToLong(p -> p.y).sum());
      default -> throw new IllegalArgumentException(name + " is no feature");
    };
  }

  private static Runnable adder(Sunda sunda) {
    IntBinaryOperator add = sunda.install(IntBinaryOperator.class, ThroughJava.class, "add", 0);
    return () -> result = add.applyAsInt(++calls, 1 - calls);
  }

  private static double nanosecondsPerCall(Runnable call, int count) {
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) call.run();
    return (double) (System.nanoTime() - start) / count;
  }

  public static void main(String[] arguments) {
    int items = Integer.parseInt(arguments[1]);
    Feature feature = featureOf(arguments[0], items);

    long start = System.nanoTime();
    Runnable call = feature.open().on(Sunda.on("cpu"));
    call.run();
    long first = System.nanoTime() - start;

    int batch = Math.min(ITEMS_PER_BATCH / items + 1, MAX_CALLS_PER_BATCH);
    long end = System.nanoTime() + Long.parseLong(arguments[2]) * 1_000_000;
    double warm = nanosecondsPerCall(call, batch);
    while (System.nanoTime() < end) warm = Math.min(warm, nanosecondsPerCall(call, batch));
    System.out.println(first + " " + warm + " " + feature.answer().getAsLong());
  }
}
