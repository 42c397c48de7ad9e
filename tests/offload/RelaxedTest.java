import java.math.BigDecimal;
import java.util.Arrays;

/** Sunda's own grouping, under {@code sunda.require} with {@code sunda.relaxed} or a named GPU. */
final class RelaxedTest {
  static void testSumIsCompensated() {
    double[] values = new double[20_000];
    BigDecimal exact = BigDecimal.ZERO;
    for (int i = 0; i < values.length; i++) {
      values[i] = i % 100 == 0 ? 1e15 : i % 100 == 50 ? -1e15 : 0.1;
      exact = exact.add(new BigDecimal(values[i]));
    }
    double sum = Arrays.stream(values).parallel().sum();
    Harness.check(Math.abs(sum - exact.doubleValue()) < 1e-9, sum);
  }

  /** Neighbours cancel, so every grouping that keeps the order is exact. */
  static void testNothingIsReordered() {
    Mode.offloaded(
        m -> m.range(100_000).mapToDouble(i -> i % 2 == 0 ? 4 : 0.25).reduce(1, (x, y) -> x * y));
    Mode.offloaded(m -> m.range(100_000).mapToDouble(i -> i % 2 == 0 ? 0x1p1017 : -0x1p1017).sum());
  }
}
