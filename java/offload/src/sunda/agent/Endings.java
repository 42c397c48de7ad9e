package sunda.agent;

import java.lang.reflect.Array;
import java.util.List;
import java.util.function.IntFunction;
import sunda.engine.AnyMatch;
import sunda.engine.Count;
import sunda.engine.ForEach;
import sunda.engine.Pipeline;
import sunda.engine.Reduce;
import sunda.engine.Stage;
import sunda.engine.Sum;
import sunda.engine.Terminal;
import sunda.engine.ToArray;

/** Translates the terminal operations of streams into the engine's {@link Terminal}s. */
final class Endings {
  // The JDK throws for a longer array.
  private static final long MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 9;

  /** A generator that gives what the program's own has already given. */
  record Generated(Object[] array) implements IntFunction<Object[]> {
    @Override
    public Object[] apply(int length) {
      return array;
    }
  }

  private Endings() {}

  /** If not, the call is left to the JDK. */
  static boolean isFused(TerminalCall call, List<Stage> stages, long count) {
    if (call.argumentCount() > 2)
      return false;
    boolean isOdd = call.function() == null || call.function() instanceof Generated;
    if (call.argumentCount() > 0 && isOdd)
      return false;
    return switch (call.name()) {
      // Without a filter the JDK knows the count, and runs nothing.
      case "count" -> Pipeline.hasFilter(stages);
      case "toArray" -> !Pipeline.hasFilter(stages) && count <= MAX_ARRAY_LENGTH;
      default -> true;
    };
  }

  /** The result of {@code toArray}, still empty. The program's generator may give anything. */
  static Object newArray(TerminalCall call, int length) {
    if (call.argumentCount() == 0)
      return Array.newInstance(call.element(), length);
    return ((IntFunction<?>) call.function()).apply(length);
  }

  /** {@code array} is for {@code toArray}. */
  static Terminal terminalOf(TerminalCall call, Object array) {
    Class<?> element = call.element();
    return switch (call.name()) {
      case "forEach" -> new ForEach(element, call.function());
      case "anyMatch" -> new AnyMatch(element, call.function());
      case "count" -> new Count(element);
      case "toArray" -> new ToArray(element, array);
      case "reduce" ->
        call.argumentCount() == 1 ? new Reduce(element, call.function(), Reduce.Form.OPTIONAL, null)
                                  : new Reduce(element, call.function(),
                                        Reduce.Form.IDENTITY_IN_EACH_LEAF, call.identity());
      default -> new Sum(element, /* isAverage= */ call.name().equals("average"));
    };
  }
}
