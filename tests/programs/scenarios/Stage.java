import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** The process of one {@link Scenario}, and what scenarios have in common. */
final class Stage {
  private Stage() {}

  /** The arguments are a class and a method. A third asks for the peak of memory to be printed. */
  public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
    try {
      Class.forName(arguments[0]).getDeclaredMethod(arguments[1]).invoke(null);
    } catch (InvocationTargetException e) {
      e.getCause().printStackTrace();
      System.exit(1);
    }
    // ZGC's heap is shared memory, which counts once for each address at which it was touched.
    if (arguments.length > 2) System.out.println(megabytesOf("VmHWM") - megabytesOf("RssShmem"));
    System.exit(0);
  }

  private static long megabytesOf(String field) throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.replaceAll("(?s).*" + field + ":\\s*(\\d+).*", "$1")) >> 10;
  }

  /** What the sizes are multiplied by. */
  static int scale() {
    return Integer.getInteger("scale", 1);
  }

  static IntStream indices(int count) {
    return IntStream.range(0, count).parallel();
  }

  /** A round takes a nanosecond or two, and depends on the one before. The result is not 0. */
  static long work(long seed, long rounds) {
    long state = 2 * seed + 1;
    for (long k = 0; k < rounds; k++) {
      state ^= state << 7;
      state ^= state >>> 9;
    }
    return state;
  }

  static void check(boolean holds, Object otherwise) {
    if (!holds) throw new AssertionError(otherwise);
  }

  static void equal(Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new AssertionError("expected " + expected + ", got " + actual);
    }
  }
}
