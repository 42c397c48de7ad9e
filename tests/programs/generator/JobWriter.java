import java.util.List;
import java.util.Locale;

/** Writes the body of a job: a method that makes some data, calls one stream, and prints. */
final class JobWriter {
  enum Kind {
    /** Items write results, and announce them to a thread that is waiting. */
    PUBLISH(3),
    /** Items add to counters, and so do other threads. */
    COUNT(2),
    /** Items change arrays and objects, around rare branches. */
    UPDATE(2),
    /** A few items wait for other threads. */
    BLOCK(1),
    /** Items call {@code Math}, and every result is kept. */
    MATH(4),
    REDUCE(5),
    /** The stream may end early, at a match or an exception. */
    STOP(1);

    final int weight;

    Kind(int weight) {
      this.weight = weight;
    }

    /** The start of its methods' names. */
    String stem() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Statements of the item {@code i}, and an expression that shows their effect to a thread. */
  private record Effect(String statements, String observation) {}

  private final Dice dice;
  private final int items;
  private final Draft draft = new Draft();
  private final Formulas formulas;
  private final RareBranches rare;
  private final Source source;

  JobWriter(Dice dice, int items) {
    this.dice = dice;
    this.items = items;
    formulas = new Formulas(dice);
    rare = new RareBranches(dice, draft, items);
    source = Source.any(dice);
  }

  String write(Kind kind) {
    String body = draft.around(switch (kind) {
      case PUBLISH -> publish();
      case COUNT -> forEach(count() + rare.perhaps(4) + count());
      case UPDATE -> forEach(rare.perhaps(2) + update() + rare.perhaps(2) + update());
      case BLOCK -> block();
      case MATH -> math();
      case REDUCE -> reduce();
      case STOP -> dice.oneIn(2) ? search() : fail();
    });
    String cells = body.contains("cells") ? "Kit.Cell[] cells = Kit.cells(n);\n" : "";
    return "int n = " + items + ";\n" + cells + body;
  }

  private String forEach(String statements) {
    return source.through("forEach", statements) + ";";
  }

  private String map(Primitive type, String statements, String value) {
    return source.through(type.mapFrom(source.element()), statements + "return " + value + ";");
  }

  private static String printing(String expression) {
    return "job.print(\"result\", " + expression + ");";
  }

  private Primitive anyType() {
    return dice.among(List.of(Primitive.values()));
  }

  private String publish() {
    Effect result = plainWrite(formulas.exact(Primitive.LONG, "i"));
    Effect announcement = announcement();
    draft.before("long[] seen = job.consume(n, i -> %s, i -> %s);",
        announcement.observation(), result.observation());
    draft.print("seen", "seen");
    return forEach(rare.perhaps(5) + result.statements() + "\n" + announcement.statements());
  }

  private Effect plainWrite(String value) {
    String place = dice.either("results[i]", "cells[i].value", "cells[i].row[1]", "cells[i].box");
    if (place.startsWith("results")) draft.before("long[] results = new long[n];");
    if (!place.endsWith("box")) return new Effect(place + " = " + value + ";", place);
    return new Effect(place + " = new Kit.Box(" + value + ");",
        "cells[i].box == null ? 0 : cells[i].box.value");
  }

  private Effect announcement() {
    return dice.<Effect>choice()
        .or(4, () -> {
          draft.before("%1$s ready = new %1$s(n);",
              dice.either("AtomicIntegerArray", "AtomicLongArray"));
          String write = dice.either("set(i, 1)", "lazySet(i, 1)", "incrementAndGet(i)",
              "getAndAdd(i, 5)");
          return new Effect("ready." + write + ";", "ready.get(i) != 0");
        })
        .or(2, () -> new Effect("cells[i].isReady = true;", "cells[i].isReady"))
        .or(2, () -> new Effect(
            "cells[i].stamp." + dice.either("set(1);", "incrementAndGet();"),
            "cells[i].stamp.get() != 0"))
        .or(1, () -> {
          draft.before("AtomicReferenceArray<Kit.Box> boxes = new AtomicReferenceArray<>(n);");
          return new Effect("boxes.set(i, new Kit.Box(i + 1));",
              "boxes.get(i) != null && boxes.get(i).value == i + 1");
        })
        .or(1, () -> {
          draft.before("AtomicInteger left = new AtomicInteger(n);");
          return new Effect("left.decrementAndGet();", "left.get() == 0");
        })
        .make();
  }

  /** Adds to a counter of the whole program, or to one that a rival thread keeps adding to. */
  private String count() {
    String amount = formulas.exact(Primitive.INT, "i");
    if (dice.oneIn(3)) {
      return dice.either("TOTAL.addAndGet(%s);\n", "ADDER.add(%s);\n",
          "BINS.incrementAndGet((%s) & 15);\n").formatted(amount);
    }
    record Counter(String type, String arguments, String add, String read) {}
    Counter counter = dice.among(List.of(
        new Counter("AtomicInteger", "", "getAndAdd(%s)", "get()"),
        new Counter("AtomicLong", "", "addAndGet(%s)", "get()"),
        new Counter("LongAdder", "", "add(%s)", "sum()"),
        new Counter("AtomicLongArray", dice.either("4", "4000"), "addAndGet(3, %s)", "get(3)")));
    String name = dice.name("counter");
    String add = name + "." + counter.add() + ";";
    draft.before("%1$s %2$s = new %1$s(%3$s);", counter.type(), name, counter.arguments());
    draft.before("int[] %sRival = {0};", name);
    draft.before("job.beside(() -> { %s %sRival[0]++; });", add.formatted("1"), name);
    draft.print(name, "%1$s.%2$s - %1$sRival[0]".formatted(name, counter.read()));
    return add.formatted(amount) + "\n";
  }

  /** An item that ran twice shows in a compound assignment. */
  private String update() {
    String assignment = dice.either("=", "+=", "-=");
    if (dice.oneIn(3)) {
      String place = dice.either("value", "row[2]");
      draft.print(place,
          "Arrays.stream(cells).mapToLong(cell -> cell.%s).toArray()".formatted(place));
      return "cells[i].%s %s %s;\n"
          .formatted(place, assignment, formulas.exact(Primitive.LONG, "i"));
    }
    Primitive type = anyType();
    return "%s[i] %s %s;\n".formatted(printedArray(type), assignment, formulas.exact(type, "i"));
  }

  private String printedArray(Object elementType) {
    String name = dice.name("array");
    draft.before("%1$s[] %2$s = new %1$s[n];", elementType, name);
    draft.print(name, name);
    return name;
  }

  private String block() {
    String wait = dice.oneIn(3) ? rare.asking() : rare.blocking();
    return forEach(dice.oneIn(2) ? wait + update() : update() + wait);
  }

  private String math() {
    Primitive type = dice.oneIn(2) ? Primitive.DOUBLE : anyType();
    String value = formulas.math(type, "i");
    return dice.<String>choice()
        .or(3, () -> printing(map(type, rare.perhaps(4), value) + ".toArray()"))
        .or(2, () -> forEach(
            "%s[i] = %s;\n%s".formatted(printedArray(type), value, rare.perhaps(4))))
        .or(1, () -> forEach("%s[i] = (float) (%s * 0.5);".formatted(printedArray("float"), value)))
        .or(1, () -> "Arrays.parallelSetAll(%s, i -> %s);".formatted(printedArray(type), value))
        .make();
  }

  private String reduce() {
    Primitive type = dice.oneIn(3) ? anyType() : Primitive.DOUBLE;
    String value = dice.oneIn(6) ? formulas.math(type, "i") : formulas.exact(type, "i");
    String stream = map(type, rare.perhaps(4) + (dice.oneIn(8) ? count() : ""), value);
    boolean filters = dice.oneIn(3);
    if (filters) stream += ".filter(v -> " + formulas.predicate(type) + ")";
    if (type != Primitive.DOUBLE && dice.oneIn(3)) {
      stream += dice.either(".asDoubleStream()", ".mapToDouble(v -> v / 7.0)");
      type = Primitive.DOUBLE;
    }
    String reducer = formulas.reducer(type);
    return printing(stream + dice.<String>choice()
        .or(3, () -> ".sum()")
        .or(1, () -> ".average()")
        .or(1, () -> dice.either(".min()", ".max()"))
        .or(filters ? 2 : 0, () -> ".count()")
        .or(5, () -> ".reduce(" + reducer + ")")
        .or(1, () -> ".mapToObj(v -> v * 0.1f).reduce((a, b) -> a + b)")
        .make());
  }

  private String search() {
    Primitive type = anyType();
    String stream = map(type, "", "i == %d ? -1 : %s"
        .formatted(dice.below(2 * items + 1), formulas.exact(type, "i")));
    return printing(stream + ".anyMatch(v -> v == -1)");
  }

  /** Which other items run is left to chance, so only the exception is printed. */
  private String fail() {
    String statements = "if (i == %d) { %s }\n".formatted(dice.below(items + 1), rare.throwing());
    Primitive type = anyType();
    String stream = map(type, statements, formulas.exact(type, "i"));
    return """
        try {
        %s} catch (RuntimeException thrown) {
          job.print("thrown", Kit.describe(thrown));
        }""".formatted(printing(stream + dice.either(".sum()", ".toArray()")).indent(2));
  }
}
