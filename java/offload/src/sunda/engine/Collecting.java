package sunda.engine;

import java.util.function.BiConsumer;
import java.util.function.ObjDoubleConsumer;
import java.util.function.ObjIntConsumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * An accumulator that takes elements one by one. It has them collected, where {@code forEach} would
 * call it from a place that every consumer of the program shares, and that is seldom inlined.
 */
abstract class Collecting extends Terminal.Accumulator
    implements Supplier<Object>, ObjIntConsumer<Object>, ObjLongConsumer<Object>,
               ObjDoubleConsumer<Object>, BiConsumer<Object, Object> {
  @Override
  void drain(BaseStream<?, ?> stream, long item) {
    // A sequential stream never calls the combiner.
    if (stream instanceof IntStream ints) {
      ints.collect(this, this, this);
    } else if (stream instanceof LongStream longs) {
      longs.collect(this, this, this);
    } else if (stream instanceof DoubleStream doubles) {
      doubles.collect(this, this, this);
    } else {
      ((Stream<?>) stream).collect(this, this, this);
    }
  }

  @Override
  public final Object get() {
    return this;
  }

  @Override
  public void accept(Object unused, int value) {
    accept(unused, (long) value);
  }

  @Override
  public void accept(Object unused, long value) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void accept(Object unused, double value) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void accept(Object unused, Object value) {
    throw new UnsupportedOperationException();
  }
}
