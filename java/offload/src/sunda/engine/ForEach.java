package sunda.engine;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Gives each element to a consumer. */
public final class ForEach extends Terminal {
  public ForEach(Class<?> element, Object action) {
    super(element, action);
  }

  @Override
  void addSteps(long origin, List<Recipe.Step> steps) {
    Class<?> type =
        choose(IntConsumer.class, LongConsumer.class, DoubleConsumer.class, Consumer.class);
    steps.add(Steps.calling(type, function));
  }

  @Override
  Accumulator newAccumulator() {
    return new Accumulator() {
      @Override
      @SuppressWarnings("unchecked")
      void drain(BaseStream<?, ?> stream, long item) {
        if (stream instanceof IntStream ints) {
          ints.forEach((IntConsumer) function);
        } else if (stream instanceof LongStream longs) {
          longs.forEach((LongConsumer) function);
        } else if (stream instanceof DoubleStream doubles) {
          doubles.forEach((DoubleConsumer) function);
        } else {
          ((Stream<?>) stream).forEach((Consumer<Object>) function);
        }
      }
    };
  }
}
