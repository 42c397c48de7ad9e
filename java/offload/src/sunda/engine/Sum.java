package sunda.engine;

import java.util.DoubleSummaryStatistics;
import java.util.OptionalDouble;
import sunda.engine.Work.Delivery;

/** The sum of doubles, or the average of any numbers. */
public final class Sum extends Terminal {
  private final boolean isAverage;

  public Sum(Class<?> element, boolean isAverage) {
    super(element, null);
    this.isAverage = isAverage;
  }

  @Override
  Delivery delivery(Target target) {
    if (element != double.class)
      return Delivery.UNORDERED;
    return target.isRelaxed ? Delivery.REGROUPED : Delivery.BUFFERED;
  }

  @Override
  Recipe.Fold fold() {
    return element == double.class ? Recipe.Fold.DOUBLE_SUM : Recipe.Fold.INTEGER_SUM;
  }

  @Override
  Accumulator newAccumulator() {
    return element == double.class ? new OfDoubles() : new OfIntegers();
  }

  private static OptionalDouble average(double sum, long count) {
    return count == 0 ? OptionalDouble.empty() : OptionalDouble.of(sum / count);
  }

  private static final class OfIntegers extends Collecting {
    private long count;
    private long sum;

    @Override
    public void accept(Object unused, long value) {
      count++;
      sum += value;
    }

    @Override
    void absorb(Outcome outcome) {
      count += (int) outcome.word(0);
      sum += outcome.word(1);
    }

    @Override
    void append(Part next) {
      count += ((OfIntegers) next).count;
      sum += ((OfIntegers) next).sum;
    }

    @Override
    public Object result() {
      return average(sum, count);
    }
  }

  /** The JDK's statistics compensate just as its streams do, in whichever version this is. */
  private final class OfDoubles extends Collecting {
    private final DoubleSummaryStatistics statistics = new DoubleSummaryStatistics();
    /** How many more elements there were than it has had, since a kernel gives it only sums. */
    private long uncounted;

    @Override
    public void accept(Object unused, double value) {
      statistics.accept(value);
    }

    @Override
    void absorb(Object values, int from, int to, long item) {
      double[] doubles = (double[]) values;
      for (int i = from; i < to; i++) statistics.accept(doubles[i]);
    }

    @Override
    void absorb(Outcome outcome) {
      double error = Double.longBitsToDouble(outcome.word(2));
      statistics.accept(Double.longBitsToDouble(outcome.word(1)));
      // Once there is an infinity the error is NaN, and means nothing.
      statistics.accept(Double.isFinite(error) ? error : 0);
      uncounted += (int) outcome.word(0) - 2;
    }

    @Override
    void append(Part next) {
      statistics.combine(((OfDoubles) next).statistics);
      uncounted += ((OfDoubles) next).uncounted;
    }

    @Override
    public Object result() {
      if (isAverage)
        return average(statistics.getSum(), statistics.getCount() + uncounted);
      return statistics.getSum();
    }
  }
}
