import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Writes expressions. Each has exactly the Java type that was asked for, and needs no parentheses.
 * {@code depth} is how many levels of operators it may have.
 */
final class Expressions {
  private final Generator g;
  private final Dice dice;
  private final Map<Type, Map<Feature, List<Operators.Operator>>> operators = new HashMap<>();

  Expressions(Generator generator) {
    g = generator;
    dice = generator.dice;
  }

  /** It is not null, unless the program takes risks. */
  Code of(Type type, Scope scope, int depth) {
    if (depth <= 0) return leaf(type, scope, depth).as(type);
    int inner = depth - 1;
    int makable = type.isInput() ? 0 : 1;
    return dice.<Code>choice()
        .or(type.equals(Type.BOOLEAN) ? 3 : 10, () -> leaf(type, scope, 0))
        .or(40, () -> operator(type, scope, inner))
        .or(6, () -> read(g.places.part(each -> each.fits(type), false, scope, inner), type, scope))
        .or(type.isPrimitive() ? 0 : 8 * makable, () -> g.references.make(type, scope, inner))
        .or(Feature.CASTS, 2, () -> cast(type, scope, inner))
        .or(Feature.CONDITIONALS, 1, () -> Code.of("(# ? # : #)",
            condition(scope, inner), of(type, scope, inner), of(type, scope, inner)))
        .or(Feature.SIDE_EFFECTS, makable, () -> sideEffect(type, scope, inner))
        .or(dice.sometimes(Feature.SWITCHES, 2) ? 2 : 0, () -> g.switches.expression(type, scope))
        .or(10, () -> call(type, scope, inner))
        .or(4, () -> g.references.question(type, scope, inner))
        .make()
        .as(type);
  }

  Code of(Type type, Scope scope) {
    return of(type, scope, dice.between(1, g.expressionDepth));
  }

  Code condition(Scope scope, int depth) {
    return of(Type.BOOLEAN, scope, Math.max(depth, dice.oneIn(8) ? 0 : 1));
  }

  Code condition(Scope scope) {
    return of(Type.BOOLEAN, scope);
  }

  /** True for few items, so that most stay on the device. */
  Code rarely(Scope scope) {
    Object varying = scope.hasItem() ? Scope.ITEM : of(Type.INT, scope, 0);
    int period = dice.between(13, 60);
    Code rare = Code.of("(# % # == #)", varying, period, dice.between(5, period - 1));
    return (dice.oneIn(2) ? rare : Code.of("(# && #)", rare, condition(scope))).as(Type.BOOLEAN);
  }

  /** Whether to write something that may throw. Mostly that is inside a try. */
  boolean risks(Scope scope) {
    return dice.sometimes(Feature.RISKS, scope.isInTry ? 5 : 40);
  }

  /** What the variable may be given. */
  Code valueFor(Variable variable, Scope scope, int depth) {
    Type type = variable.type();
    if (variable.equals(Scope.ITEM)) return Code.of("#", Scope.ITEM);
    if (variable.bound() > 0) {
      return Code.of("(# & #)", of(Type.INT, scope, depth), variable.bound() - 1);
    }
    if (variable.use() == Variable.Use.NULLABLE && (depth <= 0 || dice.oneIn(2))) {
      return Code.of("((#) null)", type);
    }
    return of(type, scope, depth);
  }

  Code arguments(List<Variable> parameters, Function<Variable, Code> value) {
    return Code.join(", ", parameters.stream().map(p -> value.apply(p).named(p.name())).toList());
  }

  Code call(Method method, Scope scope, int depth) {
    Code call = Code.of("#(#)", method.name(),
        arguments(method.parameters(), each -> valueFor(each, scope, depth)));
    if (method.receiver() == null) return call;
    return Code.of("#.#", of(method.receiver(), scope, depth), call);
  }

  /** Those that the scope can afford, and has the arguments for. */
  List<Method> callable(Scope scope) {
    return g.declared.methods.stream()
        .filter(method -> method.cost() <= scope.allowance)
        .filter(method -> method.parameters().stream().allMatch(p -> canPass(p, scope)))
        .toList();
  }

  /** Casts {@code code}, whose type fits {@code wanted}, if Java tells the two apart. */
  static Code widen(Code code, Type type, Type wanted) {
    if (type.name().equals(wanted.name())) return code.as(type);
    return Code.of("((#) #)", wanted, code.as(type));
  }

  static Code literal(Type type, long seed) {
    Object value = Arbitrary.of(Inputs.classOf(type), seed);
    String text = value.toString();
    if (type.equals(Type.BOOLEAN)) return Code.of(text);
    if (text.endsWith("NaN")) return Code.of("#.NaN", type.boxed());
    if (text.endsWith("Infinity")) {
      return Code.of("#.#_INFINITY", type.boxed(), text.startsWith("-") ? "NEGATIVE" : "POSITIVE");
    }
    return switch (type.name()) {
      case "char" -> Code.of("((char) #)", (int) (Character) value);
      case "byte", "short" -> Code.of("((#) #)", type, text);
      default -> Code.of(text.startsWith("-") ? "(##)" : "##", text,
          type.equals(Type.LONG) ? "L" : type.equals(Type.FLOAT) ? "f" : "");
    };
  }

  private static boolean canPass(Variable parameter, Scope scope) {
    if (parameter.equals(Scope.ITEM)) return scope.hasItem();
    return !parameter.type().isInput()
        || !scope.where(each -> each.type().equals(parameter.type())).isEmpty();
  }

  /** Constants are few, or most of a program would fold away. */
  private Code leaf(Type type, Scope scope, int depth) {
    // An Object[] that stands in for a null one must not hold another.
    Predicate<Type> suits = each -> depth < 0 && type.equals(Type.OBJECT)
        ? each.equals(type) || each.isBox() : each.fits(type);
    Dice.Choice<Code> choice = dice.<Code>choice()
        .or(12, () -> read(g.places.variable(suits, false, scope), type, scope))
        .or(depth < 0 ? 0 : 8,
            () -> read(g.places.part(each -> each.fits(type), false, scope, -1), type, scope))
        .or(type.isPrimitive() ? 2 : 0, () -> converted(type, scope));
    boolean isNew = !type.isInput() && !type.equals(Type.BOOLEAN) && dice.oneIn(6);
    Code found = isNew ? null : choice.find();
    if (found != null) return found;
    if (type.isPrimitive()) return literal(type, dice.below(1 << 30));
    return g.references.make(type, scope, Math.min(depth, 0) - 1);
  }

  /** A variable of another primitive type, or null. */
  private Code converted(Type type, Scope scope) {
    Places.Place from =
        g.places.variable(each -> each.isNumber() && !each.equals(type), false, scope);
    if (from == null) return null;
    if (type.isNumber()) return Code.of("((#) #)", type, from.code());
    return Code.of(from.type().isWhole() ? "((# & 2) == 0)" : "(# < 1)", from.code());
  }

  private Code read(Places.Place place, Type wanted, Scope scope) {
    if (place == null) return null;
    Code value = place.code();
    if (place.isNullable() && !risks(scope)) {
      Code other = g.references.make(place.type(), scope, -1).as(place.type());
      value = place.isVariable()
          ? Code.of("(# != null ? # : #)", value, value, other)
          : Code.of("java.util.Objects.requireNonNullElse(#, #)", value, other);
    }
    return widen(value, place.type(), wanted);
  }

  private Code operator(Type type, Scope scope, int depth) {
    Dice.Choice<Operators.Operator> choice = dice.choice();
    operators.computeIfAbsent(type, this::operatorsGiving).forEach((feature, usable) -> {
      if (feature == Feature.RISKS && !risks(scope)) return;
      choice.or(feature, feature == Feature.ARITHMETIC || feature == Feature.RISKS ? 4 : 1,
          () -> dice.among(usable));
    });
    Operators.Operator operator = choice.find();
    if (operator == null) return null;
    return Operators.settle(operator, dice).apply(operand -> of(operand, scope, depth));
  }

  private Map<Feature, List<Operators.Operator>> operatorsGiving(Type type) {
    return Operators.giving(type).stream()
        .filter(each -> g.declared.types.containsAll(each.operands()))
        .collect(groupingBy(Operators.Operator::feature, TreeMap::new, toList()));
  }

  private Code cast(Type type, Scope scope, int depth) {
    if (!type.isNumber()) return null;
    Type from = dice.among(g.declared.typesWhere(each -> each.isNumber() && !each.equals(type)));
    return from == null ? null : Code.of("((#) #)", type, of(from, scope, depth));
  }

  private Code sideEffect(Type type, Scope scope, int depth) {
    Places.Place place = g.places.any(type::equals, scope, depth);
    if (place == null || place.isNullable()) return null;
    return Code.of("(#)", g.places.assignment(place, scope, depth));
  }

  private Code call(Type type, Scope scope, int depth) {
    Method method =
        dice.among(callable(scope).stream().filter(each -> each.result().fits(type)).toList());
    return method == null ? null : widen(call(method, scope, depth), method.result(), type);
  }
}
