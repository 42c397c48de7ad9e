import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes switches: dense, sparse and on an enum; with colons, with arrows and as expressions. */
final class Switches {
  /** The last of the labels is the default. */
  private record Selection(Code selector, List<String> labels) {}

  private final Generator g;
  private final Dice dice;

  Switches(Generator generator) {
    g = generator;
    dice = generator.dice;
  }

  Code statement(Scope scope) {
    Selection selection = select(scope);
    List<String> labels = selection.labels();
    boolean hasArrows = dice.oneIn(2);
    if (dice.oneIn(3)) labels.remove(labels.size() - 1);
    if (!hasArrows) labels.add(dice.below(labels.size()), labels.remove(labels.size() - 1));
    List<Code> arms = new ArrayList<>();
    for (String label : labels) {
      Scope arm = scope.inner().withJumps("break;");
      boolean mustEnd = arms.size() == labels.size() - 1 || !hasArrows;
      Code block = mustEnd ? g.statements.block(arm) : g.statements.blockThatMayJump(arm);
      Code end = hasArrows || dice.oneIn(3) ? Code.NOTHING : Statements.line("break;");
      arms.add(Code.of("## {\n#\n#\n}", label, hasArrows ? " ->" : ":", block, end)
          .named(dice.name("arm")));
    }
    return Statements.line("switch (#) {\n#\n}", selection.selector(), Code.join("\n", arms));
  }

  /** Null if there may be no more blocks. */
  Code expression(Type type, Scope scope) {
    if (scope.nesting <= 0) return null;
    Selection selection = select(scope.inner());
    List<Code> arms = new ArrayList<>();
    for (String label : selection.labels()) {
      Scope arm = scope.inner();
      arm.jumps.clear();
      arm.returns = null;
      // Without the cast, javac takes `yield (new int[] {1, 2})` for a call.
      Code code = dice.oneIn(3) && g.statements.fuel > 0
          ? Code.of("# -> {\n#\nyield (#) #;\n}", label, g.statements.sequence(arm, 2), type,
              g.expressions.of(type, arm, 1))
          : Code.of("# -> #;", label, g.expressions.of(type, arm, 1));
      arms.add(label.equals("default") ? code : code.named(dice.name("arm")));
    }
    // The cast keeps the type from depending on where it is used.
    return Code.of("((#) switch (#) {\n#\n})", type, selection.selector(), Code.join("\n", arms));
  }

  private Selection select(Scope scope) {
    if (dice.sometimes(Feature.ENUMS, 1)) {
      return new Selection(g.expressions.of(Type.ENUM, scope, 1), group(Classes.CONSTANTS));
    }
    Code any = g.expressions.of(Type.INT, scope, dice.between(0, 1));
    return switch (dice.below(4)) {
      case 0 -> new Selection(Code.of("# % 5", any), group(range(-4, 9, 1)));
      case 1 -> new Selection(Code.of("# << 29", any), group(range(0, 8, 1 << 29)));
      case 2 -> new Selection(any, group(range(-2, 12, 1)));
      default -> new Selection(Code.of("# & 7", any), group(range(0, 8, 1)));
    };
  }

  private static List<String> range(int first, int count, int step) {
    return IntStream.range(0, count).mapToObj(n -> Integer.toString(first + n * step)).toList();
  }

  private List<String> group(List<String> constants) {
    List<String> left = new ArrayList<>(constants);
    List<String> labels = new ArrayList<>();
    for (int arms = dice.between(1, 4); arms > 0 && left.size() > 1; arms--) {
      labels.add(dice.several(1, Math.min(3, left.size()),
          () -> left.remove(dice.below(left.size())))
          .stream().collect(Collectors.joining(", ", "case ", "")));
    }
    labels.add("default");
    return labels;
  }
}
