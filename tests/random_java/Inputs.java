import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a kernel is given: its parameters, the fields of one of them, and static fields. In the
 * second run of a test, arrays of one type may be the same array, or hold the same objects.
 */
final class Inputs {
  private static final String HOLDER = "Holder";

  private final Generator g;
  private final Dice dice;
  private final List<Variable> parameters = new ArrayList<>();
  private final List<Variable> fields = new ArrayList<>();
  private final List<Code> staticFields = new ArrayList<>();

  /** Of the method that makes one run, whose parameter is {@code run}. */
  private final List<Code> statements = new ArrayList<>();

  Inputs(Generator generator) {
    g = generator;
    dice = generator.dice;
  }

  static Class<?> classOf(Type primitive) {
    return Stream.<Class<?>>of(boolean.class, byte.class, char.class, short.class, int.class,
        long.class, float.class, double.class)
        .filter(each -> each.getName().equals(primitive.name())).findFirst().orElseThrow();
  }

  /** Returns them all. */
  List<Variable> declare() {
    List<Variable> all = new ArrayList<>();
    for (int n = dice.between(2, 4 + g.size / 6); n > 0; n--) {
      Variable twin = dice.among(all.stream().filter(v -> !v.type().isPrimitive()).toList());
      Type type = twin != null && dice.oneIn(3) ? twin.type() : inputType();
      int bound = type.equals(Type.INT) && dice.oneIn(2) ? dice.between(2, 9) : 0;
      boolean isStatic = dice.sometimes(Feature.STATICS, 2);
      // Only a plain call has no other item to race with.
      boolean isAssignable = isStatic && g.items == 1 && bound == 0 && !type.isInput();
      Variable input = new Variable(dice.name(isStatic ? "s" : "a"), type,
          isAssignable ? Variable.Use.ASSIGNABLE : Variable.Use.CONSTANT, bound, null);
      if (isStatic) {
        addStatic(input);
      } else {
        addArgument(input, twin != null && twin.type().equals(type) ? twin : null);
      }
      all.add(input);
    }
    return all;
  }

  /** Adds them to the kernel's scope, and returns its parameters but for the indices. */
  Code enter(Scope scope) {
    scope.variables.addAll(parameters);
    for (Variable f : fields) {
      scope.with(new Variable("in." + f, f.type(), f.use(), f.bound(), null));
    }
    return withHolder(Variable.parameterList(parameters), Code.of("# in", HOLDER));
  }

  Code arguments() {
    return withHolder(names(parameters), Code.of("new #(#)", HOLDER, names(fields)));
  }

  Code statements() {
    return Code.join("\n", statements);
  }

  Code members() {
    Code holder = fields.isEmpty() ? Code.NOTHING
        : Code.of("record #(#) {}", HOLDER, Variable.parameterList(fields)).named(HOLDER);
    return Code.of("#\n#", Code.join("\n", staticFields), holder);
  }

  /** Updates a new static field that only one item touches. Null if the item is not known. */
  Code storeOfOneItem(Scope scope) {
    if (!scope.hasItem()) return null;
    Type type = g.type();
    String name = dice.name("s");
    staticFields.add(Code.of("static # #;", type, name).named(name));
    return Statements.line("if (i == #) # # #;", dice.below(Math.min(g.items, 16)), name,
        type.isNumber() ? "+=" : "=", g.expressions.of(type, scope));
  }

  private Type inputType() {
    return dice.<Type>choice()
        .or(2, () -> Type.INT)
        .or(2, () -> g.type().view())
        .or(4, () -> g.type().array(Type.Access.TABLE))
        .or(5, () -> g.type().array(Type.Access.COLUMN))
        .or(g.items == 1 ? 6 : 0, () -> g.primitive().array(Type.Access.COLUMN))
        .make();
  }

  private void addStatic(Variable input) {
    boolean isFinal = !input.isAssignable() && dice.oneIn(2);
    g.declared.statics.add(input);
    staticFields.add(Code.of("static ## # = #;", isFinal ? "final " : "", input.type(), input,
        valueOf(input, seed())).named(input.name()));
  }

  private void addArgument(Variable input, Variable twin) {
    Code value = valueOf(input, seed() + " + run");
    if (twin != null) {
      String alias = input.type().element() != null && dice.oneIn(4) ? "#.clone()" : "#";
      value = Code.of("run == 1 ? " + alias + " : #", twin, value).as(input.type());
    }
    statements.add(Code.of("# # = #;", input.type(), input, value).named(input.name()));
    (dice.sometimes(Feature.OBJECTS, 2) ? fields : parameters).add(input);
  }

  private Code withHolder(Code others, Code holder) {
    return fields.isEmpty() ? others : Code.join(", ", List.of(others, holder.named(HOLDER)));
  }

  private Code names(List<Variable> variables) {
    return g.expressions.arguments(variables, each -> Code.of("#", each));
  }

  private String seed() {
    return Integer.toString(dice.below(10_000));
  }

  private Code valueOf(Variable input, String seed) {
    if (input.bound() > 0) return Code.of("Arbitrary.below(#, #)", input.bound(), seed);
    return value(input.type(), seed, 1);
  }

  /** It has no effect and does not throw. {@code seed} is an expression. */
  private Code value(Type type, String seed, int depth) {
    Code code;
    if (type.isPrimitive() || type.isBox()) {
      code = Code.of("((#) Arbitrary.of(#.class, #))",
          type, type.isBox() ? type.unboxed() : type, seed);
    } else if (type.equals(Type.ENUM)) {
      code = Code.of("#.values()[Arbitrary.below(4, #)]", type, seed);
    } else if (type.element() != null) {
      code = array(type, seed, depth);
    } else if (depth > 0) {
      code = Code.of("(Arbitrary.below(#, #) > 0 ? # : #)", dice.among(List.of(2, 2, 3, 50)), seed,
          object(type, seed, depth), object(type, seed, depth));
    } else {
      code = object(type, seed, depth);
    }
    return code.as(type);
  }

  private Code array(Type type, String seed, int depth) {
    Object length =
        type.isInput() ? g.places.lengthOf(type) : "4 + Arbitrary.below(5, " + seed + ")";
    if (type.isInput() && dice.sometimes(Feature.RISKS, 6)) length = g.items * 7 / 8;
    if (type.element().isPrimitive()) {
      return Code.of("Arbitrary.fill(#, #)", type.newArray(length), seed);
    }
    String index = dice.name("n");
    Code element = value(type.element(), "(" + seed + ") * 31 + " + index, depth);
    if (dice.sometimes(Feature.RISKS, 4)) {
      element = Code.of("(# == 17 ? null : #)", index, element).as(type.element());
    }
    return Code.of("Arbitrary.each(#, # -> #)", type.newArray(length), index, element);
  }

  private Code object(Type type, String seed, int depth) {
    if (type.equals(Type.OBJECT)) {
      Type actual = depth > 0 ? dice.among(g.declared.subtypesOf(type)) : Type.INT.boxed();
      return Expressions.widen(value(actual, seed, depth - 1), actual, type).as(type);
    }
    Method maker = g.references.maker(type, depth - 1);
    Code arguments = g.expressions.arguments(maker.parameters(),
        each -> each.use() == Variable.Use.NULLABLE && depth <= 0
            ? Code.of("null") : value(each.type(), seed + " + " + seed(), depth - 1));
    return Expressions.widen(Code.of("#(#)", maker.name(), arguments), maker.result(), type)
        .as(type);
  }
}
