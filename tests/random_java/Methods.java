import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Declares methods, and writes their bodies and those of lambdas. */
final class Methods {
  private final Generator g;
  private final Dice dice;

  Methods(Generator generator) {
    g = generator;
    dice = generator.dice;
  }

  Variable parameter(Type type) {
    return new Variable(
        dice.name("p"), type, dice.oneIn(3) ? Variable.Use.ASSIGNABLE : Variable.Use.CONSTANT);
  }

  /** {@code first} come before some parameters of any type. */
  Method declare(Type receiver, List<Variable> first) {
    List<Variable> parameters = new ArrayList<>(first);
    parameters.add(parameter(Type.INT));
    parameters.addAll(dice.several(0, dice.sometimes(Feature.PRESSURE, 2) ? 9 : 2,
        () -> parameter(g.type())));
    Type result = dice.oneIn(8) ? Type.VOID : dice.oneIn(2) ? g.primitive() : g.type();
    int allowance = dice.among(List.of(1, 1, 4, 8));
    Method method = new Method(dice.name("m"), receiver, parameters, result, allowance);
    g.declared.methods.add(method);
    return method;
  }

  /** It may recurse, and may be given the item's index and an input array. */
  Method declareStatic(List<Variable> inputs) {
    List<Variable> first = new ArrayList<>();
    if (dice.sometimes(Feature.RECURSION, 1)) {
      int bound = dice.oneIn(4) ? 32 : 4;
      first.add(new Variable(Method.DEPTH, Type.INT, Variable.Use.CONSTANT, bound, null));
    }
    Variable input = dice.among(inputs.stream().filter(each -> each.type().isInput()).toList());
    if (dice.oneIn(2)) {
      first.add(Scope.ITEM);
      if (input != null) first.add(parameter(input.type()));
    }
    return declare(null, first);
  }

  Code defineStatic(Method method) {
    Scope scope = g.outermost();
    if (!method.isRecursive()) return define("static ", method, scope, List.of());
    // A deep recursion has one call, and a shallow one may have two.
    int calls = method.parameters().get(0).bound() > 4 ? 1 : 2;
    return define("static ", method, scope,
        dice.several(1, calls, () -> at -> callAgain("", method, at)));
  }

  /** {@code calls} each write a statement that runs at most once. */
  Code define(String modifiers, Method method, Scope scope, List<Function<Scope, Code>> calls) {
    return Code.of("## #(#) {\n#\n}", modifiers, method.result(), method.name(),
        Variable.parameterList(method.parameters()), body(method, scope, "1", calls))
        .named(method.name());
  }

  /** A call of the method from itself: less deep, or on an object that the receiver wraps. */
  Code callAgain(String receiver, Method method, Scope scope) {
    Code call = Code.of("##(#)", receiver, method.name(),
        g.expressions.arguments(method.parameters(), each -> each.name().equals(Method.DEPTH)
            ? Code.of("# - #", each, dice.between(1, 2)) : g.expressions.valueFor(each, scope, 1)));
    if (method.result().equals(Type.VOID)) return Statements.line("#;", call);
    return g.statements.declare(
        method.result(), call.as(method.result()), Variable.Use.CONSTANT, scope);
  }

  /** Its sum starts as {@code start}. */
  Code lambda(Method function, Scope captured, String start, List<Function<Scope, Code>> calls) {
    List<Variable> renamed = function.parameters().stream().map(p -> parameter(p.type())).toList();
    List<Code> names = new ArrayList<>();
    for (int i = 0; i < renamed.size(); i++) {
      names.add(Code.of("#", renamed.get(i)).named(function.parameters().get(i).name()));
    }
    Method method = new Method("", null, renamed, function.result(), function.allowance());
    captured.jumps.clear();
    captured.row = null;
    captured.isInTry = g.outermost().isInTry;
    int fuel = g.statements.fuel;
    Code body = body(method, captured, start, calls);
    g.statements.fuel = fuel - 2;
    return Code.of("(#) -> {\n#\n}", Code.join(", ", names), body);
  }

  private Code body(Method method, Scope scope, String start, List<Function<Scope, Code>> calls) {
    scope.sum = dice.name("sum");
    scope.allowance = method.allowance();
    scope.nesting = Math.min(scope.nesting, 2);
    scope.returns = at -> result(method.result(), at);
    int first = scope.variables.size();
    scope.variables.addAll(method.parameters());
    g.statements.fuel = dice.between(1, 2 + g.size / 6);

    List<Code> lines = new ArrayList<>(List.of(Code.of("int # = #;", scope.sum, start)));
    if (method.isRecursive()) {
      lines.add(Code.of("if (# <= 0) #", Method.DEPTH, result(method.result(), scope)));
    }
    lines.add(g.statements.sequence(scope, 3));
    for (Function<Scope, Code> call : calls) {
      lines.add(call.apply(scope));
      if (dice.oneIn(2)) lines.add(g.statements.sequence(scope, 2));
    }
    lines.add(g.statements.observeSince(first, scope));
    lines.add(result(method.result(), scope));
    return Code.join("\n", lines);
  }

  /** Mostly it depends on the sum. */
  private Code result(Type type, Scope scope) {
    if (type.equals(Type.VOID)) return Code.of("return;");
    Code value = g.expressions.of(type, scope, 1);
    if (dice.oneIn(4)) return Code.of("return #;", value);
    Code mixed = type.isWhole()
        ? Code.of("((#) (# + #))", type, scope.sum, value)
        : Code.of("((# & 4) == 0 ? # : #)", scope.sum, value, g.expressions.of(type, scope, 1));
    return Code.of("return #;", mixed.as(type));
  }
}
