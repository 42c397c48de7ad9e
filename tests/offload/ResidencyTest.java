import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import sunda.Residency;
import sunda.Sunda;

/** Arrays that stay on {@code cuda-sim}, with the agent. */
@SuppressWarnings("try")
final class ResidencyTest {
  private static final int N = 2048;
  private static final long BYTES = 4L * N;
  private static final Sunda GPU = Sunda.on("cuda-sim");

  private static void addOne(int[] array) {
    GPU.forEach(array.length, i -> array[i]++);
  }

  private static void allAre(int value, int[] array) {
    Harness.equal(IntStream.range(0, array.length).map(i -> value).toArray(), array);
  }

  private static void movedOnce(long arrays, Tally tally) {
    Harness.equal(arrays, tally.bytesToDevice() / BYTES);
    Harness.equal(arrays, tally.bytesFromDevice() / BYTES);
  }

  static void testNoCopyIsReusedOutsideAScope() {
    int[] array = new int[N];
    addOne(array);
    array[5] = 10;
    movedOnce(1, Tally.of(() -> addOne(array)));
    Harness.equal(11, array[5]);
  }

  static void testArraysMoveOnce() {
    int[] array = new int[N];
    movedOnce(1, Tally.of(() -> {
      try (Residency resident = GPU.keep(array, new double[0])) {
        for (int step = 0; step < 4; step++) addOne(array);
        IntStream.range(0, N).parallel().forEach(i -> array[i] *= 2);
      }
    }));
    allAre(8, array);
  }

  static void testSync() {
    int[] array = new int[N];
    try (Residency resident = GPU.keep(array)) {
      addOne(array);
      Harness.equal(N, GPU.reduceToInt(N, i -> array[i], 0, Integer::sum));
      allAre(0, array);
      resident.sync();
      allAre(1, array);
      array[0] = 7;
      addOne(array);
    }
    Harness.equal(8, array[0]);
  }

  static void testOthersWritesSurvive() {
    int[] array = new int[N];
    try (Residency resident = GPU.keep(array)) {
      GPU.forEach(N / 2, i -> array[i] = 1);
      array[N - 1] = 9;
    }
    Harness.equal(N / 2 + 9, IntStream.of(array).sum());
  }

  static void testHostSeesTheArrayWheneverItRunsItems() {
    int[] array = new int[N];
    int[][] small = {new int[2]};
    StringBuffer log = new StringBuffer();
    try (Residency resident = GPU.keep(array, small[0])) {
      addOne(array);
      GPU.forEach(N, i -> {
        if (i == 9)
          log.append(array[i]);
        array[i]++;
      });
      GPU.forEach(N, i -> array[i] += System.nanoTime() == 0 ? 0 : 1);
      addOne(array);
      Sunda.on("cpu").forEach(N, i -> array[i]++);
      addOne(array);
      Harness.equal(6, IntStream.of(array).parallel().sorted().min().getAsInt());
      addOne(small[0]);
      GPU.forEach(2, i -> small[i / 2][i]++);
    }
    Harness.equal("1", log.toString());
    allAre(6, array);
    allAre(2, small[0]);
  }

  /** The item has had an effect that it must not repeat, so the interpreter finishes it. */
  static void testInterpreterUsesTheDevicesCopy() {
    int[] array = new int[16 * N];
    int[] divisors = IntStream.range(0, array.length).map(i -> i == 9 ? 0 : 1).toArray();
    IntConsumer body = i -> {
      array[i]++;
      try {
        array[i] += 1 / divisors[i];
      } catch (ArithmeticException e) {
        array[i]++;
      }
    };
    try (Residency resident = GPU.keep(array)) {
      addOne(array);
      Tally tally = Tally.of(() -> GPU.forEach(array.length, body));
      Harness.equal(1L, tally.resumedOnHost());
      Harness.equal(4L * 4096, tally.bytesFromDevice()); // One page.
      addOne(array);
    }
    allAre(4, array);
  }

  static void testNestedScopes() {
    int[] first = new int[N];
    int[] second = new int[N];
    Residency outer = GPU.keep(first);
    addOne(first);
    try (Residency inner = GPU.keep(second)) {
      addOne(first);
      addOne(second);
      Harness.thrown(IllegalStateException.class, outer::close);
    }
    addOne(first);
    outer.close();
    outer.close();
    allAre(3, first);
    allAre(1, second);
  }

  static void testDeviceThatCopiesNothing() {
    int[] array = new int[N];
    try (Residency resident = Sunda.on("cpu").keep(array)) {
      Sunda.on("cpu").forEach(N, i -> array[i]++);
    }
    allAre(1, array);
  }
}
