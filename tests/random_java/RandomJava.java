import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The command. {@link #USAGE} says what it does. */
final class RandomJava {
  private static final String USAGE = """
      usage: random_java run SEED DEVICE=COUNT...  hold programs against the JVM, from that seed on
             random_java print SEED                print a program
             random_java reduce SEED DEVICE        print a small program that fails as that one does
      """;

  private static final int BATCH = 200;
  private static final int MAX_LOG_LINES = 12;

  private RandomJava() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (!String.join(" ", arguments).matches(
        "run \\d{1,18}( [\\w-]+=[1-9]\\d{0,8})+|print \\d{1,18}|reduce \\d{1,18} [\\w-]+")) {
      System.err.print(USAGE);
      System.exit(2);
    }
    long seed = Long.parseLong(arguments[1]);
    boolean succeeded = true;
    try (Runner runner = new Runner()) {
      switch (arguments[0]) {
        case "run" ->
            succeeded = run(runner, seed, List.of(arguments).subList(2, arguments.length));
        case "print" -> print(sourceOf(seed), seed);
        default -> succeeded = reduce(runner, seed, arguments[2]);
      }
    }
    System.exit(succeeded ? 0 : 1);
  }

  private static String sourceOf(long seed) {
    return Generator.program(seed).source(Map.of());
  }

  private static void print(String source, long seed) {
    System.out.print(source.replace(Generator.CLASS, "Seed" + seed + "Test"));
  }

  private static boolean reduce(Runner runner, long seed, String device)
      throws IOException, InterruptedException {
    Runner.Ending ending = runner.run(List.of(sourceOf(seed)), device).get(0).ending();
    if (ending == Runner.Ending.AGREES) {
      System.err.println("program " + seed + " agrees with the JVM on " + device);
      return false;
    }
    String source = new Reducer(Generator.program(seed), runner.judge(device, ending)).reduce();
    print(source, seed);
    System.err.print(runner.run(List.of(source), device).get(0).log());
    return true;
  }

  /** Each device has programs of its own. One that the machine lacks is passed over. */
  private static boolean run(Runner runner, long firstSeed, List<String> orders)
      throws IOException, InterruptedException {
    List<Boolean> passed = new ArrayList<>();
    long seed = firstSeed;
    for (String order : orders) {
      String[] parts = order.split("=");
      long end = seed + Integer.parseInt(parts[1]);
      try {
        passed.add(runOn(runner, parts[0], seed, end));
      } catch (Runner.Unavailable e) {
        System.out.println(e.getMessage());
      }
      seed = end;
    }
    return !passed.isEmpty() && !passed.contains(false);
  }

  private static boolean runOn(Runner runner, String device, long first, long end)
      throws IOException, InterruptedException {
    Tally tally = new Tally(device);
    for (long seed = first; seed < end; ) {
      List<String> sources =
          LongStream.range(seed, Math.min(seed + BATCH, end))
              .mapToObj(RandomJava::sourceOf).toList();
      for (Runner.Result result : runner.run(sources, device)) {
        tally.add(result);
        if (result.ending() != Runner.Ending.AGREES) {
          System.out.printf("program %d %s; try `reduce %d %s`%n%s%n",
              seed, result.ending(), seed, device, startOf(result.log()).indent(2));
        }
        seed++;
      }
    }
    System.out.println(tally);
    return tally.passes();
  }

  private static String startOf(String log) {
    return log.lines().limit(MAX_LOG_LINES).collect(Collectors.joining("\n"));
  }
}
