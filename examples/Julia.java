import java.util.stream.IntStream;

/** An ordinary program with a parallel stream. It knows nothing of Sunda. */
public final class Julia {
  private static final int SIDE = 1000;

  private Julia() {}

  private static int escapeTime(float x, float y) {
    int n = 0;
    for (; n < 200 && x * x + y * y < 4; n++) {
      float next = x * x - y * y - 0.8f;
      y = 2 * x * y + 0.156f;
      x = next;
    }
    return n;
  }

  public static void main(String[] args) {
    int[] picture = new int[SIDE * SIDE];
    long best = Long.MAX_VALUE;
    for (int frame = 0; frame < 8; frame++) {
      long start = System.nanoTime();
      IntStream.range(0, picture.length)
          .parallel()
          .forEach(i -> picture[i] = escapeTime(i % SIDE * 0.003f - 1.5f, i / SIDE * 0.002f - 1));
      best = Math.min(best, System.nanoTime() - start);
    }
    System.out.printf("checksum %d, %.1f ms a frame%n", IntStream.of(picture).sum(), best / 1e6);
  }
}
