package sunda.engine;

import java.util.List;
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
  private volatile boolean isFound;
  /** What kernels set. It is read after each launch. */
  private final int[] flag = new int[1];

  public AnyMatch(Class<?> element, Object predicate) {
    super(element, predicate);
  }

  boolean isFound() {
    if (flag[0] != 0) isFound = true;
    return isFound;
  }

  /** The JVM would search from several places at once, and a match may lie just after any. */
  @Override
  boolean maySplitAnywhere(Delivery delivery) {
    return false;
  }

  @Override
  void addSteps(long origin, List<Recipe.Step> steps) {
    Class<?> type =
        choose(IntPredicate.class, LongPredicate.class, DoublePredicate.class, Predicate.class);
    steps.add(Steps.calling(type, function));
    steps.add(new Recipe.Step(Steps.named("raise", int[].class), flag));
  }

  @Override
  Recipe.Fold fold() {
    return Recipe.Fold.BUFFER;
  }

  @SuppressWarnings("unchecked")
  private boolean matches(BaseStream<?, ?> stream) {
    if (stream instanceof IntStream ints) return ints.anyMatch((IntPredicate) function);
    if (stream instanceof LongStream longs) return longs.anyMatch((LongPredicate) function);
    if (stream instanceof DoubleStream doubles) return doubles.anyMatch((DoublePredicate) function);
    return ((Stream<?>) stream).anyMatch((Predicate<Object>) function);
  }

  @Override
  Accumulator newAccumulator() {
    return new Accumulator() {
      @Override
      void drain(BaseStream<?, ?> stream, long item) {
        if (matches(stream)) isFound = true;
      }

      @Override
      public Object result() {
        return isFound();
      }
    };
  }
}
