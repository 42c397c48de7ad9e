package sunda.engine;

import java.util.List;
import java.util.stream.BaseStream;
import sunda.engine.Work.Delivery;

/** Stores each element of a pipeline that has no filter. */
public final class ToArray extends Terminal {
  private final Object array;

  /** {@code array} has an element for each item. */
  public ToArray(Class<?> element, Object array) {
    super(element, null);
    this.array = array;
  }

  /** A launch would copy all of an array of references. */
  @Override
  Delivery delivery(Target target) {
    return element.isPrimitive() ? Delivery.UNORDERED : Delivery.BUFFERED;
  }

  @Override
  void addSteps(long origin, List<Recipe.Step> steps) {
    steps.add(new Recipe.Step(Steps.named("store", array.getClass()), array, (int) origin));
  }

  @Override
  Accumulator newAccumulator() {
    return new Filler(array);
  }

  private static final class Filler extends Collecting {
    private final Object array;
    private int next;

    Filler(Object array) {
      this.array = array;
    }

    @Override
    void drain(BaseStream<?, ?> stream, long item) {
      next = (int) item;
      super.drain(stream, item);
    }

    @Override
    public void accept(Object unused, int value) {
      ((int[]) array)[next++] = value;
    }

    @Override
    public void accept(Object unused, long value) {
      ((long[]) array)[next++] = value;
    }

    @Override
    public void accept(Object unused, double value) {
      ((double[]) array)[next++] = value;
    }

    @Override
    public void accept(Object unused, Object value) {
      ((Object[]) array)[next++] = value;
    }

    @Override
    public Object result() {
      return array;
    }
  }
}
