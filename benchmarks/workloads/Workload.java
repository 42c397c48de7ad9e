import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * One of {@link Kernels} with its data, and the JVM's answer to check another against. The methods
 * are static so that workload.cc can call them as it calls a kernel.
 */
public final class Workload {
  /** Room for the last bit of exp, log, sin and cos, summed over a kernel's few thousand calls. */
  private static final double DOUBLE_TOLERANCE = 1e-10;

  private final int items;
  private final IntConsumer body;
  private final List<Object> outputs;
  private final Object[] arguments;
  private double[][] expected;

  /** {@code arguments} are those that {@code body} passes, without the item's index. */
  Workload(int items, IntConsumer body, List<Object> outputs, Object... arguments) {
    this.items = items;
    this.body = body;
    this.outputs = outputs;
    this.arguments = arguments;
  }

  /** Takes what {@code reference} leaves in the outputs for the answer. */
  void expect(IntConsumer reference) {
    // Not by a stream, which would spoil the type profile that the timed streams rely on.
    for (int i = 0; i < items; i++) reference.accept(i);
    expected = outputs.stream().map(Workload::widen).toArray(double[][]::new);
  }

  static int items(Workload w) {
    return w.items;
  }

  static Object arrayArgument(Workload w, int index) {
    return w.arguments[index];
  }

  static int intArgument(Workload w, int index) {
    return (Integer) w.arguments[index];
  }

  static float floatArgument(Workload w, int index) {
    return (Float) w.arguments[index];
  }

  /** Runs the kernel as a Java programmer would without Sunda. */
  static void runStream(Workload w) {
    IntStream.range(0, w.items).parallel().forEach(w.body);
  }

  /** Fills the outputs with a value that no kernel gives, ready for a run that is to be checked. */
  static void spoilOutputs(Workload w) {
    if (w.expected == null) w.expect(w.body);
    for (Object output : w.outputs) {
      if (output instanceof int[] ints) Arrays.fill(ints, Integer.MIN_VALUE);
      if (output instanceof float[] floats) Arrays.fill(floats, Float.NaN);
      if (output instanceof double[] doubles) Arrays.fill(doubles, Double.NaN);
      if (output instanceof ObjectKernels.Body[] bodies) {
        for (ObjectKernels.Body body : bodies) body.ax = body.ay = body.az = Float.NaN;
      }
    }
  }

  /** Throws unless the outputs, spoiled earlier, now hold the JVM's answer. */
  static void checkOutputs(Workload w) {
    for (int k = 0; k < w.expected.length; k++) {
      // Only the kernels on doubles call the math library. The others must match exactly.
      boolean isExact = !(w.outputs.get(k) instanceof double[]);
      double[] actual = widen(w.outputs.get(k)), expected = w.expected[k];
      for (int i = 0; i < actual.length; i++) {
        boolean agrees =
            isExact
                ? Double.compare(actual[i], expected[i]) == 0
                : Math.abs(actual[i] - expected[i]) <= DOUBLE_TOLERANCE;
        if (!agrees) {
          throw new IllegalStateException(
              "element " + i + " is " + actual[i] + ", but the JVM's is " + expected[i]);
        }
      }
    }
  }

  private static double[] widen(Object array) {
    if (array instanceof ObjectKernels.Body[] bodies) {
      return Arrays.stream(bodies).flatMapToDouble(b -> DoubleStream.of(b.ax, b.ay, b.az)).toArray();
    }
    double[] values = new double[Array.getLength(array)];
    for (int i = 0; i < values.length; i++) values[i] = Array.getDouble(array, i);
    return values;
  }
}
