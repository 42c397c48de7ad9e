import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Consumer;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import sunda.OffloadException;
import sunda.Sunda;

/** The explicit API, with no agent. */
final class ApiTest {
  interface Saxpy {
    void run(float a, float[] x, float[] y, int count);

    default void add(float[] x, float[] y) {
      run(1, x, y, x.length);
    }
  }

  interface Mix {
    double of(boolean z, byte b, char c, short s, long l, float f);

    /** It is still a functional interface. */
    @Override
    String toString();
  }

  private static void saxpy(float a, float[] x, float[] y, int i) {
    y[i] += a * x[i];
  }

  private static int divide(int a, int b) {
    return a / b;
  }

  private static Object same(Object value) {
    return value;
  }

  private static double mix(boolean z, byte b, char c, short s, long l, float f) {
    return z ? b + c + s + l + (double) f : 0;
  }

  /** With sizes so small, {@code auto} is the JVM. */
  private static void everywhere(long launches, Consumer<Sunda> test) {
    for (String device : List.of("auto", "cpu", "cuda-sim")) {
      Tally tally = Tally.of(() -> test.accept(Sunda.on(device)));
      Harness.check(tally.launches() == (device.equals("auto") ? 0 : launches), device + tally);
    }
  }

  /** Composed functions are inlined, each within the last, so the compiler's own stack is deep. */
  static void testLittleStackIsRefusedAndEnoughSuffices() {
    for (int kibibytes : new int[] {192, 224}) {
      IntUnaryOperator increments = x -> x + 1;
      for (int i = 1; i < 30; i++) increments = increments.andThen(x -> x + 1);
      IntUnaryOperator deep = increments;
      int[] out = new int[3];
      Runnable launch = () -> Sunda.on("cpu").forEach(3, i -> out[i] = deep.applyAsInt(i));
      Tally tally =
          Tally.of(
              () -> {
                CompletableFuture.runAsync(
                        launch, task -> new Thread(null, task, "small", kibibytes << 10).start())
                    .join();
              });
      Harness.equal(new int[] {30, 31, 32}, out);
      Harness.equal(kibibytes < 200 ? 0L : 1L, tally.launches());
      if (kibibytes < 200) Harness.contains(tally.refusal(), "200 KiB of stack");
    }
  }

  static void testRanges() {
    everywhere(
        3,
        sunda -> {
          int[] out = new int[105];
          sunda.forEach(105, i -> out[i] += i);
          sunda.forEach(15, 7, (x, y) -> out[y * 15 + x] += y * 15 + x);
          sunda.forEach(3, 5, 7, (x, y, z) -> out[(z * 5 + y) * 3 + x] += (z * 5 + y) * 3 + x);
          sunda.forEach(4, 0, (x, y) -> out[0] = -1);
          Harness.equal(IntStream.range(0, 105).map(i -> 3 * i).toArray(), out);
        });
  }

  static void testArraysAndLists() {
    everywhere(
        2,
        sunda -> {
          StreamTest.Cell[] cells = {new StreamTest.Cell(), new StreamTest.Cell()};
          sunda.forEach(cells, cell -> cell.value += 2);
          sunda.forEach(new LinkedList<>(List.of(cells[1])), cell -> cell.value *= 5);
          Harness.equal(List.of(2, 10), List.of(cells[0].value, cells[1].value));
        });
  }

  static void testReductions() {
    long composed =
        LongStream.range(0, 99).map(i -> 3L << 32 | i).reduce(1L << 32, StreamTest::compose);
    everywhere(
        4,
        sunda -> {
          Harness.equal(98 * 98, sunda.reduceToInt(99, i -> i * i, 0, Math::max));
          Harness.equal(
              composed, sunda.reduceToLong(99, i -> 3L << 32 | i, 1L << 32, StreamTest::compose));
          Harness.equal(2425.5, sunda.reduceToDouble(99, i -> i * 0.5, 0, Double::sum));
          Harness.equal(7, sunda.reduceToInt(0, i -> i, 7, Math::min));
          StreamTest.Point ends =
              sunda.reduce(
                  99,
                  i -> new StreamTest.Point(i, i),
                  null,
                  (a, b) -> a == null ? b : new StreamTest.Point(a.x(), b.y()));
          Harness.equal(new StreamTest.Point(0, 98), ends);
        });
  }

  static void testLowestExceptionWins() {
    everywhere(
        1,
        sunda -> {
          int[] out = new int[70];
          Runnable loop = () -> sunda.forEach(10, 12, (x, y) -> out[y * 10 + x] = 1);
          Exception e = Harness.thrown(ArrayIndexOutOfBoundsException.class, loop);
          Harness.equal("Index 70 out of bounds for length 70", e.getMessage());
          Harness.equal(70, IntStream.of(out).sum());
        });
  }

  static void testInstalledMethods() {
    everywhere(
        6,
        sunda -> {
          float[] y = {10, 20, 30};
          Saxpy saxpy = sunda.install(Saxpy.class, ApiTest.class, "saxpy", 1);
          saxpy.run(2, new float[] {1, 2, 3}, y, 2);
          saxpy.add(new float[] {1, 1, 1}, y);
          Harness.equal(new float[] {13, 25, 31}, y);

          IntBinaryOperator divide =
              sunda.install(IntBinaryOperator.class, ApiTest.class, "divide", 0);
          Harness.equal(-3, divide.applyAsInt(-7, 2));
          Harness.thrown(ArithmeticException.class, () -> divide.applyAsInt(1, 0));
          Mix mix = sunda.install(Mix.class, ApiTest.class, "mix", 0);
          Harness.equal(
              mix(true, (byte) -1, '\uffff', (short) -2, 1L << 40, 0.5f),
              mix.of(true, (byte) -1, '\uffff', (short) -2, 1L << 40, 0.5f));
          @SuppressWarnings("unchecked")
          UnaryOperator<Object> same = sunda.install(UnaryOperator.class, ApiTest.class, "same", 0);
          Harness.check(same.apply(y) == y && same.equals(same), same);
        });
  }

  static void testAtomicsOldValueIsAllowed() {
    AtomicInteger ticket = new AtomicInteger();
    AtomicIntegerArray seen = new AtomicIntegerArray(200);
    Tally tally =
        Tally.of(
            () -> Sunda.on("cpu").forEach(200, i -> seen.addAndGet(ticket.getAndIncrement(), 1)));
    Harness.check(tally.launches() == 1 && tally.resumedOnHost() == 0, tally);
    for (int i = 0; i < 200; i++) Harness.equal(1, seen.get(i));
  }

  private static final class Ids {
    static final AtomicInteger NEXT = new AtomicInteger();
  }

  /** The first variant stops at the initializer, and so does not know of the atomic. */
  static void testLaunchesOfOneCallDoNotConflict() {
    StreamTest.Cell[] cells = new StreamTest.Cell[200_000];
    for (int i = 0; i < cells.length; i++) cells[i] = new StreamTest.Cell();
    cells[0].value = -1;
    Sunda.on("cpu").forEach(cells, c -> c.value = c.value < 0 ? 0 : Ids.NEXT.getAndIncrement());
    Harness.equal(cells.length - 1, Ids.NEXT.get());
  }

  static void testRefusedLoopRunsOnTheJvm() {
    List<Integer> seen = new ArrayList<>();
    Tally tally =
        Tally.of(
            () ->
                Sunda.on("cpu")
                    .forEach(
                        20,
                        30,
                        (x, y) -> {
                          synchronized (seen) {
                            seen.add(y * 20 + x);
                          }
                        }));
    Harness.contains(tally.refusal(), "ApiTest.java:");
    seen.sort(null);
    Harness.equal(IntStream.range(0, 600).boxed().toList().toArray(), seen.toArray());
  }

  static void testBadInput() {
    Sunda sunda = Sunda.auto();
    int max = Integer.MAX_VALUE;
    rejected("unknown device 'gpu'", () -> Sunda.on("gpu"));
    rejected("-1 items", () -> sunda.forEach(-1, i -> {}));
    rejected("2^63", () -> sunda.forEach(max, max, max, (x, y, z) -> {}));
    rejected("no static method mix", () -> sunda.install(Saxpy.class, ApiTest.class, "mix", 0));
    rejected("2 int parameters", () -> sunda.install(Saxpy.class, ApiTest.class, "saxpy", 2));
    rejected("one abstract method", () -> sunda.install(List.class, ApiTest.class, "mix", 0));
    rejected("not a String[]", () -> sunda.keep(new int[1], new String[1]));
    Harness.thrown(NullPointerException.class, () -> sunda.forEach(0, null));
    // ROCm has no HSAIL finalizer, so even an AMD GPU does not make this device.
    Exception absent = Harness.thrown(OffloadException.class, () -> Sunda.on("hsa"));
    Harness.contains(absent.getMessage(), "not available");
  }

  private static void rejected(String cause, Runnable action) {
    Harness.contains(Harness.thrown(IllegalArgumentException.class, action).getMessage(), cause);
  }
}
