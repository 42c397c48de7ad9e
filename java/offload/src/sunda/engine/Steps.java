package sunda.engine;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import sunda.IntBiConsumer;
import sunda.IntTriConsumer;

/** What kernels do around the program's lambdas. Only devices and Sunda's interpreter run it. */
final class Steps {
  private static final Method[] ALL = Steps.class.getDeclaredMethods();
  private static final ClassValue<Method> FUNCTIONAL_METHODS = new ClassValue<>() {
    @Override
    protected Method computeValue(Class<?> type) {
      for (Method method : type.getMethods()) {
        if (Modifier.isAbstract(method.getModifiers()))
          return method;
      }
      throw new AssertionError(type);
    }
  };

  private Steps() {}

  static Method named(String name, Class<?> firstParameter) {
    for (Method method : ALL) {
      if (method.getName().equals(name) && method.getParameterTypes()[0] == firstParameter) {
        return method;
      }
    }
    throw new AssertionError(name);
  }

  /** A call of a function whose type is in {@code java.util.function}. */
  static Recipe.Step calling(Class<?> type, Object function) {
    return new Recipe.Step(FUNCTIONAL_METHODS.get(type), function);
  }

  static int number(int first, int i) {
    return first + i;
  }

  static long number(long first, int i) {
    return first + i;
  }

  static int element(int[] array, int first, int i) {
    return array[first + i];
  }

  static long element(long[] array, int first, int i) {
    return array[first + i];
  }

  static double element(double[] array, int first, int i) {
    return array[first + i];
  }

  static Object element(Object[] array, int first, int i) {
    return array[first + i];
  }

  static void store(int[] array, int first, int value, int i) {
    array[first + i] = value;
  }

  static void store(long[] array, int first, long value, int i) {
    array[first + i] = value;
  }

  static void store(double[] array, int first, double value, int i) {
    array[first + i] = value;
  }

  static void put(int[] buffer, int value, int i) {
    buffer[i] = value;
  }

  static void put(long[] buffer, long value, int i) {
    buffer[i] = value;
  }

  static void put(double[] buffer, double value, int i) {
    buffer[i] = value;
  }

  static void put(Object[] buffer, Object value, int i) {
    buffer[i] = value;
  }

  static void putAndMark(int[] buffer, int[] marks, int value, int i) {
    buffer[i] = value;
    marks[i] = 1;
  }

  static void putAndMark(long[] buffer, int[] marks, long value, int i) {
    buffer[i] = value;
    marks[i] = 1;
  }

  static void putAndMark(double[] buffer, int[] marks, double value, int i) {
    buffer[i] = value;
    marks[i] = 1;
  }

  static void putAndMark(Object[] buffer, int[] marks, Object value, int i) {
    buffer[i] = value;
    marks[i] = 1;
  }

  static void visit(IntBiConsumer body, int x, int y) {
    body.accept(x, y);
  }

  static void visit(IntTriConsumer body, int x, int y, int z) {
    body.accept(x, y, z);
  }
}
