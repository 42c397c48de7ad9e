package sunda.engine;

import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongBinaryOperator;
import sunda.engine.Pipeline.Stage;
import sunda.engine.PoolRun.Chunk;

/** The explicit API's one-dimensional work: a pipeline of one stage, and a loop for the JVM. */
public final class Loops {
  private Loops() {}

  public static Work overRange(int count, IntConsumer body) {
    return forEach(
        range(count),
        new Stage(IntConsumer.class, body),
        (begin, end) -> {
          for (int i = (int) begin; i < (int) end; i++) body.accept(i);
          return null;
        });
  }

  public static <T> Work overArray(T[] array, Consumer<? super T> body) {
    return forEach(
        Source.ofArray(array, 0, array.length),
        new Stage(Consumer.class, body),
        (begin, end) -> {
          for (int i = (int) begin; i < (int) end; i++) body.accept(array[i]);
          return null;
        });
  }

  public static int reduceToInt(
      Target target, int count, IntUnaryOperator map, int identity, IntBinaryOperator op) {
    Chunk<Integer> loop =
        (begin, end) -> {
          int value = map.applyAsInt((int) begin);
          for (int i = (int) begin + 1; i < (int) end; i++) {
            value = op.applyAsInt(value, map.applyAsInt(i));
          }
          return value;
        };
    Stage stage = new Stage(IntUnaryOperator.class, map);
    return reduce(target, count, stage, int.class, identity, op, loop);
  }

  public static long reduceToLong(
      Target target, int count, IntToLongFunction map, long identity, LongBinaryOperator op) {
    Chunk<Long> loop =
        (begin, end) -> {
          long value = map.applyAsLong((int) begin);
          for (int i = (int) begin + 1; i < (int) end; i++) {
            value = op.applyAsLong(value, map.applyAsLong(i));
          }
          return value;
        };
    Stage stage = new Stage(IntToLongFunction.class, map);
    return reduce(target, count, stage, long.class, identity, op, loop);
  }

  public static double reduceToDouble(
      Target target, int count, IntToDoubleFunction map, double identity, DoubleBinaryOperator op) {
    Chunk<Double> loop =
        (begin, end) -> {
          double value = map.applyAsDouble((int) begin);
          for (int i = (int) begin + 1; i < (int) end; i++) {
            value = op.applyAsDouble(value, map.applyAsDouble(i));
          }
          return value;
        };
    Stage stage = new Stage(IntToDoubleFunction.class, map);
    return reduce(target, count, stage, double.class, identity, op, loop);
  }

  public static <T> T reduce(
      Target target, int count, IntFunction<? extends T> map, T identity, BinaryOperator<T> op) {
    Chunk<T> loop =
        (begin, end) -> {
          T value = map.apply((int) begin);
          for (int i = (int) begin + 1; i < (int) end; i++) value = op.apply(value, map.apply(i));
          return value;
        };
    Stage stage = new Stage(IntFunction.class, map);
    return reduce(target, count, stage, Object.class, identity, op, loop);
  }

  @SuppressWarnings("unchecked")
  private static <T> T reduce(
      Target target, int count, Stage map, Class<?> element, T identity, Object op, Chunk<T> loop) {
    Terminal.Reduce result = new Terminal.Reduce(element, op);
    target.run(
        new Pipeline(range(count), List.of(map), result) {
          @Override
          protected void runOnJvm(long first) {
            PoolRun.inChunks(first, count, loop).forEach(result::add);
          }
        });
    return (T) result.after(identity);
  }

  private static Work forEach(Source source, Stage body, Chunk<Void> loop) {
    return new Pipeline(source, List.of(body), new Terminal.ForEach()) {
      @Override
      protected void runOnJvm(long first) {
        PoolRun.inChunks(first, source.count(), loop);
      }
    };
  }

  private static Source range(int count) {
    return new Source(int.class, null, 0, Grid.checkSize(count));
  }
}
