import java.util.ArrayList;
import java.util.List;

/** Writes a program's kernel, which leaves its sum in {@code out}, and a test that launches it. */
final class Kernel {
  /** How the kernel learns its index. */
  private enum Shape {
    CALL("int i", "", "\"kernel\""),
    LINE("int i", "", "\"kernel\", items"),
    ROWS("int width, int i", "int x = i % width, y = i / width;", "\"kernel\", items"),
    PLANE("int width, int x, int y", "int i = y * width + x;", "\"kernel\", width, items / width");

    final String parameters;
    final String prelude;
    final String launch;

    Shape(String parameters, String prelude, String launch) {
      this.parameters = parameters;
      this.prelude = prelude;
      this.launch = launch;
    }

    boolean hasWidth() {
      return !prelude.isEmpty();
    }
  }

  private static final int MAX_WIDTH = 20;

  private final Generator g;
  private final Dice dice;
  private final Shape shape;

  Kernel(Generator generator) {
    g = generator;
    dice = generator.dice;
    shape = g.items == 1 ? Shape.CALL
        : dice.among(List.of(Shape.LINE, Shape.LINE, Shape.LINE, Shape.ROWS, Shape.PLANE));
  }

  Code define() {
    Scope scope = g.outermost();
    Code parameters = Code.join(", ", List.of(g.inputs.enter(scope), Code.of("int[] out")));
    if (shape.hasWidth()) {
      scope.with(new Variable("y", Type.INT, Variable.Use.CONSTANT));
      scope.with(new Variable("x", Type.INT, Variable.Use.CONSTANT, MAX_WIDTH, null));
    }
    scope.with(Scope.ITEM);
    scope.sum = "sum";
    scope.allowance = g.items > 1000 ? 36 : 216;
    scope.returns = at -> Code.of("out[i] = sum;\nreturn;");
    return Code.of("static void kernel(#, #) {\n#\nint sum = 0;\n#\nout[i] = sum;\n}\n#",
        parameters, shape.parameters, shape.prelude, body(scope), test());
  }

  private Code body(Scope scope) {
    int first = scope.variables.size();
    g.statements.fuel = g.size;
    int locals = 1 + 9 * dice.weight(Feature.PRESSURE);
    List<Code> lines = dice.several(locals, locals + 3, () -> local(scope));
    lines.add(g.statements.sequence(scope, g.size));
    lines.add(g.statements.observeSince(first, scope));
    Code body = Statements.lines(lines);
    if (!g.catchesAll) return body;
    return Statements.line("try {\n#\n} catch (RuntimeException e) {\nsum = ~sum;\n}", body);
  }

  /** Something of the item's, or else a primitive. */
  private Code local(Scope scope) {
    Places.Place part = g.places.part(type -> true, false, scope, -1);
    if (part == null || part.isNullable() || dice.oneIn(2)) {
      return g.statements.declare(g.primitive(), scope);
    }
    return g.statements.declare(
        part.type(), part.code().as(part.type()), Variable.Use.ASSIGNABLE, scope);
  }

  /** The runs share compiled code, so the later ones meet the variants and the profile. */
  private Code test() {
    List<Code> runs = new ArrayList<>();
    for (int run = 0, count = shape == Shape.CALL ? 5 : dice.between(2, 3); run < count; run++) {
      int items = run == 0 || shape == Shape.CALL ? g.items : g.items - dice.below(12);
      runs.add(Statements.line("run(#, #);", run, items));
    }
    String width =
        "int width = 1 + Arbitrary.below(" + MAX_WIDTH + ", " + dice.below(1000) + " + run);";
    Code arguments = Code.join(", ", List.of(g.inputs.arguments(),
        Code.of("new int[#]", g.items),
        Code.of(shape == Shape.CALL ? "0" : shape.hasWidth() ? "width" : "")));
    return Code.of("""
        void testRandom() {
        #
        }
        private void run(int run, int items) {
        #
        #
        launch(#).with(new Object[] {#}).endingAnyhow()#;
        }""", Code.join("\n", runs), shape.hasWidth() ? width : "", g.inputs.statements(),
        shape.launch, arguments, options());
  }

  private Code options() {
    List<Code> options = new ArrayList<>();
    if (dice.oneIn(4)) {
      options.add(Code.of(".inliningUpTo(#)", dice.among(List.of(0, 0, 100, 400))));
    } else if (dice.oneIn(12)) {
      options.add(Code.of(".inliningEverything()"));
    }
    if (shape != Shape.CALL && dice.oneIn(7)) {
      options.add(Code.of(".warmingUp(#)", dice.between(8, 12)));
    }
    if (dice.sometimes(Feature.FORCED_EXITS, 1)) {
      // At an odd number only some items leave.
      options.add(Code.of(".forcingExit(#)", 2 * dice.below(g.size * dice.between(1, 4)) + 1));
    }
    return Code.join("", options.stream().map(each -> each.named(dice.name("option"))).toList());
  }
}
