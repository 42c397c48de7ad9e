package demo;

/** What the transcripts compile and run. They name some of these lines. */
final class Sample {
  static int calls;

  private Sample() {}

  static void saxpy(float a, float[] x, float[] y, int i) {
    y[i] = a * x[i] + y[i];
  }

  static void grid(int[] out, int x, int y, int z) {
    out[4 * z + 2 * y + x] = 100 * z + 10 * y + x;
  }

  static void quotients(int[] out, int[] divisors, int i) {
    out[i] = divide(60, divisors[i]);
  }

  static int divide(int a, int b) {
    return a / b;
  }

  static void print(int i) {
    System.out.println(i);
  }

  static int rarelyPrint(int x) {
    if (x < 0) System.out.println("negative: " + x);
    return Math.abs(x);
  }

  static void sines(double[] out, int i) {
    double x = Math.exp(i / 256.0);
    out[i] = 1e9 * (Math.sin(x) - (float) Math.sin(x));
  }

  static int count() {
    return ++calls;
  }

  static long clock() {
    return System.nanoTime();
  }

  static void primitives(boolean z, byte b, char c, short s, int i, long j, float f, double d) {}

  static void arrays(boolean[] z, byte[] b, char[] c, long[] j, float[] f, double[] d) {}

  static void objects(int[][] rows, String text, Object other) {}

  static float same(float x) {
    return x;
  }

  static long same(long x) {
    return x;
  }

  static int length(float[] array) {
    return array.length;
  }

  static Object node(int value) {
    return new Node(value);
  }

  static class Node {
    final int value;
    final Node next = this;

    Node(int value) {
      this.value = value;
    }

    static int twice(int x) {
      return 2 * x;
    }
  }

  static final class Broken {
    static final int VALUE = divide(1, 0);

    static int read() {
      return VALUE;
    }
  }

  static final class Clock {
    static final long STARTED = System.nanoTime();
    static int ticks;
    static boolean isInterpreted;

    static void tick() {
      ticks++;
    }

    /** The interpreter's frames are not among those that the JVM walks. */
    static void spy() {
      isInterpreted = Thread.currentThread().getStackTrace().length == 1;
    }

    int hands() {
      return 2;
    }
  }

  static final class Reader {
    static void scale(float[] x, int i) {
      x[i] *= Broken.read();
    }
  }

  static final class Leaf extends Node {
    Leaf() {
      super(0);
    }

    static int thrice(int x) {
      return 3 * x;
    }
  }
}
