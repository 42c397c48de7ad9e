import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * Parallel streams that Sunda cannot speed up. Prints as {@link Streams} does, but the time is the
 * median of a call's in the steady state. Arguments, if any, name the streams to run.
 */
public final class Overheads {
  private static final long WARM_UP_NANOS = 700_000_000;
  private static final long BATCH_NANOS = 20_000_000;
  private static final int BATCHES = 25;
  private static List<String> wanted;
  private static volatile int scale = 3; // Reading it is refused.

  record Order(String customer, int quantity, long cents) {}

  private Overheads() {}

  private static double nanosPerCall(LongSupplier stream, long duration) {
    long start = System.nanoTime();
    for (long calls = 1; ; calls++) {
      stream.getAsLong();
      long elapsed = System.nanoTime() - start;
      if (elapsed >= duration) return (double) elapsed / calls;
    }
  }

  private static void time(String name, LongSupplier stream) {
    if (!wanted.isEmpty() && !wanted.contains(name)) return;
    nanosPerCall(stream, WARM_UP_NANOS);
    double[] times = new double[BATCHES];
    for (int i = 0; i < BATCHES; i++) times[i] = nanosPerCall(stream, BATCH_NANOS);
    Arrays.sort(times);
    double median = times[BATCHES / 2] / 1e6;
    System.out.printf(Locale.ROOT, "%-14s %.7f %d%n", name, median, stream.getAsLong());
  }

  public static void main(String[] args) {
    wanted = List.of(args);
    int[] data = IntStream.range(0, 100_000).map(i -> i * 0x9E3779B1 >>> 8).toArray();
    List<Order> orders = new ArrayList<>();
    for (int value : data) orders.add(new Order("c" + value % 1000, value % 7, value));

    time("sequential", () -> IntStream.range(0, 16).map(i -> data[i]).sum());
    time("tiny16", () -> IntStream.range(0, 16).parallel().map(i -> data[i]).sum());
    time("tiny200", () -> IntStream.range(0, 200).parallel().map(i -> data[i]).sum());
    time("tiny2000", () -> IntStream.range(0, 2000).parallel().map(i -> data[i]).sum());
    time("refused", () -> IntStream.range(0, 50_000).parallel().map(i -> data[i] * scale).sum());
    time("records", () -> orders.parallelStream().mapToLong(o -> o.quantity() * o.cents()).sum());
    time("strings", () -> orders.parallelStream().filter(o -> o.customer().endsWith("7")).count());
    time(
        "newObjects",
        () -> Arrays.stream(data).parallel().mapToObj(i -> new Order(null, 1, i)).toArray().length);
  }
}
