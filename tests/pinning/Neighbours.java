import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * Uses the heap while kernels hold arrays of it. Each case must end, and none needs much memory.
 * Prints "ok" or throws.
 */
public final class Neighbours {
  private static volatile Object sink;
  private static final AtomicInteger finishedStreams = new AtomicInteger();

  private Neighbours() {}

  public static void main(String[] arguments) throws InterruptedException {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          failure.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    keepsResultsWhileRowsMove();
    // These never end, so they also show that the JVM can exit.
    for (int i = 0; i < 3; i++) new ForkJoinPool(1).execute(Neighbours::runForever);
    while (finishedStreams.get() < 3) Thread.sleep(1);
    allocatesWithoutErrors();
    collectsOnRequest();
    runsOutOfMemoryForReal();
    System.out.println("ok");
    System.exit(0);
  }

  private static int mix(int[] row, int rounds) {
    int x = 1;
    for (int k = 0; k < rounds; k++) x = x * 31 + row[k & 511];
    return x;
  }

  private static void keepsResultsWhileRowsMove() throws InterruptedException {
    int rounds = 10_000_000;
    int[][] rows = new int[24][512];
    for (int r = 0; r < rows.length; r++) {
      for (int k = 0; k < 512; k++) rows[r][k] = r * k + 1;
    }
    int[] mixed = new int[rows.length];
    Thread stream =
        new Thread(
            () ->
                IntStream.range(0, rows.length)
                    .parallel()
                    .forEach(r -> mixed[r] = mix(rows[r], rounds)));
    stream.start();
    while (stream.isAlive()) sink = new byte[1000];
    for (int r = 0; r < rows.length; r++) {
      if (mixed[r] != mix(rows[r], rounds)) throw new AssertionError("row " + r);
    }
  }

  /** The Collatz sequence of 0 never reaches 1. */
  private static void runForever() {
    for (int first = 1; ; first = 0) {
      int start = first;
      int[] steps = new int[5000];
      IntStream.range(0, steps.length)
          .parallel()
          .forEach(
              i -> {
                int count = 0;
                for (long x = start + i; x != 1; count++) x = x % 2 == 0 ? x / 2 : 3 * x + 1;
                steps[i] = count;
              });
      finishedStreams.incrementAndGet();
    }
  }

  private static void allocatesWithoutErrors() throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int t = 0; t < 8; t++) {
      threads.add(
          new Thread(
              () -> {
                for (int k = 0; k < 500; k++) sink = new byte[200_000];
              }));
    }
    threads.forEach(Thread::start);
    for (Thread thread : threads) thread.join();
  }

  private static void collectsOnRequest() {
    Object old = new Object();
    for (int i = 0; i < 10; i++) {
      WeakReference<Object> garbage = new WeakReference<>(old);
      old = new Object();
      System.gc();
      if (garbage.get() != null) throw new AssertionError("System.gc() did nothing");
    }
  }

  /** Old garbage needs a full collection, so the second time shows that one can be had. */
  private static void runsOutOfMemoryForReal() {
    for (int i = 0; i < 2; i++) {
      long bytes = fillHeap();
      if (bytes < Runtime.getRuntime().maxMemory() / 2) {
        throw new AssertionError("out of memory after " + bytes + " bytes");
      }
    }
  }

  private static long fillHeap() {
    List<byte[]> kept = new ArrayList<>(10_000);
    int size = 60_000;
    try {
      while (true) kept.add(new byte[size]);
    } catch (OutOfMemoryError expected) {
      return (long) kept.size() * size;
    }
  }
}
