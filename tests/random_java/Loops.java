import java.util.List;

/** Writes loops. The fixed text of each one's header bounds its trips, whatever the body does. */
final class Loops {
  private final Generator g;
  private final Dice dice;

  Loops(Generator generator) {
    g = generator;
    dice = generator.dice;
  }

  /** Null if the scope cannot afford one. */
  Code loop(Scope scope) {
    if (scope.allowance < 4) return null;
    // Sometimes more trips than are unrolled.
    int trips = scope.allowance >= 64 && dice.oneIn(8) ? 20 : scope.allowance >= 8 ? 8 : 4;
    String label = dice.name("loop");
    Scope body = scope.inner().withJumps("break;", "continue;");
    body.allowance /= Math.min(trips, 6);
    boolean isLabelled = dice.has(Feature.JUMPS);
    if (isLabelled) body.withJumps("break " + label + ";", "continue " + label + ";");
    Header header = new Header(isLabelled ? label + ": " : "", dice.name("k"), trips, scope, body);
    return dice.<Code>choice()
        .or(10, header::counted)
        .or(2, header::wrapping)
        .or(4, header::overArray)
        .or(4, header::conditional)
        .or(3, header::alongLinks)
        .or(Feature.LISTS, 3, header::overList)
        .make()
        .as(Type.STATEMENTS);
  }

  /**
   * A loop that stores along input arrays, as runs in lanes. Only a plain call has them to itself.
   * Null if there is none to store to.
   */
  Code row(Scope scope) {
    if (g.items > 1 || scope.allowance < 24) return null;
    Scope body = scope.inner();
    body.allowance = 1;
    body.row = dice.name("k");
    // An assigned variable would be carried round the loop.
    body.variables.replaceAll(v -> v.use() != Variable.Use.ASSIGNABLE ? v
        : new Variable(v.name(), v.type(), Variable.Use.COUNTER));
    body.with(new Variable(body.row, Type.INT, Variable.Use.COUNTER));
    List<Code> stores = dice.several(1, 3, () -> store(body));
    if (stores.contains(null)) return null;
    Code limit = dice.oneIn(3) ? Code.of("20")
        : Code.of("13 + (# & 7)", g.expressions.of(Type.INT, scope, 1));
    return Statements.line("for (int # = #; # < #; #++) {\n#\n}",
        body.row, dice.below(3), body.row, limit, body.row, Statements.lines(stores));
  }

  private Code store(Scope scope) {
    Places.Place place = g.places.part(Type::isPrimitive, true, scope, -1);
    if (place == null) return null;
    Code store = Statements.line("#;", g.places.assignment(place, scope, dice.between(1, 2)));
    if (!dice.oneIn(4)) return store;
    return Statements.line("if (#) {\n#\n}", g.expressions.condition(scope), store);
  }

  /** In its templates L is the label and K is the counter. */
  private final class Header {
    private final String label;
    private final String counter;
    private final int trips;
    private final Scope outer;
    private final Scope body;

    Header(String label, String counter, int trips, Scope outer, Scope body) {
      this.label = label;
      this.counter = counter;
      this.trips = trips;
      this.outer = outer;
      this.body = body;
    }

    Code counted() {
      Code limit = limit();
      String header = dice.either("int K = 0; K < #; K++", "int K = 0; K < #; K++",
          "int K = 1; K <= #; K += 2", "int K = # - 1; K >= 0; K--", "int K = #; K > 0; K -= 3",
          "int K = #; K < " + trips + "; K++", "int K = 0, Kend = #; K != Kend; K++");
      return withCounter(Type.INT, trips + 1, "Lfor (" + header + ") {\n#\n}", limit);
    }

    /** The counter overflows, or nearly does. */
    Code wrapping() {
      Type type = dice.among(g.declared.typesWhere(Type::isWhole));
      String header = dice.either("T K = (T) (B.MAX_VALUE - #); K != B.MIN_VALUE; K++",
          "T K = (T) (B.MAX_VALUE - #); K > 100; K += 2",
          "T K = (T) (B.MIN_VALUE + #); K < 100; K--",
          "T K = (T) (B.MAX_VALUE - #); K < B.MAX_VALUE; K++");
      header = header.replaceAll("\\bT\\b", type.name()).replace("B.", type.boxed() + ".");
      return withCounter(type, 0, "Lfor (" + header + ") {\n#\n}", limit());
    }

    Code overArray() {
      Variable array = dice.amongRecent(outer.where(each -> each.type().element() != null
          && !each.type().isInput() && each.use() != Variable.Use.NULLABLE));
      if (array == null) return null;
      if (dice.oneIn(2)) {
        Type element = array.type().element();
        body.with(new Variable(counter, element, Variable.Use.CONSTANT));
        return fill("Lfor (# K : #) {\n#\n}", element, array, g.statements.blockThatMayJump(body));
      }
      body.with(new Variable(counter, Type.INT, Variable.Use.COUNTER, 8, array));
      return fill("Lfor (int K = 0; K < #.length; K++) {\n#\n}",
          array, g.statements.blockThatMayJump(body));
    }

    Code conditional() {
      Code condition = g.expressions.condition(outer);
      int most = dice.between(2, trips);
      body.with(new Variable(counter, Type.INT, Variable.Use.COUNTER, most + 2, null));
      Code block = g.statements.block(body);
      return switch (dice.below(3)) {
        case 0 -> fill("int K = 0;\nLwhile (# && K++ < #) {\n#\n}", condition, most, block);
        case 1 -> fill("int K = 0;\nLdo {\n#\n} while (++K < # && #);", block, most, condition);
        default -> fill("int K = 0;\nLwhile (true) {\nif (++K > #) break;\n#\nif (#) break;\n}",
            most, block, condition);
      };
    }

    Code overList() {
      Type element = g.type();
      Type boxed = element.isPrimitive() ? element.boxed() : element;
      String list = dice.either("java.util.List.<#>of(#)", "java.util.Arrays.<#>asList(#)",
          "new java.util.ArrayList<>(java.util.List.<#>of(#))");
      Code elements =
          Code.join(", ", dice.several(2, 4, () -> g.expressions.of(element, outer, 1)));
      body.with(new Variable(counter, element, Variable.Use.CONSTANT));
      return fill("Lfor (# K : " + list + ") {\n#\n}",
          element, boxed, elements, g.statements.blockThatMayJump(body));
    }

    Code alongLinks() {
      Type type = dice.among(g.declared.typesWhere(each -> linkOf(each) != null));
      if (type == null) return null;
      Code first = g.expressions.of(type, outer, 1);
      Variable node = new Variable(dice.name("v"), type, Variable.Use.COUNTER);
      return fill("int K = 0;\nLfor (# # = #; # != null && K++ < #; # = #.#) {\n#\n}", type, node,
          first, node, trips, node, node, linkOf(type), g.statements.block(body.with(node)));
    }

    private Variable linkOf(Type type) {
      return g.declared.fieldsOf(type).stream()
          .filter(field -> field.type().name().equals(type.name())).findFirst().orElse(null);
    }

    /** From 0 to the most trips: a constant, the same for all items, or neither. */
    private Code limit() {
      Variable small = dice.among(outer.where(v -> v.bound() > 0 && v.bound() <= trips + 1));
      return dice.<Code>choice()
          .or(3, () -> Code.of("#", dice.between(1, trips)))
          .or(small == null ? 0 : 3, () -> Code.of("#", small))
          .or(4, () -> Code.of("(# & #)", g.expressions.of(Type.INT, outer, 1), trips < 8 ? 3 : 7))
          .make();
    }

    private Code withCounter(Type type, int bound, String template, Code limit) {
      body.with(new Variable(counter, type, Variable.Use.COUNTER, bound, null));
      return fill(template, limit, g.statements.blockThatMayJump(body));
    }

    private Code fill(String template, Object... holes) {
      return Code.of(template.replaceAll("\\bL(?=for|while|do)", label)
          .replaceAll("\\bK", counter), holes);
    }
  }
}
