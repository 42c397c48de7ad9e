import java.util.ArrayList;
import java.util.List;

/**
 * Writes statements and blocks. Each statement can complete normally by Java's rules, so javac
 * finds nothing unreachable: only a block that has a way round it may end in a jump.
 */
final class Statements {
  private final Generator g;
  private final Dice dice;

  /** How many more statements the present method may have. */
  int fuel;

  Statements(Generator generator) {
    g = generator;
    dice = generator.dice;
  }

  /** Some statements, whose variables stay in the scope. */
  Code sequence(Scope scope, int most) {
    List<Code> statements = new ArrayList<>();
    do {
      statements.add(statement(scope));
    } while (statements.size() < most && fuel > 0);
    return lines(statements);
  }

  /** What goes between braces. It uses up the scope. */
  Code block(Scope scope) {
    int outer = scope.variables.size();
    Code statements = sequence(scope, dice.between(1, 4));
    return lines(List.of(statements, observeSince(outer, scope)));
  }

  Code blockThatMayJump(Scope scope) {
    Code block = block(scope);
    Code jump = dice.sometimes(Feature.JUMPS, 3) ? jump(scope) : null;
    return jump == null ? block : lines(List.of(block, jump));
  }

  /** Hashes the scope's later variables into its sum. */
  Code observeSince(int first, Scope scope) {
    return lines(scope.variables.subList(first, scope.variables.size()).stream()
        .map(each -> observe(each, scope)).toList());
  }

  Code declare(Type type, Code value, Variable.Use use, Scope scope) {
    Variable variable = new Variable(dice.name("v"), type, use);
    scope.with(variable);
    return Code.of("# # = #;", type, variable, value).named(variable.name());
  }

  Code declare(Type type, Scope scope) {
    Variable.Use use = dice.<Variable.Use>choice()
        .or(4, () -> Variable.Use.CONSTANT)
        .or(6, () -> Variable.Use.ASSIGNABLE)
        .or(Feature.NULLS, type.isPrimitive() || type.isInput() ? 0 : 1,
            () -> Variable.Use.NULLABLE)
        .make();
    int depth = dice.between(1, g.expressionDepth);
    return declare(
        type, g.expressions.valueFor(new Variable("", type, use), scope, depth), use, scope);
  }

  static Code lines(List<Code> statements) {
    return Code.join("\n", statements).as(Type.STATEMENTS);
  }

  static Code line(String template, Object... holes) {
    return Code.of(template, holes).as(Type.STATEMENTS);
  }

  private Code statement(Scope scope) {
    fuel--;
    int nests = scope.nesting > 0 && fuel > 0 ? 1 : 0;
    return dice.<Code>choice()
        .or(10, () -> declaration(scope))
        .or(14, () -> assignment(scope))
        .or(3, () -> hash(g.expressions.of(g.primitive(), scope), scope))
        .or(1, () -> rotation(scope))
        .or(6, () -> call(scope))
        .or(Feature.PRESSURE, 2, () -> lines(dice.several(4, 12, () -> update(scope))))
        .or(Feature.ARRAYS, 1, () -> bulkStore(scope))
        .or(Feature.BRANCHES, 3 * nests, () -> branch(scope))
        .or(3 * nests, () -> patternMatch(scope))
        .or(Feature.LOOPS, 3 * nests, () -> g.loops.loop(scope))
        .or(Feature.STORES, 8 * nests, () -> g.loops.row(scope))
        .or(Feature.SWITCHES, nests, () -> g.switches.statement(scope))
        .or(Feature.JUMPS, scope.jumps.isEmpty() ? 0 : 2, () -> conditionalJump(scope))
        .or(dice.sometimes(Feature.JUMPS, 1) ? 2 : 0, () -> conditionalJump(scope))
        .or(dice.has(Feature.JUMPS) ? nests : 0, () -> labelled(scope))
        .or(Feature.HANDLERS, 2 * nests, () -> g.exceptions.tryStatement(scope))
        .or(Feature.THROWS, scope.isInTry ? 3 : 1, () -> g.exceptions.conditionalThrow(scope))
        .or(Feature.FORCED_EXITS, 1,
            () -> line("if (#) forceDeopt();", g.expressions.rarely(scope)))
        .or(dice.sometimes(Feature.FORCED_EXITS, 2) ? nests : 0, () -> locked(scope))
        .or(Feature.STATICS, 1, () -> g.inputs.storeOfOneItem(scope))
        .make();
  }

  private Code declaration(Scope scope) {
    Variable input = dice.among(scope.where(each -> each.type().isInput()));
    return declare(input != null && dice.oneIn(12) ? input.type() : g.type(), scope);
  }

  private Code assignment(Scope scope) {
    int depth = dice.between(1, g.expressionDepth);
    Places.Place place = g.places.any(type -> true, scope, depth);
    return place == null ? null : line("#;", g.places.assignment(place, scope, depth));
  }

  /** Many of these in a loop keep many values alive. */
  private Code update(Scope scope) {
    Places.Place place = g.places.variable(Type::isPrimitive, true, scope);
    return place == null ? Code.NOTHING : line("#;", g.places.assignment(place, scope, 1));
  }

  /** In a loop this makes phis that depend on one another. */
  private Code rotation(Scope scope) {
    Variable first = dice.amongRecent(scope.where(Variable::isAssignable));
    if (first == null) return null;
    List<Variable> ring = scope.where(v -> v.type().equals(first.type()) && v.use() == first.use());
    if (ring.size() < 2) return null;
    String saved = dice.name("t");
    StringBuilder text = new StringBuilder(first.type() + " " + saved);
    for (Variable each : ring.subList(Math.max(0, ring.size() - dice.between(2, 4)), ring.size())) {
      text.append(" = ").append(each).append("; ").append(each);
    }
    return line("# = #;", text, saved);
  }

  private Code call(Scope scope) {
    Method method = dice.among(g.expressions.callable(scope));
    if (method == null) return null;
    Code call = g.expressions.call(method, scope, 1);
    if (method.result().equals(Type.VOID)) return line("#;", call);
    return declare(method.result(), call.as(method.result()), Variable.Use.ASSIGNABLE, scope);
  }

  private Code bulkStore(Scope scope) {
    Variable array = dice.amongRecent(scope.where(each -> each.type().element() != null
        && each.type().access() == Type.Access.OWN && each.use() != Variable.Use.NULLABLE));
    if (array == null) return null;
    Type type = array.type();
    if (dice.oneIn(2)) {
      return line("java.util.Arrays.fill(#, #);", array, g.expressions.of(type.element(), scope));
    }
    return line("System.arraycopy(#, # & 1, #, # & 1, # & #);",
        g.expressions.of(type.element().isPrimitive() ? type.view() : type, scope, 0),
        g.expressions.of(Type.INT, scope, 0), array, g.expressions.of(Type.INT, scope, 0),
        g.expressions.of(Type.INT, scope, 0), g.expressions.risks(scope) ? 7 : 3);
  }

  private Code branch(Scope scope) {
    Code condition = g.expressions.condition(scope);
    if (dice.oneIn(2)) return line("if (#) {\n#\n}", condition, blockThatMayJump(scope.inner()));
    return line("if (#) {\n#\n} else {\n#\n}",
        condition, blockThatMayJump(scope.inner()), block(scope.inner()));
  }

  private Code patternMatch(Scope scope) {
    Type type = dice.among(g.declared.typesWhere(each -> !g.declared.subtypesOf(each).isEmpty()));
    if (type == null) return null;
    Variable matched = new Variable(
        dice.name("v"), dice.among(g.declared.subtypesOf(type)), Variable.Use.CONSTANT);
    Scope inner = scope.inner().with(matched);
    return line("if (# instanceof # #) {\n#\n#\n}", g.expressions.of(type, scope, 1),
        matched.type(), matched, observe(matched, inner), blockThatMayJump(inner));
  }

  private Code labelled(Scope scope) {
    String label = dice.name("block");
    return line("#: {\n#\n}", label, block(scope.inner().withJumps("break " + label + ";")));
  }

  /** The host runs it. Null in a switch expression, where javac 17 makes invalid code of it. */
  private Code locked(Scope scope) {
    if (scope.returns == null) return null;
    return line("if (#) synchronized (#.class) {\n#\n}",
        g.expressions.rarely(scope), Generator.CLASS, blockThatMayJump(scope.inner()));
  }

  private Code conditionalJump(Scope scope) {
    Code jump = jump(scope);
    return jump == null ? null : line("if (#) {\n#\n}", g.expressions.condition(scope), jump);
  }

  private Code jump(Scope scope) {
    return dice.<Code>choice()
        .or(scope.jumps.isEmpty() ? 0 : 5, () -> line(dice.among(scope.jumps)))
        .or(scope.returns == null ? 0 : 1, () -> scope.returns.apply(scope).as(Type.STATEMENTS))
        .find();
  }

  /** Of an object, some primitive that it holds. */
  private Code observe(Variable variable, Scope scope) {
    Type type = variable.type();
    Code name = Code.of("#", variable);
    if (type.isPrimitive()) return hash(name.as(type), scope);
    if (variable.use() == Variable.Use.NULLABLE) {
      return hash(Code.of("(# == null)", name).as(Type.BOOLEAN), scope);
    }
    if (type.isBox()) return hash(name.as(type.unboxed()), scope);
    Scope alone = new Scope().with(variable);
    Places.Place part = g.places.part(Type::isPrimitive, false, alone, -1);
    return part == null ? Code.NOTHING : hash(part.code().as(part.type()), scope);
  }

  private static Code hash(Code value, Scope scope) {
    boolean isInt = value.type.isWhole() && !value.type.equals(Type.LONG);
    return line("# = # * 31 + #;", scope.sum, scope.sum,
        isInt ? value : Code.of("#.hashCode(#)", value.type.boxed(), value));
  }
}
