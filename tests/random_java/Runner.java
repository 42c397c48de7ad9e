import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Gives programs to the conformance runner, which holds a device against the JVM with the verifier
 * on, and reads its output. That is another process, so a crash or a hang costs only one program.
 */
final class Runner implements AutoCloseable {
  enum Ending {
    AGREES,
    /** By javac, or because it launches nothing, as a reduced one may. */
    REJECTED,
    /** From the JVM. */
    DIFFERS,
    /** By Sunda, because every item would leave the device. */
    REFUSED,
    /** With any other refusal or error, such as a complaint of the verifier. */
    FAILS,
    CRASHES,
    HANGS
  }

  /** Of all the launches of a program. */
  record Items(long started, long onHost, Map<Case.Cause, Long> exits) {}

  record Result(Ending ending, String log) {
    Items items() {
      long started = 0;
      long onHost = 0;
      Map<Case.Cause, Long> exits = new HashMap<>();
      for (Matcher launch = ITEMS.matcher(log); launch.find(); ) {
        onHost += Long.parseLong(launch.group(1));
        started += Long.parseLong(launch.group(2));
        String[] counts = launch.group(3).split(" ");
        for (Case.Cause cause : Case.Cause.values()) {
          long count = Long.parseLong(counts[cause.ordinal()]);
          if (count > 0) exits.merge(cause, count, Long::sum);
        }
      }
      return new Items(started, onHost, exits);
    }
  }

  private static final Path CONFORMANCE = Path.of("tests/java/conformance").toAbsolutePath();
  private static final Duration MAX_SILENCE = Duration.ofMinutes(2);

  /** These start sooner, and keep the identity of every box. */
  private static final String JVM_OPTIONS =
      "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-CreateCoredumpOnCrash";

  private static final Pattern START = Pattern.compile("\\[ RUN +] \\w+\\.(\\w+)\\.\\w+\n");
  private static final Pattern END = Pattern.compile("\\[ +(OK|FAILED) +] ");
  private static final Pattern ITEMS =
      Pattern.compile("(\\d+) of (\\d+) items finished on the host;.*: ([\\d ]+)");

  private final Javac javac = new Javac(Path.of("tests/java/suite.jar"));
  private final Path folder = Files.createTempDirectory("random_java");
  private final Path jar = folder.resolve("tests.jar");
  private final Path log = folder.resolve("log");

  Runner() throws IOException {}

  /** Thrown for a device that this machine lacks. */
  static final class Unavailable extends IOException {
    private static final long serialVersionUID = 1;

    Unavailable(String reason) {
      super(reason);
    }
  }

  /** The results are in the order of the sources, whose class is {@link Generator#CLASS}. */
  List<Result> run(List<String> sources, String device) throws IOException, InterruptedException {
    Map<String, String> named = byClass(sources);
    Map<String, Result> results = new HashMap<>();
    javac.compile(named, jar)
        .forEach((name, complaint) -> results.put(name, new Result(Ending.REJECTED, complaint)));
    while (results.size() < named.size()) results.putAll(runAllBut(results.keySet(), device));
    return named.keySet().stream().map(results::get).toList();
  }

  /** Those that javac takes. */
  List<String> compilable(List<String> sources) throws IOException {
    Set<String> rejected = javac.compile(byClass(sources), jar).keySet();
    return IntStream.range(0, sources.size()).filter(n -> !rejected.contains(classOf(n)))
        .mapToObj(sources::get).toList();
  }

  /** Takes it for the fault if a program ends so. */
  Reducer.Judge judge(String device, Ending ending) {
    return sources -> run(sources, device).stream().map(each -> each.ending() == ending).toList();
  }

  @Override
  public void close() throws IOException {
    try (var files = Files.list(folder)) {
      for (Path file : files.toList()) Files.delete(file);
    }
    Files.delete(folder);
  }

  private static String classOf(int number) {
    return "Random" + number + "Test";
  }

  private static Map<String, String> byClass(List<String> sources) {
    Map<String, String> named = new LinkedHashMap<>();
    for (String source : sources) {
      String name = classOf(named.size());
      named.put(name, source.replace(Generator.CLASS, name));
    }
    return named;
  }

  /** It gets through one test at least. */
  private Map<String, Result> runAllBut(Collection<String> done, String device)
      throws IOException, InterruptedException {
    String filter = device.replace('-', '_') + ".*-"
        + done.stream().map(name -> "*." + name + ".*").collect(Collectors.joining(":"));
    ProcessBuilder command =
        new ProcessBuilder(CONFORMANCE.toString(), "--gtest_filter=" + filter, jar.toString())
            .directory(folder.toFile()).redirectErrorStream(true).redirectOutput(log.toFile());
    // What Bazel tells a test is not meant for GoogleTest in another process.
    command.environment().keySet().removeIf(name -> name.matches("G?TEST.*|XML_OUTPUT_FILE"));
    command.environment().put("JAVA_TOOL_OPTIONS", JVM_OPTIONS);
    Process process = command.start();
    boolean hangs = hangs(process);
    String output = new String(Files.readAllBytes(log), StandardCharsets.UTF_8);

    Map<String, Result> results = new HashMap<>();
    for (Matcher start = START.matcher(output); start.find(); ) {
      results.put(start.group(1), resultOf(output.substring(start.end()), hangs));
    }
    if (results.isEmpty()) throw whyNothingRan(output, device);
    if (process.exitValue() != 0
        && results.values().stream().allMatch(each -> each.ending() == Ending.AGREES)) {
      throw new IOException("every test passed, but the runner failed:\n" + output);
    }
    return results;
  }

  private boolean hangs(Process process) throws IOException, InterruptedException {
    while (!process.waitFor(1, TimeUnit.SECONDS)) {
      if (Files.getLastModifiedTime(log).toInstant().plus(MAX_SILENCE).isBefore(Instant.now())) {
        process.destroyForcibly().waitFor();
        return true;
      }
    }
    return false;
  }

  private static Result resultOf(String rest, boolean hangs) {
    Matcher end = END.matcher(rest);
    if (!end.find()) return new Result(hangs ? Ending.HANGS : Ending.CRASHES, rest);
    String log = rest.substring(0, end.start());
    if (end.group(1).equals("OK")) return new Result(Ending.AGREES, log);
    if (log.contains("Value of: cases")) return new Result(Ending.REJECTED, log);
    if (log.contains("every work item")) return new Result(Ending.REFUSED, log);
    return new Result(log.contains("status.ok()") ? Ending.FAILS : Ending.DIFFERS, log);
  }

  /** The runner starts with a line for each device that it knows. */
  private static IOException whyNothingRan(String output, String device) {
    return output.lines().filter(line -> line.startsWith(device + ": unavailable: ")).findFirst()
        .<IOException>map(Unavailable::new)
        .orElse(new IOException("nothing ran on " + device + ":\n" + output));
  }
}
