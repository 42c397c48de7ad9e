import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** The data of each of {@link EverydayKernels}: at full size, or small enough for a simulator. */
public final class EverydayWorkloads {
  private EverydayWorkloads() {}

  static Workload grayscale(boolean small) {
    int n = small ? 1009 : 3840 * 2160;
    byte[] rgb = bytes(3 * n), gray = new byte[n];
    return new Workload(n, i -> EverydayKernels.grayscale(rgb, gray, i), List.of(gray), rgb, gray);
  }

  static Workload sobel(boolean small) {
    int width = small ? 43 : 1920, height = small ? 23 : 1080;
    byte[] image = bytes(width * height), edges = new byte[image.length];
    return new Workload(
        image.length, i -> EverydayKernels.sobel(image, edges, width, height, i), List.of(edges),
        image, edges, width, height);
  }

  static Workload recolour(boolean small) {
    int n = small ? 1009 : 1920 * 1080;
    int[] pixels = new Random(1).ints(n).toArray(), table = new int[256], out = new int[n];
    Arrays.setAll(table, v -> (int) (255 * Math.pow(v / 255.0, 1 / 2.2)));
    return new Workload(
        n, i -> EverydayKernels.recolour(pixels, table, out, i), List.of(out), pixels, table, out);
  }

  static Workload life(boolean small) {
    int size = small ? 37 : 1000;
    byte[] cells = bytes(size * size), next = new byte[cells.length];
    for (int i = 0; i < cells.length; i++) cells[i] &= 1;
    return new Workload(
        cells.length, i -> EverydayKernels.life(cells, next, size, i), List.of(next),
        cells, next, size);
  }

  static Workload heat(boolean small) {
    int n = small ? 37 : 1000;
    double[][] now = matrix(n + 2), next = new double[n][n];
    return new Workload(
        n, i -> EverydayKernels.heat(now, next, n, i), List.of((Object) next), now, next, n);
  }

  static Workload matvec(boolean small) {
    int n = small ? 37 : 1500;
    double[][] matrix = matrix(n);
    double[] x = new Random(2).doubles(n).toArray(), y = new double[n];
    return new Workload(
        n, i -> EverydayKernels.matvec(matrix, x, y, n, i), List.of(y), matrix, x, y, n);
  }

  static Workload standardize(boolean small) {
    int rows = small ? 67 : 10_000, columns = small ? 21 : 300;
    float[] in = new float[rows * columns], out = new float[in.length];
    Random random = new Random(1);
    for (int i = 0; i < in.length; i++) in[i] = random.nextFloat();
    return new Workload(
        rows, i -> EverydayKernels.standardize(in, out, columns, i), List.of(out), in, out, columns);
  }

  static Workload fir(boolean small) {
    int n = small ? 211 : 480_000, count = 63;
    short[] samples = new short[n + count], out = new short[n];
    Random random = new Random(1);
    for (int i = 0; i < samples.length; i++) samples[i] = (short) random.nextInt();
    int[] taps = random.ints(count, -4000, 4000).toArray();
    return new Workload(
        n, i -> EverydayKernels.fir(samples, taps, out, count, i), List.of(out),
        samples, taps, out, count);
  }

  static Workload search(boolean small) {
    int n = small ? 211 : 100_000;
    long[] sorted = new Random(1).longs(n, 0, 4L * n).toArray();
    Arrays.sort(sorted);
    long[] keys = new Random(2).longs(3L * n, 0, 4L * n).toArray();
    int[] found = new int[keys.length];
    return new Workload(
        keys.length, i -> EverydayKernels.search(sorted, keys, found, n, i), List.of(found),
        sorted, keys, found, n);
  }

  static Workload hash(boolean small) {
    int n = small ? 211 : 400_000, length = 40;
    byte[] records = bytes(n * length);
    long[] hashes = new long[n];
    return new Workload(
        n, i -> EverydayKernels.hash(records, hashes, length, i), List.of(hashes),
        records, hashes, length);
  }

  static Workload collatz(boolean small) {
    int[] steps = new int[small ? 211 : 200_000];
    return new Workload(steps.length, i -> EverydayKernels.collatz(steps, i), List.of(steps), steps);
  }

  static Workload primes(boolean small) {
    boolean[] isPrime = new boolean[small ? 211 : 100_000];
    int first = small ? 1001 : 10_000_001;
    return new Workload(
        isPrime.length, i -> EverydayKernels.primes(isPrime, first, i), List.of(isPrime),
        isPrime, first);
  }

  static Workload histogram(boolean small) {
    int tiles = small ? 11 : 2000, tile = small ? 101 : 4096;
    byte[] image = bytes(tiles * tile);
    int[] counts = new int[256 * tiles];
    return new Workload(
        tiles, i -> EverydayKernels.histogram(image, counts, tile, i), List.of(counts),
        image, counts, tile);
  }

  static Workload editDistance(boolean small) {
    int n = small ? 67 : 100_000, length = 12;
    char[] words = new char[n * length], query = "abracadabrae".toCharArray();
    Random random = new Random(1);
    for (int i = 0; i < words.length; i++) words[i] = (char) ('a' + random.nextInt(6));
    int[] distance = new int[n];
    return new Workload(
        n, i -> EverydayKernels.editDistance(words, query, distance, length, i), List.of(distance),
        words, query, distance, length);
  }

  static Workload haversine(boolean small) {
    int n = small ? 211 : 500_000;
    double[] latitude = new Random(1).doubles(n, -60, 60).toArray();
    double[] longitude = new Random(2).doubles(n, 0, 180).toArray(), km = new double[n];
    return new Workload(
        n, i -> EverydayKernels.haversine(latitude, longitude, km, i), List.of(km),
        latitude, longitude, km).callingMathLibrary();
  }

  static Workload newton(boolean small) {
    int size = small ? 20 : 700;
    int[] steps = new int[size * size];
    return new Workload(
        steps.length, i -> EverydayKernels.newton(steps, size, i), List.of(steps), steps, size);
  }

  private static byte[] bytes(int n) {
    byte[] values = new byte[n];
    new Random(1).nextBytes(values);
    return values;
  }

  private static double[][] matrix(int n) {
    Random random = new Random(1);
    double[][] rows = new double[n][];
    Arrays.setAll(rows, i -> random.doubles(n).toArray());
    return rows;
  }
}
