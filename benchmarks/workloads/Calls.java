import java.util.Locale;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/**
 * The calls that a program makes of one stream.
 *
 * @param prepare gets a call's number before it, and is not timed
 * @param checksum of what the calls have left
 */
record Calls(int count, IntConsumer prepare, Runnable stream, Supplier<Object> checksum) {
  static final int USUAL_COUNT = 12;

  Calls(int count, Runnable stream, Supplier<Object> checksum) {
    this(count, call -> {}, stream, checksum);
  }

  /** Of a stream whose result is all that it does. Every call's result counts in the checksum. */
  static Calls returning(int count, Supplier<Object> stream) {
    int[] hash = {0};
    return new Calls(count, () -> hash[0] = 31 * hash[0] + stream.get().hashCode(), () -> hash[0]);
  }

  Calls preparedBy(IntConsumer action) {
    return new Calls(count, action, stream, checksum);
  }

  /** Makes the calls, and then prints a line for each: the name, milliseconds and the checksum. */
  void time(String name) {
    long[] nanos = new long[count];
    for (int call = 0; call < count; call++) {
      prepare.accept(call);
      long start = System.nanoTime();
      stream.run();
      nanos[call] = System.nanoTime() - start;
    }
    Object sum = checksum.get();
    for (long each : nanos) {
      System.out.printf(Locale.ROOT, "%-14s %10.3f %s%n", name, each / 1e6, sum);
    }
  }
}
