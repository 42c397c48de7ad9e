import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Streams that look worth offloading and are not, or that stop being so, for {@link Streams}. They
 * measure what a wrong choice costs.
 */
final class HardStreams {
  private static final PrintStream LOG = new PrintStream(OutputStream.nullOutputStream());

  private HardStreams() {}

  /** The items read a few entries of a large map, all of which a launch would gather. */
  static Calls logLookup() {
    int words = 1_000_000, documents = 4096, length = 8;
    Map<Integer, Double> frequencies = new HashMap<>();
    for (int word = 0; word < words; word++) frequencies.put(word, 1.0 / (word + 2));
    int[] text = new Random(1).ints(documents * length, 0, words).toArray();
    double[] scores = new double[documents];
    Runnable score =
        () ->
            indices(documents).forEach(d -> {
              double sum = 0;
              for (int k = 0; k < length; k++) {
                sum += Math.log(frequencies.get(text[d * length + k]));
              }
              scores[d] = sum;
            });
    return new Calls(Calls.USUAL_COUNT, score, () -> Arrays.hashCode(scores));
  }

  /** A sum in which an item logs now and then. */
  static Calls rareExp() {
    return Calls.returning(
        Calls.USUAL_COUNT,
        () ->
            indices(1_000_000).mapToDouble(i -> {
              if (i % 5000 == 4999) LOG.println("still going");
              double exponent = 0;
              for (int k = 0; k < 50; k++) exponent += (i ^ k) * 1e-9;
              return Math.exp(exponent);
            }).sum());
  }

  /** Copying a row costs more than the work on it. */
  static Calls rowsExp() {
    double[][] rows = new double[500_000][8];
    for (int i = 0; i < rows.length; i++) Arrays.fill(rows[i], i * 1e-6);
    return Calls.returning(
        Calls.USUAL_COUNT,
        () ->
            indices(rows.length).mapToDouble(i -> {
              double sum = 0;
              for (double value : rows[i]) sum += Math.exp(value);
              return sum;
            }).sum());
  }

  /** Half way through, the map that the items read grows ten thousandfold. */
  static Calls growing() {
    Map<Integer, double[]> rates = new TreeMap<>();
    int[] size = {0};
    double[] balances = new double[4096];
    Runnable accrue =
        () ->
            indices(balances.length).forEach(i -> {
              double balance = rates.get(i * 7919 % size[0])[0];
              for (int month = 0; month < 600; month++) balance = balance * 0.999 + month;
              balances[i] = balance;
            });
    return new Calls(Calls.USUAL_COUNT, accrue, () -> Arrays.hashCode(balances))
        .preparedBy(call -> {
          size[0] = call < Calls.USUAL_COUNT / 2 ? 100 : 1_000_000;
          for (int key = rates.size(); key < size[0]; key++) rates.put(key, new double[] {key});
        });
  }

  /** Half way through, the data gets a few values that are logged. */
  static Calls dirty() {
    int[] readings = new int[1_000_000];
    Calls calls =
        Calls.returning(
            6,
            () ->
                indices(readings.length).mapToLong(i -> {
                  if (readings[i] < 0) LOG.println("a bad reading");
                  return scramble(Math.max(readings[i], 0), 200);
                }).sum());
    return calls.preparedBy(call -> {
      if (call == 3) new Random(1).ints(50, 0, readings.length).forEach(i -> readings[i] = -1);
    });
  }

  /** An item allocates megabytes, of which little is live at a time. */
  static Calls garbage() {
    double[] results = new double[1024];
    int length = results.length / 10;
    Runnable iterate =
        () ->
            indices(results.length).forEach(i -> {
              double[] state = new double[length];
              state[0] = i;
              for (int step = 0; step < 4000; step++) state = relaxed(state);
              results[i] = state[0] + state[7];
            });
    return new Calls(2, iterate, () -> Arrays.hashCode(results));
  }

  /** Items are long, and one in four matches. */
  static Calls earlyMatch() {
    return Calls.returning(
        Calls.USUAL_COUNT, () -> indices(100_000).anyMatch(i -> (residue(i) & 3) == 0));
  }

  /** One item in a hundred waits, in a pool that is wide enough for the waits to overlap. */
  static Calls blocking() {
    ForkJoinPool pool = new ForkJoinPool(32);
    int[] results = new int[10_000];
    Runnable fetch =
        () ->
            indices(results.length).forEach(i -> {
              if (i % 100 == 7) LockSupport.parkNanos(50_000_000);
              results[i] = scramble(i, 50);
            });
    return new Calls(3, () -> pool.submit(fetch).join(), () -> Arrays.hashCode(results));
  }

  private static IntStream indices(int count) {
    return IntStream.range(0, count).parallel();
  }

  private static int scramble(int value, int rounds) {
    for (int k = 0; k < rounds; k++) value = value * 31 + (value >>> 7);
    return value;
  }

  private static long residue(long value) {
    for (int k = 0; k < 200_000; k++) value = (value * 48_271 + 1) % 1_000_000_007;
    return value;
  }

  private static double[] relaxed(double[] state) {
    double[] next = new double[state.length];
    for (int k = 0; k < next.length; k++) next[k] = state[k] * 0.999 + k;
    return next;
  }
}
