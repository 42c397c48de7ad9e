import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A kernel with its data, and the JVM's answer to check another against. The methods
 * are static so that workload.cc can call them as it calls a kernel.
 */
public final class Workload {
  /** Room for the last bit of exp, log, sin and cos, summed over a kernel's few thousand calls. */
  private static final double TOLERANCE = 1e-10;

  private final int items;
  private final IntConsumer body;
  private final Object[] outputs;
  private final Object[] arguments;
  private boolean callsMathLibrary;
  private long[] expected;

  /** {@code arguments} are those that {@code body} passes, without the item's index. */
  Workload(int items, IntConsumer body, List<Object> outputs, Object... arguments) {
    this.items = items;
    this.body = body;
    this.outputs = outputs.toArray();
    this.arguments = arguments;
  }

  /** Takes what {@code reference} leaves in the outputs for the answer. */
  void expect(IntConsumer reference) {
    // Not by a stream, which would spoil the type profile that the timed streams rely on.
    for (int i = 0; i < items; i++) reference.accept(i);
    expected = outputBits();
  }

  /** Lets its doubles differ a little from the JVM's. */
  Workload callingMathLibrary() {
    callsMathLibrary = true;
    return this;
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

  /** Readies the outputs for a run that is to be checked. */
  static void spoilOutputs(Workload w) {
    if (w.expected == null) w.expect(w.body);
    Outputs.spoil(w.outputs);
  }

  /** Throws unless the outputs, spoiled earlier, now hold the JVM's answer. */
  static void checkOutputs(Workload w) {
    long[] actual = w.outputBits();
    for (int i = 0; i < actual.length; i++) {
      if (actual[i] == w.expected[i]) continue;
      double value = Double.longBitsToDouble(actual[i]);
      double expected = Double.longBitsToDouble(w.expected[i]);
      if (w.callsMathLibrary
          && Math.abs(value - expected) <= TOLERANCE * Math.max(1, Math.abs(expected))) {
        continue;
      }
      throw new IllegalStateException(
          "element " + i + " is " + value + ", but the JVM's is " + expected);
    }
  }

  /** Of every bit of the outputs. */
  Object checksum() {
    return Arrays.hashCode(outputBits());
  }

  private long[] outputBits() {
    LongStream.Builder bits = LongStream.builder();
    Outputs.addBits(outputs, bits);
    return bits.build().toArray();
  }
}
