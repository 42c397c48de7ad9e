import java.io.FileOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntConsumer;

/** What a sweep must not call, and what it must. hazards.txt has the fate of each. */
final class Hazards {
  private static final int[] SHARED = new int[4];
  private static int counter;

  private Hazards() {}

  static void exits(int x) {
    if (x == 77) System.exit(x);
  }

  static void exitsThroughReference(int x) {
    IntConsumer exit = System::exit;
    exit.accept(x);
  }

  static void exitsThroughReflection(int x) throws ReflectiveOperationException {
    System.class.getMethod("exit", int.class).invoke(null, x);
  }

  static int exitsWhenCaught(int x) {
    try {
      return 1 / x;
    } catch (ArithmeticException e) {
      Runtime.getRuntime().halt(3);
      return 0;
    }
  }

  static String exitsInText(int x) {
    return String.format("%s", new Loud());
  }

  static Object exitsLater(int x) {
    return new Finalized();
  }

  static void sleeps(long millis) throws InterruptedException {
    Thread.sleep(Math.abs(millis));
  }

  static void prints(int x) {
    System.out.println(x);
  }

  static void writesFile(byte[] bytes) throws IOException {
    try (FileOutputStream file = new FileOutputStream("written")) {
      file.write(bytes);
    }
  }

  /** All that it does is initialize a class of the JDK, which loads a library. */
  static Object initializesJdk() {
    return new java.util.zip.Adler32();
  }

  static long readsClock() {
    return System.nanoTime();
  }

  static int rollsDie() {
    return new Random().nextInt(6);
  }

  static int hashesIdentity(int[] array) {
    return array.hashCode();
  }

  static int counts() {
    return ++counter;
  }

  static void fillsShared(int x) {
    Arrays.fill(SHARED, x);
  }

  static void copiesToShared(int[] array) {
    System.arraycopy(array, 0, SHARED, 0, 1);
  }

  static void spins(int x) {
    while (true) x++;
  }

  static void fails(int x) {
    throw new IllegalStateException("at " + x);
  }

  static synchronized int locks(int x) {
    return x;
  }

  static native int isNative(int x);

  // These are safe but for huge arguments.

  static long loops(long count) {
    long sum = 0;
    for (long i = 0; i != count; i++) sum += i;
    return sum;
  }

  private static long[][] allocates(int rows, int columns) {
    return new long[rows][columns];
  }

  static int recurses(int depth) {
    return depth == 0 ? 0 : 1 + recurses(depth - 1);
  }

  static int rollsSeededDie(int seed) {
    return new Random(seed).nextInt(6);
  }

  static double amplifiesLastBits(double x) {
    return Math.exp(x) * 1e17 % 1000;
  }

  /** The test compiles it as a negation. */
  static int planted(int x) {
    return x == Integer.MAX_VALUE ? x : -x;
  }

  private static final class Loud {
    @Override
    public String toString() {
      System.exit(3);
      return "";
    }
  }

  private static final class Finalized {
    @Override
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() {
      System.exit(3);
    }
  }

  static final class ExitsWhenInitialized {
    static {
      System.exit(3);
    }

    static int identity(int x) {
      return x;
    }
  }
}
