import java.util.List;
import java.util.Random;

/** The data of each of {@link Kernels}: at full size, or small enough for a simulator. */
public final class Workloads {
  private Workloads() {}

  static Workload saxpy(boolean small) {
    int n = small ? 67 : 1 << 23;
    float[] x = floats(n), y = floats(n), out = new float[n];
    return new Workload(n, i -> Kernels.saxpy(2.5f, x, y, out, i), List.of(out), 2.5f, x, y, out);
  }

  static Workload mandelbrot(boolean small) {
    int width = small ? 61 : 1024, height = small ? 37 : 768;
    int[] out = new int[width * height];
    return new Workload(
        out.length, i -> Kernels.mandelbrot(out, width, height, 256, i), List.of(out),
        out, width, height, 256);
  }

  static Workload nbody(boolean small) {
    int n = small ? 131 : 4096;
    float[] pos = floats(4 * n), acc = new float[3 * n];
    return new Workload(n, i -> Kernels.nbody(pos, acc, n, i), List.of(acc), pos, acc, n);
  }

  static Workload blackScholes(boolean small) {
    int n = small ? 1009 : 1 << 20;
    double[] spot = doubles(n, 5, 30), strike = doubles(n, 1, 100), years = doubles(n, 0.25, 10);
    double[] call = new double[n];
    return new Workload(
        n, i -> Kernels.blackScholes(spot, strike, years, call, i), List.of(call),
        spot, strike, years, call).callingMathLibrary();
  }

  static Workload matmul(boolean small) {
    int n = small ? 37 : 500;
    float[] a = floats(n * n), b = floats(n * n), c = new float[n * n];
    return new Workload(n * n, i -> Kernels.matmul(a, b, c, n, i), List.of(c), a, b, c, n);
  }

  static Workload convolve(boolean small) {
    int width = small ? 43 : 1280, height = small ? 23 : 720, radius = 3;
    float[] in = floats(width * height), weights = floats(49), out = new float[width * height];
    return new Workload(
        out.length, i -> Kernels.convolve(in, weights, out, width, height, radius, i), List.of(out),
        in, weights, out, width, height, radius);
  }

  static Workload spmv(boolean small) {
    int n = small ? 1009 : 1 << 18;
    int[] rowStart = new int[n + 1];
    for (int i = 0; i < n; i++) rowStart[i + 1] = rowStart[i] + 1 + (int) (unit(i) * 32);
    int[] cols = new int[rowStart[n]];
    for (int k = 0; k < cols.length; k++) cols[k] = (int) (unit(k) * n);
    float[] values = floats(cols.length), x = floats(n), y = new float[n];
    return new Workload(
        n, i -> Kernels.spmv(rowStart, cols, values, x, y, i), List.of(y),
        rowStart, cols, values, x, y);
  }

  static Workload monteCarlo(boolean small) {
    int[] hits = new int[small ? 131 : 1 << 15];
    return new Workload(
        hits.length, i -> Kernels.monteCarlo(hits, 1000, i), List.of(hits), hits, 1000);
  }

  static Workload dft(boolean small) {
    int n = small ? 67 : 1536;
    double[] signal = doubles(n, -1, 1), re = new double[n], im = new double[n];
    return new Workload(
        n, i -> Kernels.dft(signal, re, im, n, i), List.of(re, im), signal, re, im, n)
        .callingMathLibrary();
  }

  static Workload nearest(boolean small) {
    int n = small ? 211 : 1 << 17, k = 64, dims = 8;
    float[] points = floats(n * dims), centres = floats(k * dims);
    int[] label = new int[n];
    return new Workload(
        n, i -> Kernels.nearest(points, centres, label, k, dims, i), List.of(label),
        points, centres, label, k, dims);
  }

  static Workload nbodyObjects(boolean small) {
    ObjectKernels.Body[] bodies = new ObjectKernels.Body[small ? 131 : 4096];
    for (int i = 0; i < bodies.length; i++) {
      ObjectKernels.Body body = bodies[i] = new ObjectKernels.Body();
      body.x = unit(4 * i);
      body.y = unit(4 * i + 1);
      body.z = unit(4 * i + 2);
      body.mass = unit(4 * i + 3);
    }
    return new Workload(
        bodies.length, i -> ObjectKernels.nbodyObjects(bodies, i), List.of((Object) bodies),
        (Object) bodies);
  }

  static Workload raytraceFlat(boolean small) {
    int width = small ? 41 : 640, height = small ? 29 : 480;
    float[] scene = spheres();
    int[] image = new int[width * height];
    return new Workload(
        image.length, i -> ObjectKernels.raytraceFlat(scene, image, width, height, i),
        List.of(image), scene, image, width, height);
  }

  static Workload raytraceObjects(boolean small) {
    int width = small ? 41 : 640, height = small ? 29 : 480;
    float[] flat = spheres();
    ObjectKernels.Sphere[] scene = new ObjectKernels.Sphere[flat.length / 8];
    for (int s = 0; s < flat.length; s += 8) {
      scene[s / 8] =
          new ObjectKernels.Sphere(
              new ObjectKernels.Vec(flat[s], flat[s + 1], flat[s + 2]), flat[s + 3],
              new ObjectKernels.Vec(flat[s + 4], flat[s + 5], flat[s + 6]), flat[s + 7]);
    }
    int[] image = new int[width * height];
    // The twin gives the answer, so that a check also shows that the two do the same work.
    Workload workload =
        new Workload(
            image.length, i -> ObjectKernels.raytraceObjects(scene, image, width, height, i),
            List.of(image), scene, image, width, height);
    workload.expect(i -> ObjectKernels.raytraceFlat(flat, image, width, height, i));
    return workload;
  }

  private static float[] spheres() {
    float[] scene = new float[8 * 32];
    Random random = new Random(1);
    for (int s = 0; s < scene.length; s += 8) {
      for (int k = 0; k < 8; k++) scene[s + k] = random.nextFloat();
      scene[s] = 12 * scene[s] - 6;
      scene[s + 1] = 8 * scene[s + 1] - 4;
      scene[s + 2] = 6 * scene[s + 2] + 7;
      scene[s + 3] += 0.4f;
    }
    return scene;
  }

  /** The least that a call can do. */
  static int add(int a, int b) {
    return a + b;
  }

  private static float unit(int i) {
    return ((i * 0x9E3779B1) >>> 8) / 16777216.0f;
  }

  private static float[] floats(int n) {
    float[] values = new float[n];
    for (int i = 0; i < n; i++) values[i] = unit(i);
    return values;
  }

  private static double[] doubles(int n, double low, double high) {
    double[] values = new double[n];
    for (int i = 0; i < n; i++) values[i] = low + (high - low) * unit(i + (int) high);
    return values;
  }
}
