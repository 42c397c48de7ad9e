import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs a program in another process, on the JDK that runs this one. */
final class Jvm {
  /**
   * How a process ended.
   *
   * @param failure null if it exited with status 0
   * @param kernelItems by site, the items that kernels finished, if a report was asked for
   */
  record Run(String failure, String output, String errors, Map<String, Long> kernelItems) {}

  /** What the programs build on. */
  static final String LIBRARY = absolute("tests/programs/library.jar");

  /** Asks {@code sunda java} for the report that {@link Run#kernelItems} comes from. */
  static final String REPORT = "--report=report.json";

  private static final String HOME = System.getProperty("java.home");
  private static final Pattern SITE =
      Pattern.compile("\"site\": \"(.*?)\".*?\"items\": (\\d+).*?\"resumed_on_host\": (\\d+)",
          Pattern.DOTALL);

  private Jvm() {}

  static List<String> java() {
    return List.of(HOME + "/bin/java");
  }

  /** The variable SUNDA names another build's command. */
  static List<String> sundaJava(String... options) {
    String sunda = System.getenv().getOrDefault("SUNDA", "tools/sunda");
    List<String> words = new ArrayList<>(List.of(absolute(sunda), "java"));
    words.addAll(List.of(options));
    return words;
  }

  static String absolute(String path) {
    return Path.of(path).toAbsolutePath().toString();
  }

  static Run run(List<String> launcher, List<String> arguments, Duration limit)
      throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("jvm");
    Path output = folder.resolve("output");
    Path errors = folder.resolve("errors");
    Path report = folder.resolve("report.json");
    List<String> words = new ArrayList<>(launcher);
    // The JVM's own warnings, such as that an allocation had to be retried, are not the program's.
    words.addAll(List.of("-Xlog:disable", "-XX:-CreateCoredumpOnCrash", "-XX:+ErrorFileToStderr"));
    words.addAll(arguments);
    ProcessBuilder builder = new ProcessBuilder(words).directory(folder.toFile())
        .redirectOutput(output.toFile()).redirectError(errors.toFile());
    builder.environment().put("JAVA_HOME", HOME);

    String failure = await(builder.start(), limit);
    Run run = new Run(failure, take(output), take(errors), kernelItemsIn(take(report)));
    Files.delete(folder);
    return run;
  }

  private static String await(Process process, Duration limit)
      throws IOException, InterruptedException {
    if (process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
      return process.exitValue() == 0 ? null : "exits with status " + process.exitValue();
    }
    // The JVM then adds its threads' stacks to the output.
    new ProcessBuilder("bash", "-c", "kill -QUIT " + process.pid()).start().waitFor();
    process.waitFor(2, TimeUnit.SECONDS);
    process.destroyForcibly().waitFor();
    return "hangs";
  }

  private static String take(Path file) throws IOException {
    if (!Files.exists(file)) return "";
    String text = new String(Files.readAllBytes(file), ISO_8859_1);
    Files.delete(file);
    return text;
  }

  private static Map<String, Long> kernelItemsIn(String report) {
    Map<String, Long> items = new HashMap<>();
    for (Matcher site = SITE.matcher(report); site.find(); ) {
      long finished = Long.parseLong(site.group(2)) - Long.parseLong(site.group(3));
      items.merge(site.group(1), finished, Long::sum);
    }
    return items;
  }
}
