import java.net.URL;
import java.net.URLClassLoader;

/** Methods that single tests ask about. */
final class Subjects {
  static final RuntimeException SHARED = new RuntimeException("shared");
  static int initializersRun;
  static int calls;

  private Subjects() {}

  static final class Late {
    static final int LIMIT = ++initializersRun + 41;
    static int variable = 1;

    static int twice() {
      return 2 * LIMIT + variable;
    }
  }

  static final class WithoutInitializer {
    static int one() {
      return 1;
    }
  }

  static final class Broken {
    static int value = Integer.parseInt("broken");

    static int read() {
      return value;
    }
  }

  static int initializersRun() {
    return initializersRun;
  }

  static int usesLate() {
    return Late.LIMIT + Late.variable + Late.twice() + new Late().hashCode() * 0;
  }

  static int usesHelper() {
    return WithoutInitializer.one();
  }

  static int usesBroken() {
    return Broken.value;
  }

  static Object usesGone() {
    return new Gone();
  }

  static void throwsShared() {
    throw SHARED;
  }

  static int endless(int depth) {
    return endless(depth + 1) + 1;
  }

  static int reject(int code) {
    throw new IllegalArgumentException("rejected");
  }

  static void tolerates(int[] out) {
    try {
      reject(++out[0]);
    } catch (IllegalArgumentException e) {
      out[0] = e.getMessage().length();
      System.err.println(e);
    }
  }

  static int depth(int n) {
    return n == 0 ? 0 : 1 + depth(n - 1);
  }

  static int overloaded(int x) {
    return x;
  }

  static int overloaded(long x) {
    return 0;
  }

  int instanceMethod() {
    return 0;
  }

  static native void foreign();

  static int count() {
    return ++calls;
  }

  static final class Patched {
    static int length(int[] array) {
      return array.length + 0x5A01;
    }

    static int guarded(int x) {
      try {
        return 1 / x;
      } catch (ArithmeticException e) {
        return 0;
      }
    }
  }

  static final class Account {
    byte flag = -2;
    int count = 7;
    long total = 1L << 40;
    Object owner = "owner";
    Gone never; // Its class is missing.
  }

  static Object accounts() {
    Account first = new Account();
    return new Object[] {first, null, new Account(), first, new short[] {1, -2, 3}};
  }

  static Class<?> loadAgain() throws ClassNotFoundException {
    URL jar = Subjects.class.getProtectionDomain().getCodeSource().getLocation();
    ClassLoader loader = new URLClassLoader(new URL[] {jar}, null);
    return Class.forName("Operations", true, loader);
  }

  static void pair(int[] a, int[] b, int[][] rows) {}

  static void quotients(int[] out, int[] divisors, int i) {
    out[i] = 60 / divisors[i];
  }

  static void number(int[] out, int[] next, int x, int y, int z) {
    out[next[0]++] = 100 * z + 10 * y + x;
  }

  /** Doubles an error with each step, so a last bit soon becomes the first. */
  static void chaos(double[] out, int i) {
    double x = Math.exp(i / 1024.0) / 4;
    for (int step = 0; step < 80; step++) x = 4 * x * (1 - x);
    out[i] = x;
  }
}
