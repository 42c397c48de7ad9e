package sunda.engine;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoublePredicate;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import sunda.engine.Work.Delivery;

/** Finds whether some element passes a predicate. */
public final class AnyMatch extends Terminal {
  /** At or before the lowest match that has been met, and after any item that has thrown before. */
  private final AtomicLong matchedItem = new AtomicLong(Long.MAX_VALUE);

  public AnyMatch(Class<?> element, Object predicate) {
    super(element, predicate);
  }

  long matchedItem() {
    return matchedItem.get();
  }

  /** Of a match and an exception in one leaf, the first must count. */
  @Override
  Delivery delivery(Target target) {
    return Delivery.BUFFERED;
  }

  /** The predicate is one more filter. */
  @Override
  void addSteps(long origin, List<Recipe.Step> steps) {
    Class<?> type =
        choose(IntPredicate.class, LongPredicate.class, DoublePredicate.class, Predicate.class);
    steps.add(Steps.calling(type, function));
  }

  @SuppressWarnings("unchecked")
  private boolean matches(BaseStream<?, ?> stream) {
    if (stream instanceof IntStream ints)
      return ints.anyMatch((IntPredicate) function);
    if (stream instanceof LongStream longs)
      return longs.anyMatch((LongPredicate) function);
    if (stream instanceof DoubleStream doubles)
      return doubles.anyMatch((DoublePredicate) function);
    return ((Stream<?>) stream).anyMatch((Predicate<Object>) function);
  }

  private void noteMatch(long item) {
    for (long known; item < (known = matchedItem());) matchedItem.compareAndSet(known, item);
  }

  @Override
  Accumulator newAccumulator() {
    return new Accumulator() {
      @Override
      void drain(BaseStream<?, ?> stream, long item) {
        if (matches(stream))
          noteMatch(item);
      }

      @Override
      void absorb(Object values, int from, int to, long item) {
        if (from < to)
          noteMatch(item);
      }

      @Override
      public Object result() {
        return matchedItem() != Long.MAX_VALUE;
      }
    };
  }
}
