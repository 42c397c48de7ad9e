/**
 * Prints the best time, in nanoseconds, of one workload as a parallel stream. The arguments are the
 * method that makes it, as in {@code Workloads.saxpy}, and {@code full} or {@code small}.
 */
public final class LoneStream {
  private static final int RUNS = 13;
  /** Enough for HotSpot's top tier, which shares the cores with the stream. */
  private static final long NANOSECONDS = 1_000_000_000;

  private LoneStream() {}

  public static void main(String[] arguments) throws ReflectiveOperationException {
    String[] name = arguments[0].split("\\.");
    boolean small = arguments[1].equals("small");
    Workload workload =
        (Workload)
            Class.forName(name[0]).getDeclaredMethod(name[1], boolean.class).invoke(null, small);

    long end = System.nanoTime() + NANOSECONDS, best = Long.MAX_VALUE;
    int runs = 0;
    do {
      long start = System.nanoTime();
      Workload.runStream(workload);
      best = Math.min(best, System.nanoTime() - start);
    } while (!small && (++runs < RUNS || System.nanoTime() < end));
    System.out.println(best);
  }
}
