import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** The program that launcher_test.sh runs. */
public final class Sample {
  private Sample() {}

  public static void main(String[] args) throws IOException {
    int squares = IntStream.range(0, 100).parallel().map(i -> i * i).sum();
    switch (args[0]) {
      case "clock" -> IntStream.range(0, 2000).parallel().mapToLong(i -> System.nanoTime()).max();
      case "libraries" -> System.out.println(Files.readString(Path.of("/proc/self/maps")));
      default -> System.out.println(List.of(args) + " " + squares);
    }
  }
}
