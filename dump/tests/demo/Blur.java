package demo;

/** A class in a package, whose source a dump must find. */
final class Blur {
  private Blur() {}

  static void run(float[] in, float[] out, int i) {
    out[i] = (in[i] + in[i + 1]) * 0.5f;
  }
}
