import java.util.EnumMap;
import java.util.Map;

/**
 * A whole program, made from a seed. Its threads call parallel streams at the same time. It has no
 * data race, so every run on one JDK prints the same.
 *
 * @param items how many its streams have in all, by the kind of job
 */
record Program(long seed, String source, Map<JobWriter.Kind, Long> items) {
  private static final String TEMPLATE = """
      import java.util.*;
      import java.util.concurrent.atomic.*;
      import java.util.function.*;
      import java.util.logging.*;
      import java.util.stream.*;

      public final class Program%d {
        static final AtomicLong TOTAL = new AtomicLong();
        static final LongAdder ADDER = new LongAdder();
        static final AtomicIntegerArray BINS = new AtomicIntegerArray(16);

        public static void main(String[] arguments) throws Exception {
          Jobs jobs = new Jobs();
      %s    jobs.finish();
          System.out.println(TOTAL + " " + ADDER + " " + BINS);
        }
      %s}
      """;

  static Program of(long seed) {
    Dice dice = new Dice(seed);
    StringBuilder starts = new StringBuilder();
    StringBuilder methods = new StringBuilder();
    Map<JobWriter.Kind, Long> items = new EnumMap<>(JobWriter.Kind.class);
    if (dice.oneIn(2)) starts.append("jobs.startAllocating(%d);\n".formatted(64 << dice.below(14)));
    for (int jobs = dice.between(2, 5); jobs > 0; jobs--) {
      JobWriter.Kind kind = anyKind(dice);
      String name = dice.name(kind.stem());
      int size = dice.oneIn(6) ? dice.below(70) : dice.between(1000, 20_000);
      int calls = dice.between(1, 3);
      String thread = dice.either("platform()", "virtual()", "pool(" + dice.between(1, 9) + ")");
      starts.append("jobs.start(\"%1$s\", Threads.%2$s, %3$d, Program%4$d::%1$s);\n"
          .formatted(name, thread, calls, seed));
      methods.append("\n  static void %s(Job job, int call) throws Exception {\n%s  }\n"
          .formatted(name, new JobWriter(dice, size).write(kind).indent(4)));
      items.merge(kind, (long) size * calls, Long::sum);
    }
    return new Program(seed, TEMPLATE.formatted(seed, starts.toString().indent(4), methods), items);
  }

  private static JobWriter.Kind anyKind(Dice dice) {
    Dice.Choice<JobWriter.Kind> choice = dice.choice();
    for (JobWriter.Kind kind : JobWriter.Kind.values()) choice.or(kind.weight, () -> kind);
    return choice.make();
  }

  String name() {
    return "Program" + seed;
  }
}
