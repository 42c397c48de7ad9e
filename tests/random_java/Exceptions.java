import java.util.ArrayList;
import java.util.List;

/** Writes try and throw statements. */
final class Exceptions {
  private static final String OWN = "Failure";

  /** None extends another. */
  private static final List<String> CLASSES = List.of(OWN, "IllegalStateException",
      "ArithmeticException", "IndexOutOfBoundsException", "NullPointerException",
      "ClassCastException | ArrayStoreException | NegativeArraySizeException");

  private final Generator g;
  private final Dice dice;
  private boolean usesOwnClass;

  Exceptions(Generator generator) {
    g = generator;
    dice = generator.dice;
  }

  Code declaration() {
    if (!usesOwnClass) return Code.NOTHING;
    return Code.of("""
        static final class # extends RuntimeException {
        final int code;
        #(int code) {
        this.code = code;
        }
        }""", OWN, OWN).named(OWN);
  }

  Code tryStatement(Scope scope) {
    Scope covered = scope.inner();
    covered.isInTry = true;
    boolean catches = !dice.oneIn(5);
    boolean provokes = catches && dice.oneIn(2);
    Code start = provokes ? Statements.lines(List.of(g.statements.block(covered), failure(covered)))
        : Code.NOTHING;
    Code body = catches ? g.statements.blockThatMayJump(covered) : g.statements.block(covered);
    List<Code> clauses = new ArrayList<>();
    List<String> classes = new ArrayList<>(CLASSES);
    for (int n = catches ? dice.below(3) : 0; n > 0; n--) {
      clauses.add(handler(classes.remove(dice.below(classes.size())), scope));
    }
    if (catches && (provokes || clauses.isEmpty() || !dice.oneIn(3))) {
      clauses.add(handler("RuntimeException", scope));
    }
    if (!catches || dice.oneIn(3)) {
      clauses.add(Code.of(" finally {\n#\n}", g.statements.block(scope.inner()))
          .named(dice.name("clause")));
    }
    return Statements.line("try {\n#\n#\n}#", start, body, Code.join("", clauses));
  }

  /** One that is thrown often comes to be caught on the device. */
  Code conditionalThrow(Scope scope) {
    boolean isOften = scope.isInTry && dice.oneIn(2);
    Code condition = isOften ? g.expressions.condition(scope) : g.expressions.rarely(scope);
    Code exception = switch (dice.below(4)) {
      case 0 -> Code.of("new IllegalStateException(\"bad\")");
      case 1 -> Code.of("new IllegalStateException(\"bad \" + #)",
          g.expressions.of(Type.INT, scope, 0));
      default -> {
        usesOwnClass = true;
        yield Code.of("new #(#)", OWN, g.expressions.of(Type.INT, scope, 1));
      }
    };
    return Statements.line("if (#) throw #;", condition, exception);
  }

  /** It throws for many items. */
  private Code failure(Scope scope) {
    if (dice.oneIn(2)) return conditionalThrow(scope);
    String template = dice.either("# /= # & 3;", "# += (new int[] {3, 5, 7})[# & 3];",
        "# += new int[(# & 3) - 1].length;",
        "# += ((# & 3) == 0 ? (int[]) null : new int[2]).length;");
    return Statements.line(template, scope.sum, g.expressions.of(Type.INT, scope));
  }

  private Code handler(String caught, Scope scope) {
    String name = dice.name("e");
    Scope inner = scope.inner();
    if (caught.equals(OWN)) {
      usesOwnClass = true;
      inner.with(new Variable(name + ".code", Type.INT, Variable.Use.CONSTANT));
    }
    // That of a failed cast may name a lambda's class, which Java leaves open.
    boolean readsMessage = !caught.matches("Runtime.*|ClassCast.*") && dice.oneIn(6);
    Code mark = readsMessage
        ? Statements.line("# += String.valueOf(#.getMessage()).length();", scope.sum, name)
        : Statements.line("# += #;", scope.sum, dice.between(100, 999));
    Code rethrow = scope.isInTry && dice.oneIn(3)
        ? Statements.line("if (#) throw #;", g.expressions.condition(inner), name) : Code.NOTHING;
    return Code.of(" catch (# #) {\n#\n#\n#\n}", caught, name, mark, rethrow,
        g.statements.block(inner))
        .named(name);
  }
}
