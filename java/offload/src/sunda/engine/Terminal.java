package sunda.engine;

import java.util.List;
import java.util.stream.BaseStream;
import sunda.engine.Work.Delivery;

/** The end of a {@link Pipeline}. */
public abstract class Terminal {
  /** A pipeline's {@link Part}. */
  abstract static class Accumulator extends Part {
    Pipeline pipeline;

    /** Takes all of a sequential stream, which starts with the element of {@code item}. */
    abstract void drain(BaseStream<?, ?> stream, long item);

    @Override
    final void runOnJvm(long begin, long end) {
      drain(pipeline.stream(begin, end), begin);
    }

    @Override
    void absorb(Object values, int from, int to, long item) {
      drain(Source.streamOf(values, from, to), item);
    }
  }

  /** The type of the elements that reach it: int, long, double or Object. */
  final Class<?> element;
  /** The one that a kernel may call, or null. */
  final Object function;

  Terminal(Class<?> element, Object function) {
    this.element = element;
    this.function = function;
  }

  /** The one of four that goes with the type of the elements. */
  final Class<?> choose(Class<?> ofInt, Class<?> ofLong, Class<?> ofDouble, Class<?> ofObject) {
    if (element == int.class)
      return ofInt;
    if (element == long.class)
      return ofLong;
    return element == double.class ? ofDouble : ofObject;
  }

  /** As in {@link Work}. */
  Delivery delivery(Target target) throws Refusal {
    return Delivery.UNORDERED;
  }

  /** As in {@link Work}. */
  boolean maySplitAnywhere(Delivery delivery) {
    return delivery != Delivery.BUFFERED;
  }

  /** Adds the last steps of a kernel that has no buffer. {@code origin} is the recipe's. */
  void addSteps(long origin, List<Recipe.Step> steps) {}

  Recipe.Fold fold() {
    return Recipe.Fold.NONE;
  }

  abstract Accumulator newAccumulator();
}
