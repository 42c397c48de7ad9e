import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.ConcurrentModificationException;
import java.util.LinkedList;
import java.util.List;
import java.util.Spliterator;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import sunda.OffloadException;

/** Unmodified streams, under {@code sunda.require}. */
final class StreamTest {
  private static final int N = 1500;
  private static final int[] INTS = IntStream.range(0, N).map(i -> i * 0x9E3779B1).toArray();
  private static final long[] LONGS = Arrays.stream(INTS).mapToLong(i -> i * 1000003L).toArray();
  private static final double[] DOUBLES = Arrays.stream(INTS).mapToDouble(i -> i / 8.0).toArray();
  private static volatile int shared;

  record Point(int x, int y) {}

  static final class Cell {
    int value;
  }

  /** Nothing initializes it, so what lies behind its initializer is not seen at first. */
  static final class Clock {
    static final long START = System.nanoTime();

    static int read() {
      return (int) (System.nanoTime() - START);
    }
  }

  private static ArrayList<Point> points() {
    ArrayList<Point> list = new ArrayList<>();
    for (int i = 0; i < N; i++) list.add(new Point(i, INTS[i]));
    return list;
  }

  /** Composes affine maps of 32-bit integers, which is associative but does not commute. */
  static long compose(long f, long g) {
    int scale = (int) (g >> 32);
    return (long) (scale * (int) (f >> 32)) << 32 | (scale * (int) f + (int) g) & 0xFFFFFFFFL;
  }

  static void testForEach() {
    Tally tally =
        Mode.offloaded(
            m -> {
              int[] out = new int[N];
              m.range(N).forEach(i -> out[i] += INTS[i] + 1);
              return out;
            });
    Harness.equal((long) N, tally.items());
    String site = tally.sites().iterator().next();
    Harness.check(
        site.matches("StreamTest.lambda\\$testForEach\\$\\d+ \\(StreamTest.java:\\d+\\)"), site);
  }

  // The rows are too long to be copied, and too many for one JNI frame.
  static void testPinsThousandsOfRows() {
    Mode.offloaded(
        m -> {
          long[][] rows = new long[4200][130];
          m.range(rows.length).forEach(i -> rows[i][i % 130] += i + 1);
          return Arrays.deepHashCode(rows);
        });
  }

  static void testRangesWithAnyBounds() {
    int max = Integer.MAX_VALUE;
    for (int[] r : new int[][] {{-5, 70}, {max - 99, max}, {~max, ~max + 40}, {7, 8}}) {
      Mode.offloaded(m -> m.of(IntStream.range(r[0], r[1])).toArray());
      Mode.offloaded(m -> m.of(IntStream.rangeClosed(r[0], r[1])).asLongStream().sum());
    }
    for (long from : new long[] {-3, 1L << 40, Long.MIN_VALUE, Long.MAX_VALUE - 100}) {
      Mode.offloaded(m -> m.of(LongStream.range(from, from + 100)).map(x -> ~x).toArray());
      Mode.offloaded(m -> m.of(LongStream.rangeClosed(from, from + 100)).max());
    }
    Mode.untouched(m -> m.of(IntStream.range(5, 2)).min());
  }

  static void testArrays() {
    Mode.offloaded(m -> m.of(Arrays.stream(INTS)).sum());
    Mode.offloaded(m -> m.of(Arrays.stream(INTS, 13, 900)).min());
    Mode.offloaded(m -> m.of(Arrays.stream(LONGS, 1, N)).average());
    Mode.offloaded(m -> m.of(Arrays.stream(DOUBLES)).map(x -> x * x).toArray());
    Point[] points = points().toArray(new Point[0]);
    Mode.offloaded(m -> m.of(Arrays.stream(points, 2, 700)).mapToLong(Point::y).sum());
  }

  static void testLists() {
    ArrayList<Point> list = points();
    Mode.offloaded(m -> m.of(list.stream()).filter(p -> p.y() > 0).count());
    Mode.offloaded(m -> m.of(list.stream()).mapToDouble(p -> p.x() * 0.5).average());
    Mode.offloaded(m -> m.of(list.stream()).anyMatch(p -> p.x() == 77));
    Mode.offloaded(
        m -> {
          List<Cell> cells = new ArrayList<>();
          for (int i = 0; i < 300; i++) cells.add(new Cell());
          m.of(cells.stream()).forEach(cell -> cell.value += 3);
          return cells.stream().mapToInt(cell -> cell.value).toArray();
        });
  }

  static void testParallelSetAll() {
    double[] doubles = new double[N];
    Point[] points = new Point[N];
    Tally tally = Tally.of(() -> Arrays.parallelSetAll(doubles, i -> INTS[i] / 8.0));
    Harness.equal(DOUBLES, doubles);
    Harness.contains(tally.sites().toString(), "StreamTest.lambda$testParallelSetAll$");
    tally = Tally.of(() -> Arrays.parallelSetAll(points, i -> new Point(i, INTS[i])));
    Harness.equal(points(), List.of(points));
    Harness.equal(1L, tally.launches());
  }

  static void testFusesStages() {
    Mode.offloaded(
        m ->
            m.range(N)
                .map(i -> INTS[i])
                .filter(x -> x % 3 != 0)
                .map(x -> x >> 4)
                .mapToLong(x -> x * 7L)
                .filter(x -> x > -1000)
                .mapToObj(x -> new Point((int) x, 2))
                .map(p -> new Point(p.y(), p.x()))
                .mapToDouble(p -> p.y() / 4.0)
                .sum());
  }

  static void testFiltersThatPassFewOrNone() {
    for (int only : new int[] {-1, 0, 777, N - 1}) {
      Mode.offloaded(m -> m.range(N).filter(i -> i == only).min());
      Mode.offloaded(m -> m.range(N).filter(i -> i == only).average());
      Mode.offloaded(m -> m.range(N).filter(i -> i == only).count());
      Mode.offloaded(m -> m.range(N).filter(i -> i == only).asDoubleStream().sum());
      Mode.offloaded(m -> m.range(N).filter(i -> i == only).reduce(1, (a, b) -> a * b));
      Mode.offloaded(m -> m.range(N).anyMatch(i -> i == only));
    }
  }

  static void testReduceKeepsOrder() {
    Mode.offloaded(
        m ->
            m.of(Arrays.stream(LONGS))
                .map(x -> x | 1L << 32)
                .reduce(1L << 32, StreamTest::compose));
    Mode.offloaded(m -> m.range(N).filter(i -> i % 7 == 3).reduce((a, b) -> b));
    Mode.offloaded(m -> m.of(Arrays.stream(DOUBLES)).reduce((a, b) -> a));
    ArrayList<Point> list = points();
    Mode.offloaded(m -> m.of(list.stream()).reduce((a, b) -> new Point(a.x(), b.y())));
    Mode.offloaded(m -> m.of(list.stream()).max(Comparator.comparingInt(p -> p.y() & 15)));
  }

  static void testSpecialDoubles() {
    double[][] specials = {
      {-0.0, -0.0},
      {0.0, -0.0},
      {-0.0, 0.0},
      {1, NaN},
      {1, POSITIVE_INFINITY},
      {NEGATIVE_INFINITY, 1},
      {NEGATIVE_INFINITY, POSITIVE_INFINITY},
      {Double.MAX_VALUE, Double.MAX_VALUE},
    };
    for (double[] special : specials) {
      double[] values = new double[333];
      Arrays.fill(values, special[0]);
      values[200] = special[1];
      Mode.offloaded(m -> m.of(Arrays.stream(values)).sum());
      // OptionalDouble.equals tells the zeros apart.
      Mode.offloaded(m -> m.of(Arrays.stream(values)).average());
      Mode.offloaded(m -> m.of(Arrays.stream(values)).min());
      Mode.offloaded(m -> m.of(Arrays.stream(values)).max());
    }
  }

  static void testToArrayOfObjects() {
    Mode.offloaded(m -> m.range(N).mapToObj(i -> new Point(i, -i)).toArray(Point[]::new));
    Mode.offloaded(m -> m.range(N).mapToObj(i -> i % 2 == 0 ? null : "odd").toArray());
    Mode.compare(m -> m.range(N).mapToObj(i -> new Point(i, i)).toArray(Cell[]::new));
  }

  static void testAnyMatchStopsEarly() {
    Tally tally = Mode.offloaded(m -> m.of(LongStream.range(0, 1L << 50)).anyMatch(x -> x == 5000));
    Harness.check(tally.items() < 1L << 40, tally);
    Mode.compare(m -> m.range(N).anyMatch(i -> 100 / (200 - i) == 50));
  }

  private static int sumOf(Mode m, IntUnaryOperator inner) {
    return m.range(N).map(i -> inner.applyAsInt(i) + 1).sum();
  }

  static void testEachCapturedLambdaIsAKernel() {
    IntUnaryOperator twice = x -> 2 * x;
    int shift = INTS[1];
    IntUnaryOperator[] inners = {
      twice, x -> x + shift, x -> x * x, x -> x ^ 5, x -> -x, x -> x / 3, x -> x & 9, x -> x | 8,
      x -> x >> 1, Integer::bitCount, twice.andThen(x -> x - 1), twice.andThen(x -> x + 9),
    };
    int before = Tally.kernelCount();
    for (int round = 0; round < 2; round++) {
      for (IntUnaryOperator inner : inners) Mode.offloaded(m -> sumOf(m, inner));
    }
    Harness.equal(inners.length, Tally.kernelCount() - before);
  }

  static void testExceptions() {
    Mode.compare(m -> m.range(N).map(i -> INTS[i + 10]).sum());
    Mode.compare(m -> m.range(N).map(i -> 1000 / (i - 900)).toArray());
    Mode.compare(m -> m.range(N).reduce((a, b) -> b + 0 / (a - 1200) + 0 / (b - 1200)));
    Mode.compare(m -> m.range(N).mapToObj(i -> (Point) null).reduce((a, b) -> a));
    RuntimeException own =
        Harness.thrown(
            IllegalStateException.class,
            () ->
                IntStream.range(0, N)
                    .parallel()
                    .forEach(
                        i -> {
                          if (i > 1000) throw new IllegalStateException("bad " + i);
                        }));
    Harness.equal("bad 1001", own.getMessage());
    Harness.contains(own.getStackTrace()[0].toString(), "lambda$testExceptions$");
  }

  static void testStreamIsConsumed() {
    IntStream stream = IntStream.range(0, N).parallel().map(i -> i + 1);
    Harness.equal(1L, Tally.of(stream::sum).launches());
    Harness.thrown(IllegalStateException.class, stream::sum);
    Harness.thrown(IllegalStateException.class, () -> stream.map(i -> i));
  }

  static void testRareExitsFinishOnTheJvm() {
    StringBuffer log = new StringBuffer();
    Tally tally =
        Tally.of(
            () ->
                IntStream.range(0, N)
                    .parallel()
                    .forEach(
                        i -> {
                          if (i % 500 == 499) log.append(i + " ");
                        }));
    String[] logged = log.toString().split(" ");
    Arrays.sort(logged);
    Harness.equal(new String[] {"1499", "499", "999"}, logged);
    Harness.equal(3L, tally.resumedOnHost());
  }

  static void testNestedStreams() {
    Tally tally =
        Mode.compare(m -> m.range(400).map(i -> i % 100 == 7 ? m.range(i).sum() : i).toArray());
    Harness.equal(5L, tally.launches());
  }

  static void testOtherStreamsAreUntouched() {
    Mode.untouched(m -> IntStream.range(0, N).map(i -> i * 3).sum());
    Mode.untouched(m -> m.range(N).map(i -> i * 3).sequential().sum());
    Mode.untouched(m -> m.of(Arrays.stream(INTS)).sorted().toArray());
    Mode.untouched(m -> m.range(N).limit(10).sum());
    Mode.untouched(m -> m.range(N).peek(i -> {}).sum());
    Mode.untouched(m -> m.range(N).flatMap(IntStream::of).sum());
    Mode.untouched(m -> m.range(N).filter(i -> i % 2 == 0).toArray());
    Mode.untouched(m -> m.range(N).map(i -> 1 / i).count());
    Mode.untouched(m -> m.range(N).allMatch(i -> i >= 0));
    Mode.untouched(m -> m.range(N).boxed().reduce(0L, (sum, i) -> sum + i, Long::sum));
    Mode.untouched(m -> m.range(N).anyMatch(null));
    Mode.untouched(m -> m.of(Stream.iterate(1, i -> i < 99, i -> i + 1)).reduce(Integer::sum));
    Mode.untouched(m -> m.of(new LinkedList<>(points()).stream()).mapToInt(Point::x).sum());
    @SuppressWarnings("serial")
    List<Point> subclass = new ArrayList<>(points()) {};
    Mode.untouched(m -> m.of(subclass.stream()).mapToInt(Point::x).sum());
  }

  static void testConcurrentModification() {
    ArrayList<Point> list = points();
    Stream<Point> late = list.parallelStream();
    list.add(new Point(1, 1));
    Harness.equal(N + 1L, late.filter(p -> p != null).count());

    Spliterator<Point> bound = list.spliterator();
    Harness.equal(N + 1L, bound.estimateSize());
    list.remove(0);
    Harness.thrown(
        ConcurrentModificationException.class,
        () -> StreamSupport.stream(bound, true).forEach(p -> {}));
    Harness.thrown(
        ConcurrentModificationException.class,
        () ->
            list.parallelStream()
                .forEach(
                    p -> {
                      if (p.x() == 500) list.trimToSize();
                    }));
  }

  static void testAtomicAddsAreOffloaded() {
    Mode.offloaded(
        m -> {
          AtomicLong total = new AtomicLong(5);
          m.range(N).forEach(i -> total.addAndGet(i));
          return total.get();
        });
  }

  static void testRefusalsAreErrors() {
    int[] out = new int[N];
    AtomicInteger ticket = new AtomicInteger();
    List<Runnable> refused =
        List.of(
            () -> IntStream.range(0, N).parallel().forEach(i -> out[i] = (int) System.nanoTime()),
            () -> IntStream.range(0, N).parallel().forEach(i -> out[i] = shared + 1),
            () -> IntStream.range(0, N).parallel().forEach(i -> out[i] = Clock.read()),
            () -> IntStream.range(0, N).parallel().forEach(i -> out[i] = ticket.incrementAndGet()));
    for (Runnable stream : refused) {
      for (int call = 0; call < 2; call++) {
        Harness.contains(
            Harness.thrown(OffloadException.class, stream).getMessage(), "StreamTest.java:");
      }
    }
    Harness.equal(new int[N], out);
    Harness.equal(0, ticket.get());
  }

  static void testProgramGainsNoAccessToTheJdk() throws NoSuchFieldException {
    Harness.check(!ArrayList.class.getDeclaredField("elementData").trySetAccessible(), "opened");
  }
}
