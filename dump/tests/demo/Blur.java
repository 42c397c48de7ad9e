package demo;

import java.util.stream.IntStream;

/** A class in a package, whose source a dump must find. */
final class Blur {
  private Blur() {}

  static void run(float[] in, float[] out, int i) {
    out[i] = (in[i] + in[i + 1]) * 0.5f;
  }

  public static void main(String[] arguments) {
    float[] in = {1, 3, 5};
    float[] out = new float[2];
    IntStream.range(0, out.length).parallel().forEach(i -> run(in, out, i));
    System.out.println(out[0]);
  }
}
