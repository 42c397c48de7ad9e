import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Spliterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;

/** Where kernels and the JVM share a call: under {@code sunda.require} or {@code sunda.shuffle}. */
final class SharingTest {
  private static final int N = 20_011;
  private static final double[] DOUBLES =
      new Random(1).doubles(N).map(x -> Math.scalb(x - 0.5, (int) (x * 1e6) % 60)).toArray();

  /** The JDK runs a stream that has a {@code peek}, and divides it as it would without. */
  private static void asTheJdk(Function<Boolean, Object> stream) {
    Object expected = Harness.outcome(() -> stream.apply(true));
    PolicyTest.eventually(
        () -> Harness.equal(expected, Harness.outcome(() -> stream.apply(false))),
        tally -> tally.items() > 0);
  }

  private static IntStream range(int count, boolean onJdk) {
    IntStream range = IntStream.range(0, count).parallel();
    return onJdk ? range.peek(i -> {}) : range;
  }

  private static DoubleStream doubles(boolean onJdk) {
    DoubleStream elements = Arrays.stream(DOUBLES, 3, N).parallel();
    return onJdk ? elements.peek(x -> {}) : elements;
  }

  static void testFloatsAreGroupedAsTheJdkGroupsThem() {
    asTheJdk(jdk -> doubles(jdk).sum());
    asTheJdk(jdk -> doubles(jdk).filter(x -> x > -7).average());
    asTheJdk(jdk -> doubles(jdk).reduce(0, Double::sum));
    asTheJdk(jdk -> doubles(jdk).filter(x -> x < 1e9).reduce((x, y) -> x * 0.5 - y));
    asTheJdk(jdk -> doubles(jdk).boxed().reduce(0.0, Double::sum));
    // The JDK splits so long a range unevenly.
    asTheJdk(jdk -> range(17_000_001, jdk).mapToDouble(i -> 1.0 / (i + 1)).reduce(0, Double::sum));
  }

  static void testGroupingFollowsThePool() {
    for (int workers : new int[] {1, 3, 13}) {
      ForkJoinPool pool = new ForkJoinPool(workers);
      // Unlike joining the task, this never runs it on the caller's thread.
      asTheJdk(
          jdk ->
              CompletableFuture.supplyAsync(
                      () -> doubles(jdk).reduce(1, (x, y) -> x / 2 + y), pool)
                  .join());
      pool.shutdown();
    }
  }

  static void testEachLeafStartsWithTheIdentity() {
    asTheJdk(jdk -> range(N, jdk).reduce(10, Integer::sum));
    asTheJdk(jdk -> range(N, jdk).asLongStream().reduce(5, (x, y) -> x - y));
  }

  /** Some items call a native method. */
  private static int leaving(int i, int period) {
    return i % period == 7 && System.nanoTime() == 0 ? 0 : i * 31;
  }

  private static void handedBack(Function<Mode, Object> stream) {
    Object expected = stream.apply(new Mode(false));
    PolicyTest.eventually(
        () -> Harness.equal(expected, stream.apply(new Mode(true))),
        tally -> tally.resumedOnHost() > 0);
  }

  static void testItemsThatLeaveRunOnceOnTheJvm() {
    for (int period : new int[] {9, 1009}) {
      handedBack(
          m -> {
            int[] runs = new int[N];
            m.range(N).forEach(i -> runs[i] += leaving(i, period) + 1);
            return runs;
          });
      handedBack(m -> m.range(N).map(i -> leaving(i, period)).toArray());
      handedBack(m -> m.range(N).mapToObj(i -> (long) leaving(i, period)).toArray());
      handedBack(m -> m.range(N).map(i -> leaving(i, period)).sum());
      handedBack(m -> m.range(N).map(i -> leaving(i, period)).average());
      handedBack(m -> m.range(N).mapToDouble(i -> leaving(i, period)).sum());
      handedBack(m -> m.range(N).filter(i -> leaving(i, period) % 2 == 0).count());
      handedBack(m -> m.range(N).anyMatch(i -> leaving(i, period) == -1));
      handedBack(
          m ->
              m.of(LongStream.range(9, N))
                  .filter(i -> i % 3 != 0)
                  .map(i -> 3L << 32 | leaving((int) i, period))
                  .reduce(StreamTest::compose));
    }
  }

  private static Object callerOfRareItem(int i) {
    if (i != 777) return null;
    return StackWalker.getInstance().walk(s -> s.findFirst()).get().getMethodName();
  }

  static void testItemThatLeavesHasRealFrames() {
    int[] out = new int[N];
    String[] seen = new String[2];
    for (int call = 0; call < 5; call++) {
      Arrays.fill(seen, null);
      IntStream.range(0, N)
          .parallel()
          .forEach(
              i -> {
                out[i] = i;
                if (callerOfRareItem(i) instanceof String name) seen[0] = name;
              });
      IntStream.range(0, N)
          .parallel()
          .forEach(
              i -> {
                out[i] += i;
                if (callerOfRareItem(i) instanceof String name) seen[1] = name;
              });
      Harness.equal(new String[] {"callerOfRareItem", "callerOfRareItem"}, seen);
      Harness.equal(IntStream.range(0, N).map(i -> 2 * i).toArray(), out);
    }
  }

  private static int quotientOrZero(int i) {
    try {
      return 1000 / (i % 3);
    } catch (ArithmeticException e) {
      return 0;
    }
  }

  static void testProfileLearnsFromItemsThatAreHandedBack() {
    int[] out = new int[N];
    PolicyTest.eventually(
        () -> Arrays.parallelSetAll(out, i -> quotientOrZero(i)),
        tally -> tally.items() > N / 2 && tally.resumedOnHost() == 0);
    Harness.equal(IntStream.range(0, N).map(SharingTest::quotientOrZero).toArray(), out);
  }

  static void testLowestExceptionArrivesAfterAllLowerItems() {
    for (int call = 0; call < 10; call++) {
      int[] runs = new int[N];
      Runnable stream =
          () ->
              IntStream.range(0, N)
                  .parallel()
                  .forEach(i -> runs[i % 5000 == 4999 ? -i : i]++);
      Exception e = Harness.thrown(ArrayIndexOutOfBoundsException.class, stream);
      Harness.contains(e.getMessage(), "Index -4999 ");
      Harness.equal(4999, Arrays.stream(runs, 0, 4999).filter(n -> n == 1).sum());
    }
  }

  static void testFirstOfAMatchAndAnExceptionCounts() {
    for (int call = 0; call < 10; call++) {
      Mode.compare(m -> m.range(N).anyMatch(i -> 1 / (i - 900) == 1));
      Mode.compare(m -> m.range(N).anyMatch(i -> 1 / (i - 900) == -1));
    }
  }

  private static void requireSmall(int value) {
    if (value > 8) throw new IllegalStateException("a partial sum");
  }

  static void testOperatorThatChecksGetsOnlyWhatTheJdkWouldGiveIt() {
    IntBinaryOperator add =
        (sum, next) -> {
          requireSmall(next);
          return sum + next;
        };
    asTheJdk(jdk -> range(N, jdk).map(i -> i < 99 ? 8 : 0).reduce(0, add));
  }

  static void testItemMayWaitForALaterOne() {
    int[] out = new int[N];
    for (int call = 0; call < 20; call++) {
      CountDownLatch last = new CountDownLatch(1);
      IntStream.range(0, N)
          .parallel()
          .forEach(
              i -> {
                if (i == N - 1) last.countDown();
                if (i == 0) await(last);
                out[i] = i;
              });
    }
  }

  private static void await(CountDownLatch latch) {
    try {
      Harness.check(latch.await(20, TimeUnit.SECONDS), "the last item has not run");
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  static final class Search {
    boolean isOver;
  }

  static void testItemIsNotRepeatedOnceAFlagMayHaveChanged() {
    for (int call = 0; call < 20; call++) {
      Search search = new Search();
      long[] begun = new long[N];
      long[] ended = new long[N];
      IntStream.range(0, N)
          .parallel()
          .forEach(
              i -> {
                if (search.isOver) return;
                begun[i] = 1;
                if (i != 70 && i != 75) return;
                ended[i] = System.nanoTime() != 0 ? 1 : 2;
                search.isOver = true;
              });
      Harness.equal(List.of(begun[70], begun[75]), List.of(ended[70], ended[75]));
    }
  }

  static void testCallersSpliteratorIsConsumed() {
    Spliterator.OfInt closed =
        IntStream.rangeClosed(Integer.MAX_VALUE - N, Integer.MAX_VALUE).spliterator();
    Spliterator<Integer> list =
        new ArrayList<>(IntStream.range(0, N).boxed().toList()).spliterator();
    Spliterator.OfInt array = Arrays.spliterator(new int[N]);
    Harness.equal(Integer.MAX_VALUE, StreamSupport.intStream(closed, true).max().getAsInt());
    Harness.equal(N / 2L + 1, StreamSupport.stream(list, true).filter(i -> i % 2 == 0).count());
    Harness.equal(0, StreamSupport.intStream(array, true).sum());
    for (Spliterator<?> each : List.of(closed, list, array)) {
      Harness.check(!each.tryAdvance(element -> {}), each);
    }
  }

  static void testGeneratorIsCalledOnce() {
    for (int extra : new int[] {0, 5, -5}) {
      int[] calls = {0};
      UnaryOperator<Object> toArray =
          jdk ->
              Harness.outcome(
                  () ->
                      range(N, (Boolean) jdk)
                          .mapToObj(i -> "")
                          .toArray(n -> new String[n + extra + 0 * calls[0]++]));
      Harness.equal(toArray.apply(true), toArray.apply(false));
      Harness.equal(2, calls[0]);
    }
  }

  /** More kinds of stream than there is room for code. */
  static void testEvictedKernelIsCompiledAgain() {
    Function<Mode, Object> first = m -> m.range(N).map(i -> i ^ 5).sum();
    Mode.compare(first);
    for (int shape = 0; shape < 600; shape++) {
      IntPredicate query = i -> i > 3;
      for (int bit = 0; bit < 10; bit++) {
        query = (shape >> bit & 1) == 0 ? query.and(i -> i != 9) : query.or(i -> i == 2);
      }
      IntPredicate whole = query;
      Mode.compare(m -> m.range(20).anyMatch(whole));
    }
    PolicyTest.eventually(() -> Mode.compare(first), tally -> tally.items() > 0);
  }
}
