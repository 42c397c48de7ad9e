import java.util.Arrays;

/**
 * Kernels from other fields than {@link Kernels}, written as Java programmers write them. The last
 * parameter is the work item's index.
 */
public final class EverydayKernels {
  private static final double EARTH_RADIUS_KM = 6371;

  private EverydayKernels() {}

  public static void grayscale(byte[] rgb, byte[] gray, int i) {
    int r = rgb[3 * i] & 0xFF, g = rgb[3 * i + 1] & 0xFF, b = rgb[3 * i + 2] & 0xFF;
    gray[i] = (byte) ((77 * r + 150 * g + 29 * b) >> 8);
  }

  public static void sobel(byte[] image, byte[] edges, int width, int height, int i) {
    int x = i % width, y = i / width;
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
      edges[i] = 0;
      return;
    }
    int nw = image[i - width - 1] & 0xFF, n = image[i - width] & 0xFF;
    int ne = image[i - width + 1] & 0xFF, w = image[i - 1] & 0xFF, e = image[i + 1] & 0xFF;
    int sw = image[i + width - 1] & 0xFF, s = image[i + width] & 0xFF;
    int se = image[i + width + 1] & 0xFF;
    int gx = ne + 2 * e + se - nw - 2 * w - sw, gy = sw + 2 * s + se - nw - 2 * n - ne;
    edges[i] = (byte) Math.min(255, Math.abs(gx) + Math.abs(gy));
  }

  /** Maps each channel of a packed pixel through a table. */
  public static void recolour(int[] pixels, int[] table, int[] out, int i) {
    int p = pixels[i];
    out[i] = table[p >> 16 & 0xFF] << 16 | table[p >> 8 & 0xFF] << 8 | table[p & 0xFF];
  }

  /** A step of Conway's game, on a torus. */
  public static void life(byte[] cells, byte[] next, int size, int i) {
    int x = i % size, y = i / size, neighbours = -cells[i];
    for (int dy = -1; dy <= 1; dy++) {
      for (int dx = -1; dx <= 1; dx++) {
        neighbours += cells[(y + dy + size) % size * size + (x + dx + size) % size];
      }
    }
    next[i] = (byte) (neighbours == 3 || neighbours == 2 && cells[i] == 1 ? 1 : 0);
  }

  /** An item is a row. */
  public static void heat(double[][] now, double[][] next, int n, int i) {
    double[] above = now[i], row = now[i + 1], below = now[i + 2], out = next[i];
    for (int j = 0; j < n; j++) out[j] = 0.25 * (above[j + 1] + below[j + 1] + row[j] + row[j + 2]);
  }

  public static void matvec(double[][] matrix, double[] x, double[] y, int n, int i) {
    double sum = 0;
    for (int j = 0; j < n; j++) sum += matrix[i][j] * x[j];
    y[i] = sum;
  }

  /** Scales a row of a flat table to a mean of 0 and a variance of 1. */
  public static void standardize(float[] in, float[] out, int columns, int i) {
    float sum = 0, squares = 0;
    for (int j = 0; j < columns; j++) {
      float v = in[i * columns + j];
      sum += v;
      squares += v * v;
    }
    float mean = sum / columns, deviation = (float) Math.sqrt(squares / columns - mean * mean);
    for (int j = 0; j < columns; j++) out[i * columns + j] = (in[i * columns + j] - mean) / deviation;
  }

  public static void fir(short[] samples, int[] taps, short[] out, int count, int i) {
    long sum = 0;
    for (int k = 0; k < count; k++) sum += (long) samples[i + k] * taps[k];
    out[i] = (short) Math.max(Short.MIN_VALUE, Math.min(Short.MAX_VALUE, sum >> 15));
  }

  public static void search(long[] sorted, long[] keys, int[] found, int n, int i) {
    found[i] = Arrays.binarySearch(sorted, 0, n, keys[i]);
  }

  /** FNV-1a of a record, with SplitMix64's last steps. */
  public static void hash(byte[] records, long[] hashes, int length, int i) {
    long h = 0xCBF29CE484222325L;
    for (int k = 0; k < length; k++) h = (h ^ records[i * length + k] & 0xFF) * 0x100000001B3L;
    h = (h ^ h >>> 30) * 0xBF58476D1CE4E5B9L;
    h = (h ^ h >>> 27) * 0x94D049BB133111EBL;
    hashes[i] = h ^ h >>> 31;
  }

  public static void collatz(int[] steps, int i) {
    int count = 0;
    for (long n = i + 1; n != 1; count++) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    steps[i] = count;
  }

  public static void primes(boolean[] isPrime, int first, int i) {
    int n = first + 2 * i;
    boolean prime = true;
    for (int d = 3; prime && d * d <= n; d += 2) prime = n % d != 0;
    isPrime[i] = prime;
  }

  /** An item counts the bytes of one tile. */
  public static void histogram(byte[] image, int[] counts, int tile, int i) {
    for (int bin = 0; bin < 256; bin++) counts[256 * i + bin] = 0;
    for (int k = 0; k < tile; k++) counts[256 * i + (image[i * tile + k] & 0xFF)]++;
  }

  /** From one word of a dictionary to a query. Both have that length, which is below 32. */
  public static void editDistance(char[] words, char[] query, int[] distance, int length, int i) {
    int[] row = new int[length + 1];
    for (int k = 0; k <= length; k++) row[k] = k;
    for (int j = 1; j <= length; j++) {
      int diagonal = row[0];
      row[0] = j;
      for (int k = 1; k <= length; k++) {
        int replace = diagonal + (words[i * length + j - 1] == query[k - 1] ? 0 : 1);
        diagonal = row[k];
        row[k] = Math.min(replace, Math.min(row[k], row[k - 1]) + 1);
      }
    }
    distance[i] = row[length];
  }

  /** The distance from Sunda Kelapa. */
  public static void haversine(double[] latitude, double[] longitude, double[] km, int i) {
    double from = Math.toRadians(-6.12), to = Math.toRadians(latitude[i]);
    double north = Math.sin((to - from) / 2);
    double east = Math.sin(Math.toRadians(longitude[i] - 106.81) / 2);
    double a = north * north + Math.cos(from) * Math.cos(to) * east * east;
    km[i] = 2 * EARTH_RADIUS_KM * Math.asin(Math.sqrt(a));
  }

  record Complex(double re, double im) {
    Complex minus(Complex z) {
      return new Complex(re - z.re, im - z.im);
    }

    Complex times(Complex z) {
      return new Complex(re * z.re - im * z.im, re * z.im + im * z.re);
    }

    Complex over(Complex z) {
      Complex product = times(new Complex(z.re, -z.im));
      return new Complex(product.re / z.norm(), product.im / z.norm());
    }

    double norm() {
      return re * re + im * im;
    }
  }

  /** How many of Newton's steps lead from a pixel to a cube root of 1. */
  public static void newton(int[] steps, int size, int i) {
    Complex z = new Complex((i % size + 0.5) * 4 / size - 2, (i / size + 0.5) * 4 / size - 2);
    int count = 0;
    for (; count < 50; count++) {
      Complex square = z.times(z), error = square.times(z).minus(new Complex(1, 0));
      if (error.norm() < 1e-12) break;
      z = z.minus(error.over(square.times(new Complex(3, 0))));
    }
    steps[i] = count;
  }
}
