import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The command. {@link #USAGE} says what it does. */
final class RandomPrograms {
  private static final String USAGE = """
      usage: programs run SEED COUNT [JAVA-OPTION...]  compare the launchers, from that seed on
             programs print SEED                       print a program
      """;

  private static final int PROGRAMS_IN_A_JVM = 20;
  private static final Duration TIME_LIMIT = Duration.ofMinutes(2);
  private static final int MAX_LOG_LINES = 150;

  private final List<String> options;
  private final Shares shares = new Shares();
  private final Javac javac = new Javac(Path.of(Jvm.LIBRARY));
  private final Path jar = Files.createTempFile("programs", ".jar");

  private RandomPrograms(List<String> options) throws IOException {
    this.options = options;
    jar.toFile().deleteOnExit();
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    String command = String.join(" ", arguments);
    if (!command.matches("run \\d{1,18} [1-9]\\d{0,8}( -\\S+)*|print \\d{1,18}")) {
      System.err.print(USAGE);
      System.exit(2);
    }
    long seed = Long.parseLong(arguments[1]);
    if (arguments[0].equals("print")) {
      System.out.print(Program.of(seed).source());
      return;
    }
    RandomPrograms runner = new RandomPrograms(List.of(arguments).subList(3, arguments.length));
    System.exit(runner.run(seed, Integer.parseInt(arguments[2])) ? 0 : 1);
  }

  /** Stops after the first JVM in which a program fails. */
  private boolean run(long first, int count) throws IOException, InterruptedException {
    for (long seed = first; seed < first + count; seed += PROGRAMS_IN_A_JVM) {
      long end = Math.min(seed + PROGRAMS_IN_A_JVM, first + count);
      if (!compare(LongStream.range(seed, end).mapToObj(Program::of).toList())) return false;
    }
    System.out.printf("%d programs agree on Java %d %s; items in kernels: %s%n",
        count, Runtime.version().feature(), options, shares);
    if (!shares.areFair()) System.out.println("kernels ran too few of the items");
    return shares.areFair();
  }

  private boolean compare(List<Program> programs) throws IOException, InterruptedException {
    Map<String, String> rejected = javac.compile(
        programs.stream().collect(Collectors.toMap(Program::name, Program::source)), jar);
    if (!rejected.isEmpty()) throw new IllegalStateException("javac rejects " + rejected);

    List<String> arguments = argumentsFor(programs);
    Jvm.Run plain = Jvm.run(Jvm.java(), arguments, TIME_LIMIT);
    if (plain.failure() != null) return fails(programs, plain, "under plain `java`");
    Jvm.Run ours = Jvm.run(Jvm.sundaJava(Jvm.REPORT), arguments, TIME_LIMIT);
    if (ours.failure() != null) return fails(programs, ours, "under `sunda java`");

    Map<String, String> expected = byProgram(plain.output());
    Map<String, String> actual = byProgram(ours.output());
    for (Program program : programs) {
      shares.add(program, ours);
      String wanted = expected.get(program.name());
      String got = actual.getOrDefault(program.name(), "");
      if (!got.equals(wanted)) blame(program, "differs", firstDifference(wanted, got));
    }
    boolean hasSameErrors = ours.errors().equals(plain.errors());
    if (!hasSameErrors) System.out.print("`sunda java` prints on stderr:\n" + ours.errors());
    return hasSameErrors && ours.output().equals(plain.output());
  }

  private List<String> argumentsFor(List<Program> programs) {
    long seed = programs.get(0).seed();
    List<String> arguments = new ArrayList<>(List.of(
        "-Xmx128m",
        // Otherwise an exception's text depends on what HotSpot has compiled so far.
        "-XX:-OmitStackTraceInFastThrow",
        "-Djava.util.concurrent.ForkJoinPool.common.parallelism=" + new Dice(seed).between(1, 5),
        "-Dsunda.shuffle=" + seed,
        "-Dsunda.relaxed=false"));
    arguments.addAll(options);
    arguments.addAll(List.of("-cp", jar + ":" + Jvm.LIBRARY, "Jobs"));
    for (Program program : programs) arguments.add(program.name());
    return arguments;
  }

  private static Map<String, String> byProgram(String output) {
    Map<String, String> outputs = new HashMap<>();
    for (String part : output.split("(?m)^== ")) {
      String[] nameAndText = part.split("\n", 2);
      if (nameAndText.length == 2) outputs.put(nameAndText[0], nameAndText[1]);
    }
    return outputs;
  }

  /** Blames the last program that started. */
  private boolean fails(List<Program> programs, Jvm.Run run, String where) throws IOException {
    Map<String, String> outputs = byProgram(run.output());
    Program last = programs.get(Math.max(0, outputs.size() - 1));
    blame(last, run.failure() + " " + where, run.errors() + outputs.getOrDefault(last.name(), ""));
    return false;
  }

  /** The lines that do not start with a space name the jobs. */
  private static String firstDifference(String expected, String actual) {
    List<String> wanted = (expected + "(the end)").lines().toList();
    List<String> got = (actual + "(the end)").lines().toList();
    String job = "";
    int line = 0;
    for (; line < wanted.size() - 1 && wanted.get(line).equals(got.get(line)); line++) {
      if (!wanted.get(line).startsWith(" ")) job = wanted.get(line);
    }
    return "in %s\njava:       %s\nsunda java: %s".formatted(job, wanted.get(line), got.get(line));
  }

  private void blame(Program program, String what, String log) throws IOException {
    String outputs = System.getenv("TEST_UNDECLARED_OUTPUTS_DIR");
    Path folder = outputs != null ? Path.of(outputs) : Files.createTempDirectory("program");
    Path source = Files.writeString(folder.resolve(program.name() + ".java"), program.source());
    System.out.printf("program %d %s, on Java %d %s; its source is %s%n",
        program.seed(), what, Runtime.version().feature(), options, source);
    log.lines().limit(MAX_LOG_LINES).forEach(line -> System.out.println("  " + line));
  }
}
