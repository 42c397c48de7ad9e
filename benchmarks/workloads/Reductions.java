import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Streams that end in a value, for {@link Streams}. */
final class Reductions {
  private static final int N = 1 << 22;

  private Reductions() {}

  static Calls dot() {
    double[] x = new Random(2).doubles(N).toArray(), y = new Random(3).doubles(N).toArray();
    return of(() -> IntStream.range(0, N).parallel().mapToDouble(i -> x[i] * y[i]).sum());
  }

  static Calls largest() {
    int[] values = randomInts();
    return of(() -> Arrays.stream(values).parallel().map(Math::abs).max().getAsInt());
  }

  static Calls countIf() {
    int[] values = randomInts();
    return of(() -> Arrays.stream(values).parallel().filter(v -> v % 3 == 0).count());
  }

  static Calls series() {
    return of(() -> LongStream.range(0, N).parallel().map(v -> v * v % 1009).sum());
  }

  static Calls sharedBins() {
    int[] values = randomInts();
    return of(
        () -> {
          AtomicIntegerArray bins = new AtomicIntegerArray(256);
          IntStream.range(0, N / 4).parallel().forEach(i -> bins.incrementAndGet(values[i] & 0xFF));
          return bins.toString();
        });
  }

  /** The program's only call, so Sunda gains nothing unless it joins a call that has started. */
  static Calls oneLongCall() {
    int side = 2048;
    return Calls.returning(
        1,
        () ->
            IntStream.range(0, side * side).parallel()
                .mapToLong(
                    i -> escapeTime(3f * (i % side) / side - 2, 3f * (i / side) / side - 1.5f))
                .sum());
  }

  private static int escapeTime(float re, float im) {
    int steps = 0;
    for (float x = 0, y = 0; steps < 1500 && x * x + y * y <= 4; steps++) {
      float nextX = x * x - y * y + re;
      y = 2 * x * y + im;
      x = nextX;
    }
    return steps;
  }

  private static int[] randomInts() {
    return new Random(1).ints(N).toArray();
  }

  private static Calls of(Supplier<Object> stream) {
    return Calls.returning(Calls.USUAL_COUNT, stream);
  }
}
