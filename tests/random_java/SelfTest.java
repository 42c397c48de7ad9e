import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Plants a fault in a random program, for the runner to notice and for the reducer to isolate. */
final class SelfTest {
  private static final String RIGHT = "Boolean.hashCode(";

  /** It sees the JVM's frames, which the interpreter does not have. */
  private static final String WRONG =
      "java.util.Objects.hash(Thread.currentThread().getStackTrace().length, ";

  private static final int MAX_LINES_BEFORE = 52;
  private static final int MAX_LINES_AFTER = 20;

  private SelfTest() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Code program = IntStream.range(0, 10_000).mapToObj(Generator::program)
        .filter(each -> isSuitable(each.source(Map.of()))).findFirst().orElseThrow();
    try (Runner runner = new Runner()) {
      testEndings(runner, program.source(Map.of()));
      testReducer(runner, program);
    }
  }

  private static boolean isSuitable(String source) {
    long lines = source.lines().count();
    return lines > 2 * MAX_LINES_AFTER && lines <= MAX_LINES_BEFORE
        && source.contains("\n    sum = sum * 31 + " + RIGHT);
  }

  private static void testEndings(Runner runner, String source)
      throws IOException, InterruptedException {
    List<String> sources = List.of(source, source.replace(RIGHT, WRONG),
        source.replace(RIGHT, "missing("), source.replaceAll("  run\\(.*", ""),
        source.replace("int sum = 0;", "int sum = 0; Runtime.getRuntime().halt(3);"));
    List<Runner.Ending> endings =
        runner.run(sources, "interp").stream().map(Runner.Result::ending).toList();
    check(endings.toString().equals("[AGREES, DIFFERS, REJECTED, REJECTED, CRASHES]"), endings);
  }

  /** Starting the runner for each batch would take too long, so any valid call is the fault. */
  private static void testReducer(Runner runner, Code program)
      throws IOException, InterruptedException {
    Reducer.Judge hasCall = sources -> {
      List<String> valid =
          runner.compilable(sources.stream().filter(s -> s.contains(RIGHT)).toList());
      return sources.stream().map(valid::contains).toList();
    };
    String small = new Reducer(program, hasCall).reduce();
    System.out.print(small);
    check(small.lines().count() <= MAX_LINES_AFTER, "it is large");
    check(hasCall.fail(List.of(small)).get(0), "it has lost the fault");
  }

  private static void check(boolean holds, Object otherwise) {
    if (!holds) throw new AssertionError(otherwise);
  }
}
