package sunda.agent;

import java.lang.invoke.VarHandle;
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
import sunda.engine.Stage;

/**
 * Reads a stream from the JDK's own fields. Each of its operations is an object of an anonymous
 * class, which is known by the method that declares it and holds that method's function.
 */
final class StreamReader {
  private static final Set<String> FUSED =
      Set.of("map", "mapToInt", "mapToLong", "mapToDouble", "mapToObj", "filter");

  /** Either the field that has the function, or a stage that needs none, or neither. */
  private record Operation(Field function, Stage fixed) {}

  // The first use of this class throws a LinkageError if this JDK's streams lack one.
  private static final VarHandle PREVIOUS_STAGE = pipelineField("previousStage");
  private static final VarHandle SOURCE_STAGE = pipelineField("sourceStage");
  private static final VarHandle SOURCE_SPLITERATOR = pipelineField("sourceSpliterator");
  private static final VarHandle LINKED_OR_CONSUMED = pipelineField("linkedOrConsumed");

  /** The JDK fixes it at its first parallel stream, though the common pool may grow later. */
  static final int COMMON_LEAF_TARGET = commonLeafTarget();

  private final ClassValue<Operation> operations = new ClassValue<>() {
    @Override
    protected Operation computeValue(Class<?> type) {
      return operationOf(type);
    }
  };

  private static VarHandle pipelineField(String name) {
    try {
      Class<?> pipeline = Class.forName("java.util.stream.AbstractPipeline");
      return Internals.lookupIn(pipeline).unreflectVarHandle(pipeline.getDeclaredField(name));
    } catch (ReflectiveOperationException e) {
      throw new NoSuchFieldError(name);
    }
  }

  private static int commonLeafTarget() {
    try {
      Class<?> task = Class.forName("java.util.stream.AbstractTask");
      return Internals.field(task, "LEAF_TARGET").getInt(null);
    } catch (ReflectiveOperationException e) {
      throw new NoSuchFieldError("LEAF_TARGET");
    }
  }

  /** Null if the stream has been used, or gets its spliterator from a supplier. */
  Spliterator<?> spliteratorOf(Object stream) {
    if ((boolean) LINKED_OR_CONSUMED.get(stream))
      return null;
    return (Spliterator<?>) SOURCE_SPLITERATOR.get(SOURCE_STAGE.get(stream));
  }

  void markConsumed(Object stream) {
    LINKED_OR_CONSUMED.set(stream, true);
  }

  /** Null for the source. */
  Object upstreamOf(Object stream) {
    return PREVIOUS_STAGE.get(stream);
  }

  /** That of its last operation, if that is a map or a filter. Otherwise null. */
  Object functionOf(Object stream) throws IllegalAccessException {
    Field function = operations.get(stream.getClass()).function;
    return function != null ? function.get(stream) : null;
  }

  /** In order, or null if some operation cannot be fused. */
  List<Stage> stagesOf(Object stream) throws IllegalAccessException {
    List<Stage> stages = new ArrayList<>();
    for (Object at = stream, before; (before = upstreamOf(at)) != null; at = before) {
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

  private static Operation operationOf(Class<?> type) {
    Method maker = type.getEnclosingMethod();
    if (maker == null)
      return new Operation(null, null);
    if (FUSED.contains(maker.getName())) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getType() != maker.getParameterTypes()[0])
          continue;
        Internals.open(field);
        return new Operation(field, null);
      }
    }
    return new Operation(null, widening(maker));
  }

  private static Stage widening(Method maker) {
    return switch (maker.getDeclaringClass().getSimpleName() + "." + maker.getName()) {
      case "IntPipeline.asLongStream" -> Stage.widening(IntToLongFunction.class);
      case "IntPipeline.asDoubleStream" -> Stage.widening(IntToDoubleFunction.class);
      case "LongPipeline.asDoubleStream" -> Stage.widening(LongToDoubleFunction.class);
      default -> null;
    };
  }
}
