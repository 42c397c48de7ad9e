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

  private final Field previousStage;
  private final Field sourceStage;
  private final Field sourceSpliterator;
  private final Field linkedOrConsumed;
  private final ClassValue<Operation> operations;

  StreamReader(Internals internals) throws ReflectiveOperationException {
    Class<?> pipeline = Class.forName("java.util.stream.AbstractPipeline");
    previousStage = internals.field(pipeline, "previousStage");
    sourceStage = internals.field(pipeline, "sourceStage");
    sourceSpliterator = internals.field(pipeline, "sourceSpliterator");
    linkedOrConsumed = internals.field(pipeline, "linkedOrConsumed");
    operations =
        new ClassValue<>() {
          @Override
          protected Operation computeValue(Class<?> type) {
            return operationOf(type, internals);
          }
        };
  }

  /** Null if the stream has been used, or gets its spliterator from a supplier. */
  Spliterator<?> spliteratorOf(Object stream) throws IllegalAccessException {
    if (linkedOrConsumed.getBoolean(stream)) return null;
    return (Spliterator<?>) sourceSpliterator.get(sourceStage.get(stream));
  }

  void markConsumed(Object stream) throws IllegalAccessException {
    linkedOrConsumed.setBoolean(stream, true);
  }

  /** In order, or null if some operation cannot be fused. */
  List<Stage> stagesOf(Object stream) throws IllegalAccessException {
    List<Stage> stages = new ArrayList<>();
    for (Object at = stream, before; (before = previousStage.get(at)) != null; at = before) {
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
