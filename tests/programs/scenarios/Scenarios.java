import java.io.IOException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The command: {@code scenarios [PREFIX...] [JAVA-OPTION...]}. It runs each {@link Scenario} whose
 * name has one of the prefixes, or all of them. {@code -Dscale=10} multiplies their sizes.
 */
final class Scenarios {
  private static final List<Class<?>> CLASSES = List.of(Visibility.class, Collector.class,
      Blocking.class, Frames.class, Footprint.class, Surroundings.class);
  private static final int MOST_EXTRA_MEGABYTES = 128;
  private static final int MAX_LOG_LINES = 60;
  private static final int SECONDS_FOR_EACH_SCALE = 60;

  private final List<String> options;
  private final int scale;
  private int runs;
  private int failures;

  private Scenarios(List<String> options) {
    this.options = options;
    scale = options.stream().filter(option -> option.startsWith("-Dscale="))
        .mapToInt(option -> Integer.parseInt(option.split("=")[1])).findAny().orElse(1);
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<String> prefixes = Stream.of(arguments).filter(word -> !word.startsWith("-")).toList();
    Scenarios runner =
        new Scenarios(Stream.of(arguments).filter(word -> word.startsWith("-")).toList());
    List<Method> methods = CLASSES.stream().flatMap(each -> Stream.of(each.getDeclaredMethods()))
        .filter(method -> method.isAnnotationPresent(Scenario.class))
        .filter(method ->
            prefixes.isEmpty() || prefixes.stream().anyMatch(nameOf(method)::startsWith))
        .sorted(Comparator.comparing(Scenarios::nameOf)).toList();
    for (Method method : methods) runner.run(method, method.getAnnotation(Scenario.class));
    System.out.printf("%d runs on Java %d %s, %d failed%n",
        runner.runs, Runtime.version().feature(), runner.options, runner.failures);
    System.exit(runner.runs > 0 && runner.failures == 0 ? 0 : 1);
  }

  private static String nameOf(Method method) {
    return method.getDeclaringClass().getName() + "." + method.getName();
  }

  private void run(Method method, Scenario scenario) throws IOException, InterruptedException {
    int jdk = Runtime.version().feature();
    if (jdk < scenario.firstJdk() || jdk > scenario.lastJdk()) return;
    List<String> arguments = argumentsFor(method, scenario);
    String name = nameOf(method);

    // At a larger scale this also shows that the scenario asks no more than Java gives.
    long mostMegabytes = Long.MAX_VALUE;
    if (scenario.heapMegabytes() > 0 || scale > 1) {
      Jvm.Run plain = attempt(name + " under java", Jvm.java(), arguments, Long.MAX_VALUE);
      if (plain.failure() != null) return;
      mostMegabytes = megabytesOf(plain) + MOST_EXTRA_MEGABYTES;
    }
    attempt(name + " by default", Jvm.sundaJava(), arguments, mostMegabytes);
    List<String> forced = scenario.runsKernels()
        ? Jvm.sundaJava(Jvm.REPORT, scenario.forcedBy()) : Jvm.sundaJava(scenario.forcedBy());
    attempt(name + " with " + scenario.forcedBy(), forced, arguments, mostMegabytes);
  }

  private List<String> argumentsFor(Method method, Scenario scenario) {
    List<String> arguments = new ArrayList<>(List.of(scenario.options()));
    int heap = scenario.heapMegabytes() * scale;
    // The heap is then the same size in every run, and any difference is outside it.
    if (heap > 0) {
      arguments.addAll(List.of("-Xms" + heap + "m", "-Xmx" + heap + "m", "-XX:+AlwaysPreTouch"));
    }
    arguments.add("-Dsunda.relaxed=false");
    arguments.addAll(options);
    String classPath = Jvm.absolute("tests/programs/scenarios.jar") + ":" + Jvm.LIBRARY;
    arguments.addAll(List.of("-cp", classPath, "Stage"));
    arguments.addAll(List.of(method.getDeclaringClass().getName(), method.getName()));
    if (heap > 0) arguments.add("peak");
    return arguments;
  }

  private Jvm.Run attempt(
      String title, List<String> launcher, List<String> arguments, long mostMegabytes)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    Jvm.Run run = Jvm.run(launcher, arguments, Duration.ofSeconds(SECONDS_FOR_EACH_SCALE * scale));
    String failure = run.failure();
    if (failure == null && megabytesOf(run) > mostMegabytes) {
      failure = "needs over " + mostMegabytes + " MB";
    }
    if (failure == null && launcher.contains(Jvm.REPORT)
        && run.kernelItems().values().stream().noneMatch(items -> items > 0)) {
      failure = "runs no item in a kernel";
    }
    runs++;
    System.out.printf("%-6s %5.1f s  %s%s%n", failure == null ? "ok" : "FAILED",
        (System.nanoTime() - start) / 1e9, title,
        megabytesOf(run) > 0 ? ", " + megabytesOf(run) + " MB" : "");
    if (failure == null) return run;
    failures++;
    (failure + "\n" + run.errors() + run.output()).lines().limit(MAX_LOG_LINES)
        .forEach(line -> System.out.println("    " + line));
    return run;
  }

  /** 0 if the scenario did not say. */
  private static long megabytesOf(Jvm.Run run) {
    return run.output().matches("\\d+\n") ? Long.parseLong(run.output().strip()) : 0;
  }
}
