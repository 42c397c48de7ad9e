import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The program that launcher_test.sh runs. */
public final class Sample {
  private Sample() {}

  public static void main(String[] args) throws IOException {
    int squares = IntStream.range(0, 100).parallel().map(i -> i * i).sum();
    switch (args[0]) {
      case "clock" -> readClock();
      case "daemon" -> exitWhileLaunching();
      case "libraries" -> System.out.println(Files.readString(Path.of("/proc/self/maps")));
      default -> System.out.println(List.of(args) + " " + squares);
    }
  }

  /** Until Sunda has had the time to compile it, which its thread shows by coming and going. */
  private static void readClock() {
    for (boolean hasBegun = false, isCompiling = false; !hasBegun || isCompiling; ) {
      IntStream.range(0, 200_000).parallel().mapToLong(i -> System.nanoTime()).max();
      isCompiling =
          Thread.getAllStackTraces().keySet().stream()
              .anyMatch(thread -> thread.getName().equals("Sunda compiler"));
      hasBegun |= isCompiling;
    }
  }

  /** The JVM ends when main does, and JVMTI stops answering the other threads. */
  private static void exitWhileLaunching() {
    Semaphore launched = new Semaphore(0);
    Runnable launcher =
        () -> {
          Number[] numbers = {1, 2L, 3f};
          while (true) {
            Stream.of(numbers).parallel().mapToInt(Number::intValue).sum();
            launched.release();
          }
        };
    for (int i = 0; i < 2; i++) {
      Thread thread = new Thread(launcher);
      thread.setDaemon(true);
      thread.start();
    }
    launched.acquireUninterruptibly(100);
  }
}
