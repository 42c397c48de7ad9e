import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;

/** The data of the generated programs, and the functions that their items call. */
final class Kit {
  /** What an item works on, when that is an object. */
  static final class Cell {
    final int index;
    final long[] row = new long[3];
    final AtomicLong stamp = new AtomicLong();
    long value;
    Box box;
    volatile boolean isReady;

    Cell(int index) {
      this.index = index;
    }
  }

  /** Its field is not final, so only the way in which it is published makes it safe to read. */
  static final class Box {
    long value;

    Box(long value) {
      this.value = value;
    }
  }

  /** For an item that waits for another thread. */
  static final class Mailbox {
    long letter;
    volatile boolean isAsked;
    volatile boolean isAnswered;

    void answerIfAsked() {
      if (!isAsked || isAnswered) return;
      letter = ~letter;
      isAnswered = true;
    }
  }

  private Kit() {}

  static int mix(int value, int rounds) {
    for (int k = 0; k < rounds; k++) value = (value ^ value >>> 15) * 0x2C1B3C6D + k;
    return value;
  }

  /** From 0 up to 1, with all 53 bits in use. */
  static double unit(int key) {
    long bits = (key + 1L) * 0x9E3779B97F4A7C15L;
    return ((bits ^ bits >>> 29) * 0xBF58476D1CE4E5B9L >>> 11) * 0x1p-53;
  }

  /** Of either sign and of many magnitudes, so that even a compensated sum shows its grouping. */
  static double wild(int key) {
    long exponent = 1023 + mix(key >> 1, 2) % 60;
    double size = (1 + unit(key >> 1)) * Double.longBitsToDouble(exponent << 52);
    return (key & 1) == 0 ? size : -size;
  }

  static int depth(int levels) {
    return levels == 0 ? 0 : mix(depth(levels - 1), 1);
  }

  static int[] indices(int count) {
    int[] indices = new int[count];
    for (int i = 0; i < count; i++) indices[i] = i;
    return indices;
  }

  static double[] realIndices(int count) {
    double[] indices = new double[count];
    for (int i = 0; i < count; i++) indices[i] = i;
    return indices;
  }

  static Cell[] cells(int count) {
    return listOf(count, Cell::new).toArray(new Cell[count]);
  }

  static <T> List<T> listOf(int count, IntFunction<T> element) {
    List<T> list = new ArrayList<>();
    for (int i = 0; i < count; i++) list.add(element.apply(i));
    return list;
  }

  /** A pool may wrap an exception that crosses threads, so this describes the innermost. */
  static String describe(Throwable thrown) {
    while (thrown.getCause() != null) thrown = thrown.getCause();
    return thrown + " at " + thrown.getStackTrace()[0];
  }
}
