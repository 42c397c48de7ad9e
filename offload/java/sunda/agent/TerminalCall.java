package sunda.agent;

import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.LongSummaryStatistics;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleConsumer;
import java.util.function.DoublePredicate;
import java.util.function.IntBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.LongBinaryOperator;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import sunda.engine.Terminal;

/** A call of a terminal operation, as {@link StreamPatcher} packs it: name, stream, arguments. */
record TerminalCall(Object[] packed) {
  private static final int FIRST_ARGUMENT = 2;

  String name() {
    return (String) packed[0];
  }

  Object stream() {
    return packed[1];
  }

  int argumentCount() {
    return packed.length - FIRST_ARGUMENT;
  }

  /** The last argument. */
  Object function() {
    return packed[packed.length - 1];
  }

  /** Of a {@code reduce} that has two arguments. */
  Object identity() {
    return packed[FIRST_ARGUMENT];
  }

  /** The one of four that goes with the type of the stream's elements. */
  Class<?> choose(Class<?> ofInt, Class<?> ofLong, Class<?> ofDouble, Class<?> ofObject) {
    if (stream() instanceof IntStream) return ofInt;
    if (stream() instanceof LongStream) return ofLong;
    return stream() instanceof DoubleStream ? ofDouble : ofObject;
  }

  Class<?> element() {
    return choose(int.class, long.class, double.class, Object.class);
  }

  /** Makes the call again. The result of {@code forEach} is null. */
  Object repeat() {
    if (stream() instanceof IntStream ints) return repeat(ints);
    if (stream() instanceof LongStream longs) return repeat(longs);
    if (stream() instanceof DoubleStream doubles) return repeat(doubles);
    return repeat((Stream<?>) stream());
  }

  /** Runs the stream, since its {@code average} would not tell the count. */
  void addTo(Terminal.Sum sum) {
    if (stream() instanceof IntStream ints) {
      IntSummaryStatistics rest = ints.summaryStatistics();
      sum.addIntegers(rest.getCount(), rest.getSum());
    } else if (stream() instanceof LongStream longs) {
      LongSummaryStatistics rest = longs.summaryStatistics();
      sum.addIntegers(rest.getCount(), rest.getSum());
    } else {
      DoubleSummaryStatistics rest = ((DoubleStream) stream()).summaryStatistics();
      sum.addDoubles(rest.getCount(), rest.getSum(), 0);
    }
  }

  private Object repeat(IntStream stream) {
    switch (name()) {
      case "forEach": stream.forEach((IntConsumer) function()); return null;
      case "anyMatch": return stream.anyMatch((IntPredicate) function());
      case "count": return stream.count();
      case "average": return stream.average();
      case "toArray": return stream.toArray();
      default:
        IntBinaryOperator op = (IntBinaryOperator) function();
        return argumentCount() == 1 ? stream.reduce(op) : stream.reduce((int) identity(), op);
    }
  }

  private Object repeat(LongStream stream) {
    switch (name()) {
      case "forEach": stream.forEach((LongConsumer) function()); return null;
      case "anyMatch": return stream.anyMatch((LongPredicate) function());
      case "count": return stream.count();
      case "average": return stream.average();
      case "toArray": return stream.toArray();
      default:
        LongBinaryOperator op = (LongBinaryOperator) function();
        return argumentCount() == 1 ? stream.reduce(op) : stream.reduce((long) identity(), op);
    }
  }

  private Object repeat(DoubleStream stream) {
    switch (name()) {
      case "forEach": stream.forEach((DoubleConsumer) function()); return null;
      case "anyMatch": return stream.anyMatch((DoublePredicate) function());
      case "count": return stream.count();
      case "average": return stream.average();
      case "sum": return stream.sum();
      case "toArray": return stream.toArray();
      default:
        DoubleBinaryOperator op = (DoubleBinaryOperator) function();
        return argumentCount() == 1 ? stream.reduce(op) : stream.reduce((double) identity(), op);
    }
  }

  @SuppressWarnings("unchecked")
  private <T> Object repeat(Stream<T> stream) {
    switch (name()) {
      case "forEach": stream.forEach((Consumer<T>) function()); return null;
      case "anyMatch": return stream.anyMatch((Predicate<T>) function());
      case "count": return stream.count();
      case "toArray": return stream.toArray((IntFunction<Object[]>) function());
      default:
        BinaryOperator<T> op = (BinaryOperator<T>) function();
        return argumentCount() == 1 ? stream.reduce(op) : stream.reduce((T) identity(), op);
    }
  }
}
