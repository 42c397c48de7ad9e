import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Runs {@link Overheads} under two launchers at once, in short alternate turns, so that both meet
 * the same machine. A difference of a few percent is otherwise lost in its changes of speed.
 *
 * <p>The arguments are the number of turns, the streams' names, and each launcher's words after a
 * {@code --}. For each stream and launcher it prints as {@link Streams} does, with the median time.
 */
public final class Turns {
  private Turns() {}

  private static final class Player implements AutoCloseable {
    private final BufferedReader answers;
    private final PrintWriter requests;
    private String checksum;

    Player(List<String> launcher) throws IOException {
      List<String> words = new ArrayList<>(launcher);
      words.addAll(List.of("-cp", System.getProperty("java.class.path"), "Overheads"));
      Process process =
          new ProcessBuilder(words).redirectError(ProcessBuilder.Redirect.INHERIT).start();
      answers = process.inputReader();
      requests = new PrintWriter(process.outputWriter(), /* autoFlush= */ true);
    }

    double nanosOf(String stream) throws IOException {
      requests.println(stream);
      String[] answer = answers.readLine().split(" ");
      checksum = answer[1];
      return Double.parseDouble(answer[0]);
    }

    void print(String stream, double[] nanos) {
      double[] warm = Arrays.stream(nanos).skip(nanos.length / 2).sorted().toArray();
      System.out.printf(Locale.ROOT, "%s %.9f %s%n", stream, warm[warm.length / 2] / 1e6, checksum);
    }

    @Override
    public void close() {
      requests.close();
    }
  }

  public static void main(String[] args) throws IOException {
    List<String> words = List.of(args);
    int turns = Integer.parseInt(args[0]);
    int firstAt = words.indexOf("--");
    int secondAt = words.lastIndexOf("--");
    try (Player first = new Player(words.subList(firstAt + 1, secondAt));
        Player second = new Player(words.subList(secondAt + 1, args.length))) {
      for (String stream : words.subList(1, firstAt)) {
        double[][] nanos = new double[2][turns];
        for (int turn = 0; turn < turns; turn++) {
          nanos[0][turn] = first.nanosOf(stream);
          nanos[1][turn] = second.nanosOf(stream);
        }
        first.print(stream, nanos[0]);
        second.print(stream, nanos[1]);
      }
    }
  }
}
