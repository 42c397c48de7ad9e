package sunda.agent;

import java.lang.reflect.Array;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.DoublePredicate;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import sunda.engine.Pipeline.Stage;
import sunda.engine.Terminal;

/** Translates between the terminal operations of streams and the engine's {@link Terminal}s. */
final class Endings {
  // The JDK throws for a longer array.
  private static final long MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 9;

  private Endings() {}

  /** Null leaves the call to the JDK. Its function may be added to {@code stages}. */
  static Terminal terminalOf(TerminalCall call, List<Stage> stages, long count) {
    if (call.argumentCount() > 2 || (call.argumentCount() > 0 && call.function() == null)) {
      return null;
    }
    switch (call.name()) {
      case "forEach":
        Class<?> consumer =
            call.choose(
                IntConsumer.class, LongConsumer.class, DoubleConsumer.class, Consumer.class);
        stages.add(new Stage(consumer, call.function()));
        return new Terminal.ForEach();
      case "anyMatch":
        Class<?> predicate =
            call.choose(
                IntPredicate.class, LongPredicate.class, DoublePredicate.class, Predicate.class);
        stages.add(new Stage(predicate, call.function()));
        return new Terminal.AnyMatch();
      case "count":
        // The JDK then knows the count, and runs nothing.
        return hasFilter(stages) ? new Terminal.Count() : null;
      case "toArray":
        if (hasFilter(stages) || count > MAX_ARRAY_LENGTH) return null;
        IntFunction<?> generator =
            call.argumentCount() > 0 ? (IntFunction<?>) call.function() : null;
        return new Terminal.ToArray(call.element(), (int) count, generator);
      case "reduce":
        return new Terminal.Reduce(call.element(), call.function());
      default:
        return new Terminal.Sum(call.element());
    }
  }

  private static boolean hasFilter(List<Stage> stages) {
    for (Stage stage : stages) {
      if (stage.type().getName().endsWith("Predicate")) return true;
    }
    return false;
  }

  /** What the call returns, once {@code terminal} has had all the elements. */
  static Object resultOf(TerminalCall call, Terminal terminal) {
    if (terminal instanceof Terminal.AnyMatch match) return match.isFound();
    if (terminal instanceof Terminal.Count count) return count.count();
    if (terminal instanceof Terminal.ToArray array) return array.array();
    if (terminal instanceof Terminal.Sum sum) {
      if (call.name().equals("sum")) return sum.sum();
      return sum.count() == 0 ? OptionalDouble.empty() : OptionalDouble.of(sum.sum() / sum.count());
    }
    if (!(terminal instanceof Terminal.Reduce reduce)) return null;
    if (call.argumentCount() == 2) return reduce.after(call.identity());
    boolean has = reduce.hasValue();
    Object value = reduce.value();
    Class<?> element = call.element();
    if (element == int.class) return has ? OptionalInt.of((int) value) : OptionalInt.empty();
    if (element == long.class) return has ? OptionalLong.of((long) value) : OptionalLong.empty();
    if (element == Object.class) return has ? Optional.of(value) : Optional.empty();
    return has ? OptionalDouble.of((double) value) : OptionalDouble.empty();
  }

  /**
   * What the call returns, if {@code terminal} has had the first {@code done} elements, and the JDK
   * gave {@code rest} for the others. Not for a sum.
   */
  static Object joined(TerminalCall call, Terminal terminal, long done, Object rest) {
    if (terminal instanceof Terminal.Count count) return count.count() + (long) rest;
    if (terminal instanceof Terminal.ToArray array) {
      System.arraycopy(rest, 0, array.array(), (int) done, Array.getLength(rest));
      return array.array();
    }
    if (!(terminal instanceof Terminal.Reduce reduce)) return rest;
    if (call.argumentCount() == 2) {
      reduce.add(rest);
      return reduce.value();
    }
    if (rest instanceof OptionalInt value) value.ifPresent(reduce::add);
    if (rest instanceof OptionalLong value) value.ifPresent(reduce::add);
    if (rest instanceof OptionalDouble value) value.ifPresent(reduce::add);
    if (rest instanceof Optional<?> value) value.ifPresent(reduce::add);
    return resultOf(call, terminal);
  }
}
