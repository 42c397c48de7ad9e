/** The benchmarks' kernels at small sizes. */
final class WorkloadTest extends Suite {
  void testSaxpy() {
    launch("Kernels.saxpy", 67)
        .with(2.5f, Data.randomFloats(67), Data.randomFloats(68), new float[67]);
  }

  void testMandelbrot() {
    launch("Kernels.mandelbrot", 29 * 17).with(new int[29 * 17], 29, 17, 64);
  }

  void testNbody() {
    launch("Kernels.nbody", 37).with(Data.randomFloats(4 * 37), new float[3 * 37], 37);
  }

  void testBlackScholes() {
    launch("Kernels.blackScholes", 101)
        .with(Data.randomDoubles(101, 5, 30), Data.randomDoubles(102, 1, 100),
            Data.randomDoubles(103, 0.25, 10), new double[101]);
  }

  void testMatmul() {
    int n = 19;
    launch("Kernels.matmul", n * n)
        .with(Data.randomFloats(n * n), Data.randomFloats(n * n + 1), new float[n * n], n);
  }

  void testConvolve() {
    launch("Kernels.convolve", 23 * 11)
        .with(Data.randomFloats(23 * 11), Data.randomFloats(25), new float[23 * 11], 23, 11, 2);
  }

  void testSpmv() {
    int n = 83;
    int[] rowStart = new int[n + 1], lengths = Data.randomInts(n, 12);
    for (int i = 0; i < n; i++) rowStart[i + 1] = rowStart[i] + lengths[i];
    launch("Kernels.spmv", n)
        .with(rowStart, Data.randomInts(rowStart[n], n), Data.randomFloats(rowStart[n]),
            Data.randomFloats(n), new float[n]);
  }

  void testMonteCarlo() {
    launch("Kernels.monteCarlo", 53).with(new int[53], 100);
  }

  void testDft() {
    launch("Kernels.dft", 43)
        .with(Data.randomDoubles(43, -1, 1), new double[43], new double[43], 43);
  }

  void testNearest() {
    launch("Kernels.nearest", 59)
        .with(Data.randomFloats(59 * 5), Data.randomFloats(7 * 5), new int[59], 7, 5);
  }
}
