package sunda.agent;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.Spliterator;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongToDoubleFunction;
import sunda.engine.Pipeline.Stage;

/**
 * Reads a stream from the JDK's own fields. Each of its operations is an object of an anonymous
 * class, which is known by the method that declares it and holds that method's function.
 */
final class StreamReader {
  private static final Set<String> FUSED =
      Set.of("map", "mapToInt", "mapToLong", "mapToDouble", "mapToObj", "filter");

  /** Either the field that has the function, or a stage that needs none, or neither. */
  private record Operation(Field function, Stage fixed) {}

  // Reflection is as fast as a plain access only through a constant.
  private static final Field PREVIOUS_STAGE = pipelineField("previousStage");
  private static final Field SOURCE_STAGE = pipelineField("sourceStage");
  private static final Field SOURCE_SPLITERATOR = pipelineField("sourceSpliterator");
  private static final Field LINKED_OR_CONSUMED = pipelineField("linkedOrConsumed");

  private final ClassValue<Operation> operations;

  /** Throws {@link LinkageError} if this JDK's streams lack a field. */
  StreamReader(Internals internals) {
    for (Field field :
        List.of(PREVIOUS_STAGE, SOURCE_STAGE, SOURCE_SPLITERATOR, LINKED_OR_CONSUMED)) {
      internals.open(field);
    }
    operations =
        new ClassValue<>() {
          @Override
          protected Operation computeValue(Class<?> type) {
            return operationOf(type, internals);
          }
        };
  }

  private static Field pipelineField(String name) {
    try {
      return Class.forName("java.util.stream.AbstractPipeline").getDeclaredField(name);
    } catch (ReflectiveOperationException e) {
      throw new NoSuchFieldError(name);
    }
  }

  /** Null if the stream has been used, or gets its spliterator from a supplier. */
  Spliterator<?> spliteratorOf(Object stream) throws IllegalAccessException {
    if (LINKED_OR_CONSUMED.getBoolean(stream)) return null;
    return (Spliterator<?>) SOURCE_SPLITERATOR.get(SOURCE_STAGE.get(stream));
  }

  void markConsumed(Object stream) throws IllegalAccessException {
    LINKED_OR_CONSUMED.setBoolean(stream, true);
  }

  /** In order, or null if some operation cannot be fused. */
  List<Stage> stagesOf(Object stream) throws IllegalAccessException {
    List<Stage> stages = new ArrayList<>();
    for (Object at = stream, before; (before = PREVIOUS_STAGE.get(at)) != null; at = before) {
      Operation operation = operations.get(at.getClass());
      if (operation.function != null) {
        stages.add(new Stage(operation.function.getType(), operation.function.get(at)));
      } else if (operation.fixed != null) {
        stages.add(operation.fixed);
      } else {
        return null;
      }
    }
    Collections.reverse(stages);
    return stages;
  }

  private static Operation operationOf(Class<?> type, Internals internals) {
    Method maker = type.getEnclosingMethod();
    if (maker == null) return new Operation(null, null);
    if (FUSED.contains(maker.getName())) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getType() != maker.getParameterTypes()[0]) continue;
        internals.open(field);
        return new Operation(field, null);
      }
    }
    return new Operation(null, widening(maker));
  }

  private static Stage widening(Method maker) {
    return switch (maker.getDeclaringClass().getSimpleName() + "." + maker.getName()) {
      case "IntPipeline.asLongStream" ->
          new Stage(IntToLongFunction.class, (IntToLongFunction) x -> x);
      case "IntPipeline.asDoubleStream" ->
          new Stage(IntToDoubleFunction.class, (IntToDoubleFunction) x -> x);
      case "LongPipeline.asDoubleStream" ->
          new Stage(LongToDoubleFunction.class, (LongToDoubleFunction) x -> x);
      default -> null;
    };
  }
}
