import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * Parallel streams that Sunda cannot speed up, for {@link Turns}. For each name that it reads it
 * calls that stream for a moment, and prints a call's nanoseconds and its result.
 */
public final class Overheads {
  private static final long TURN_NANOS = 10_000_000;
  private static volatile int scale = 3; // Reading it is refused.

  record Order(String customer, int quantity, long cents) {}

  private Overheads() {}

  private static Map<String, LongSupplier> streams() {
    int[] data = IntStream.range(0, 100_000).map(i -> i * 0x9E3779B1 >>> 8).toArray();
    List<Order> orders = new ArrayList<>();
    for (int value : data) orders.add(new Order("c" + value % 1000, value % 7, value));
    return Map.of(
        "sequential", () -> IntStream.range(0, 16).map(i -> data[i]).sum(),
        "tiny16", () -> IntStream.range(0, 16).parallel().map(i -> data[i]).sum(),
        "tiny200", () -> IntStream.range(0, 200).parallel().map(i -> data[i]).sum(),
        "tiny2000", () -> IntStream.range(0, 2000).parallel().map(i -> data[i]).sum(),
        "refused", () -> IntStream.range(0, 50_000).parallel().map(i -> data[i] * scale).sum(),
        "records", () -> orders.parallelStream().mapToLong(o -> o.quantity() * o.cents()).sum(),
        "strings", () -> orders.parallelStream().filter(o -> o.customer().endsWith("7")).count(),
        "newObjects",
            () -> Arrays.stream(data).parallel().mapToObj(i -> new Order("", 1, i)).toArray().length);
  }

  private static String takeTurn(LongSupplier stream) {
    long start = System.nanoTime();
    for (long calls = 1; ; calls++) {
      long result = stream.getAsLong();
      long elapsed = System.nanoTime() - start;
      if (elapsed >= TURN_NANOS) return (double) elapsed / calls + " " + result;
    }
  }

  public static void main(String[] args) throws IOException {
    Map<String, LongSupplier> streams = streams();
    BufferedReader names = new BufferedReader(new InputStreamReader(System.in));
    for (String name; (name = names.readLine()) != null; ) {
      System.out.println(takeTurn(streams.get(name)));
    }
  }
}
