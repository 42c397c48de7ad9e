import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * As {@link Streams}, for {@link EverydayKernels} and for reductions. The arguments name the rows.
 */
public final class EverydayStreams {
  private static final int RUNS = 12;

  private EverydayStreams() {}

  private static Map<String, Supplier<Object>> reductions() {
    int n = 1 << 22;
    int[] ints = new Random(1).ints(n).toArray();
    double[] x = new Random(2).doubles(n).toArray(), y = new Random(3).doubles(n).toArray();
    Map<String, Supplier<Object>> streams = new HashMap<>();
    // A float, since a sum of doubles depends on its order.
    streams.put(
        "dot", () -> (float) IntStream.range(0, n).parallel().mapToDouble(i -> x[i] * y[i]).sum());
    streams.put("largest", () -> Arrays.stream(ints).parallel().map(Math::abs).max().getAsInt());
    streams.put("countIf", () -> Arrays.stream(ints).parallel().filter(v -> v % 3 == 0).count());
    streams.put("series", () -> LongStream.range(0, n).parallel().map(v -> v * v % 1009).sum());
    streams.put(
        "sharedBins",
        () -> {
          AtomicIntegerArray bins = new AtomicIntegerArray(256);
          IntStream.range(0, n / 4).parallel().forEach(i -> bins.incrementAndGet(ints[i] & 0xFF));
          return bins.toString().hashCode();
        });
    return streams;
  }

  private static void time(String name, Runnable run, Supplier<Object> checksum) {
    long best = Long.MAX_VALUE;
    for (int i = 0; i < RUNS; i++) {
      long start = System.nanoTime();
      run.run();
      best = Math.min(best, System.nanoTime() - start);
    }
    System.out.printf(Locale.ROOT, "%s %.3f %s%n", name, best / 1e6, checksum.get());
  }

  public static void main(String[] names) throws ReflectiveOperationException {
    Map<String, Supplier<Object>> reductions = reductions();
    for (String name : names) {
      Supplier<Object> reduction = reductions.get(name);
      if (reduction != null) {
        time(name, reduction::get, reduction);
        continue;
      }
      Workload workload =
          (Workload) EverydayWorkloads.class.getDeclaredMethod(name, boolean.class).invoke(null, false);
      time(name, () -> Workload.runStream(workload), workload::checksum);
    }
  }
}
