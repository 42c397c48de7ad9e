package sunda.engine;

import java.util.function.DoubleFunction;
import java.util.function.DoublePredicate;
import java.util.function.DoubleToIntFunction;
import java.util.function.DoubleToLongFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.LongToDoubleFunction;
import java.util.function.LongToIntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A map or a filter, whose function's type is in {@code java.util.function}. */
public record Stage(Class<?> type, Object function) {
  private static final class Widening
      implements IntToLongFunction, IntToDoubleFunction, LongToDoubleFunction {
    @Override
    public long applyAsLong(int value) {
      return value;
    }

    @Override
    public double applyAsDouble(int value) {
      return value;
    }

    @Override
    public double applyAsDouble(long value) {
      return value;
    }
  }

  /** {@code asLongStream} or {@code asDoubleStream}, by the type of function that it stands for. */
  public static Stage widening(Class<?> type) {
    return new Stage(type, new Widening());
  }

  public boolean isFilter() {
    return type.getName().endsWith("Predicate");
  }

  BaseStream<?, ?> appendTo(BaseStream<?, ?> stream) {
    if (stream instanceof IntStream ints)
      return appendTo(ints);
    if (stream instanceof LongStream longs)
      return appendTo(longs);
    if (stream instanceof DoubleStream doubles)
      return appendTo(doubles);
    return appendTo((Stream<?>) stream);
  }

  private BaseStream<?, ?> appendTo(IntStream stream) {
    if (function instanceof Widening) {
      return type == IntToLongFunction.class ? stream.asLongStream() : stream.asDoubleStream();
    }
    if (type == IntPredicate.class)
      return stream.filter((IntPredicate) function);
    if (type == IntUnaryOperator.class)
      return stream.map((IntUnaryOperator) function);
    if (type == IntToLongFunction.class)
      return stream.mapToLong((IntToLongFunction) function);
    if (type == IntFunction.class)
      return stream.mapToObj((IntFunction<?>) function);
    return stream.mapToDouble((IntToDoubleFunction) function);
  }

  private BaseStream<?, ?> appendTo(LongStream stream) {
    if (function instanceof Widening)
      return stream.asDoubleStream();
    if (type == LongPredicate.class)
      return stream.filter((LongPredicate) function);
    if (type == LongUnaryOperator.class)
      return stream.map((LongUnaryOperator) function);
    if (type == LongToIntFunction.class)
      return stream.mapToInt((LongToIntFunction) function);
    if (type == LongFunction.class)
      return stream.mapToObj((LongFunction<?>) function);
    return stream.mapToDouble((LongToDoubleFunction) function);
  }

  private BaseStream<?, ?> appendTo(DoubleStream stream) {
    if (type == DoublePredicate.class)
      return stream.filter((DoublePredicate) function);
    if (type == DoubleUnaryOperator.class)
      return stream.map((DoubleUnaryOperator) function);
    if (type == DoubleToIntFunction.class)
      return stream.mapToInt((DoubleToIntFunction) function);
    if (type == DoubleFunction.class)
      return stream.mapToObj((DoubleFunction<?>) function);
    return stream.mapToLong((DoubleToLongFunction) function);
  }

  @SuppressWarnings("unchecked")
  private <T> BaseStream<?, ?> appendTo(Stream<T> stream) {
    if (type == Predicate.class)
      return stream.filter((Predicate<T>) function);
    if (type == Function.class)
      return stream.map((Function<T, ?>) function);
    if (type == ToIntFunction.class)
      return stream.mapToInt((ToIntFunction<T>) function);
    if (type == ToLongFunction.class)
      return stream.mapToLong((ToLongFunction<T>) function);
    return stream.mapToDouble((ToDoubleFunction<T>) function);
  }
}
