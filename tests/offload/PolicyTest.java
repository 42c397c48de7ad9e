import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** What {@code auto} chooses. Each case is one that no timing can tip. */
final class PolicyTest {
  private static final int N = 40_000;
  private static volatile int shared = 3;

  private static final class Table {
    static final double[] SCALES = {Double.parseDouble("0.5")};

    static double wave(int i) {
      return Math.sin(i * SCALES[0]);
    }
  }

  private static List<Long> launchesOf(int calls, Runnable call) {
    List<Long> launches = new ArrayList<>();
    while (launches.size() < calls) launches.add(Tally.of(call).launches());
    return launches;
  }

  // Its name makes it the first.
  static void testATinyStreamLoadsNoNativeCode() throws IOException {
    for (int call = 0; call < 10; call++) Mode.untouched(m -> m.range(100).map(i -> i * i).sum());
    Harness.check(!Files.readString(Path.of("/proc/self/maps")).contains("libsunda"), "loaded");
  }

  static void testSettlesByTheFifthCall() {
    float[] out = new float[1 << 13];
    Runnable heavy =
        () ->
            IntStream.range(0, out.length)
                .parallel()
                .forEach(
                    i -> {
                      float x = i;
                      for (int k = 0; k < 2000; k++) x = x * 0.999f + 0.5f;
                      out[i] = x;
                    });
    List<Long> launches = launchesOf(8, heavy);
    Harness.equal(List.of(1L, 0L), launches.subList(0, 2));
    Harness.equal(List.of(1L, 1L, 1L, 1L), launches.subList(4, 8));
  }

  static void testLightCallsAreNeverLaunched() {
    Harness.equal(List.of(0L, 0L, 0L), launchesOf(3, () -> new Mode(true).range(2000).sum()));
  }

  private static List<Long> launchesThroughOneLambda(int items, IntToDoubleFunction f) {
    double[] out = new double[items];
    return launchesOf(3, () -> Arrays.parallelSetAll(out, i -> f.applyAsDouble(i)));
  }

  static void testOneLightCallDoesNotDecideForHeavierOnes() {
    IntToDoubleFunction decay = i -> Math.exp(-i);
    Harness.equal(List.of(0L, 0L, 0L), launchesThroughOneLambda(8000, i -> i));
    Harness.equal(List.of(0L, 0L, 0L), launchesThroughOneLambda(1024, decay));
    Harness.equal(List.of(1L, 1L, 1L), launchesThroughOneLambda(8000, decay));
  }

  static void testMarshallingHeavyStreamSettlesOnTheJvm() {
    List<String> words = new ArrayList<>();
    for (int i = 0; i < N; i++) words.add("w" + i);
    List<Long> launches =
        launchesOf(7, () -> words.parallelStream().mapToInt(String::length).sum());
    Harness.equal(0L, launches.get(0));
    Harness.equal(List.of(0L, 0L, 0L), launches.subList(4, 7));
  }

  static void testCellsOfAMatrixAreLaunchedAtOnce() {
    double[][] cells = new double[200][200];
    Runnable fill =
        () -> IntStream.range(0, N).parallel().forEach(i -> cells[i / 200][i % 200] = i * 0.5);
    Harness.equal(List.of(1L, 0L), launchesOf(2, fill));
    Harness.equal((N - 1) * 0.5, cells[199][199]);
  }

  static void testRefusedStreamsRunOnTheJvm() {
    Tally tally = Mode.compare(m -> m.range(N).map(i -> i * shared).sum());
    Harness.equal(0L, tally.launches());
    Harness.contains(tally.refusal(), "PolicyTest.java:");
    Harness.contains(tally.refusal(), "volatile");

    AtomicInteger ticket = new AtomicInteger();
    int[] tickets = new int[N];
    tally = Tally.of(() -> Arrays.parallelSetAll(tickets, i -> ticket.getAndIncrement()));
    Arrays.sort(tickets);
    Harness.equal(IntStream.range(0, N).toArray(), tickets);
    Harness.contains(tally.refusal(), "PolicyTest.java:");
  }

  /** Most items call a native method. */
  private static int leaving(int i) {
    return i > 3000 && System.nanoTime() == 0 ? 0 : i * 31;
  }

  private static void handedBack(Function<Mode, Object> stream) {
    Tally tally = Mode.compare(stream);
    Harness.check(tally.launches() == 1 && tally.items() > 0 && tally.items() < N * 0.9, tally);
    Harness.equal(0L, Mode.compare(stream).launches());
  }

  static void testUnstartedItemsGoBackToThePool() {
    handedBack(
        m -> {
          int[] runs = new int[N];
          m.range(N).forEach(i -> runs[i] += leaving(i) + 1);
          return runs;
        });
    handedBack(m -> m.range(N).map(PolicyTest::leaving).toArray());
    handedBack(m -> m.range(N).map(PolicyTest::leaving).sum());
    handedBack(m -> m.range(N).map(PolicyTest::leaving).average());
    handedBack(m -> m.range(N).mapToDouble(PolicyTest::leaving).sum());
    handedBack(m -> m.range(N).filter(i -> leaving(i) % 2 == 0).count());
    handedBack(m -> m.range(N).anyMatch(i -> leaving(i) == (N - 1) * 31));
    handedBack(
        m ->
            m.of(LongStream.range(9, N))
                .map(i -> 3L << 32 | leaving((int) i))
                .reduce(StreamTest::compose));
  }

  static void testTranscendentalsFollowAFixedRule() {
    for (int n : new int[] {N, 500}) {
      double[][] results = new double[6][];
      for (int call = 0; call < results.length; call++) {
        double[] out = results[call] = new double[n];
        Tally tally = Tally.of(() -> Arrays.parallelSetAll(out, i -> Math.exp(i * 1e-4)));
        Harness.equal(n == N ? 1L : 0L, tally.launches());
        Harness.equal(results[0], out);
      }
    }
  }

  /** By their cost alone, the JVM would get a turn among the first calls. */
  static void testPowersAndAnglesFollowTheRuleToo() {
    Harness.equal(List.of(1L, 1L, 1L), launchesThroughOneLambda(N, i -> Math.pow(i, 1.5)));
    Harness.equal(List.of(1L, 1L, 1L), launchesThroughOneLambda(N, i -> Math.atan(i)));
  }

  static void testTranscendentalBehindAnInitializer() {
    double[] out = new double[N];
    List<Long> launches = launchesOf(6, () -> Arrays.parallelSetAll(out, i -> Table.wave(i)));
    Harness.equal(List.of(1L, 1L, 1L, 1L, 1L), launches.subList(1, 6));
  }

  static void testTranscendentalStreamGoesBackAtAFixedItem() {
    double[] out = new double[N];
    Runnable call = () -> Arrays.parallelSetAll(out, i -> Math.log(leaving(i) + 1));
    Harness.equal(4096L, Tally.of(call).items());
    Harness.equal(Math.log((N - 1) * 31 + 1), out[N - 1]);
    Harness.equal(0L, Tally.of(call).launches());
  }
}
