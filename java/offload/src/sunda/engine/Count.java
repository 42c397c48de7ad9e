package sunda.engine;

import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Counts the elements that pass a pipeline's filters. */
public final class Count extends Terminal {
  public Count(Class<?> element) {
    super(element, null);
  }

  @Override
  Recipe.Fold fold() {
    return Recipe.Fold.COUNT;
  }

  @Override
  Accumulator newAccumulator() {
    return new Counter();
  }

  private static final class Counter extends Accumulator {
    private long count;

    @Override
    void drain(BaseStream<?, ?> stream, long item) {
      if (stream instanceof IntStream ints) {
        count += ints.count();
      } else if (stream instanceof LongStream longs) {
        count += longs.count();
      } else if (stream instanceof DoubleStream doubles) {
        count += doubles.count();
      } else {
        count += ((Stream<?>) stream).count();
      }
    }

    @Override
    void absorb(Outcome outcome) {
      count += (int) outcome.word(0);
    }

    @Override
    void append(Part next) {
      count += ((Counter) next).count;
    }

    @Override
    public Object result() {
      return count;
    }
  }
}
