import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Declares a program's classes, and later writes them. Objects of a class with subclasses are
 * assigned to, and so have an owner. Those of an interface never change: they are records, classes
 * with final fields and lambdas, some of which wrap another of their own sort.
 */
final class Classes {
  static final List<String> CONSTANTS = List.of("RED", "GREEN", "BLUE", "GREY");

  private final Generator g;
  private final Dice dice;
  private final List<Supplier<Code>> definitions = new ArrayList<>();

  Classes(Generator generator) {
    g = generator;
    dice = generator.dice;
  }

  List<Code> define() {
    return definitions.stream().map(Supplier::get).toList();
  }

  void declareEnum() {
    g.declared.types.add(Type.ENUM);
    definitions.add(
        () -> Code.of("enum # {#}", Type.ENUM, String.join(", ", CONSTANTS))
            .named(Type.ENUM.name()));
  }

  void declareHierarchy() {
    Type base = new Type(dice.name("Node"), Type.Access.OWN, null, null);
    List<Variable> inherited = g.declared.fieldsOf(base);
    inherited.addAll(dice.several(1, 4, this::mutableField));
    if (dice.has(Feature.NULLS)) {
      inherited.add(new Variable(dice.name("next"), base, Variable.Use.NULLABLE));
    }
    List<Type> subclasses =
        dice.several(0, 2, () -> new Type(dice.name("Sub"), Type.Access.OWN, null, base));
    for (Type subclass : subclasses) {
      g.declared.fieldsOf(subclass).addAll(inherited);
      g.declared.fieldsOf(subclass).addAll(dice.several(0, 2, this::mutableField));
    }
    g.declared.types.addAll(List.of(base, base.view()));
    g.declared.types.addAll(subclasses);
    List<Method> methods = dice.several(0, 2, () -> g.methods.declare(base, List.of()));

    addConstructor(base);
    definitions.add(() -> classOf(base, "", methods));
    for (Type subclass : subclasses) {
      addConstructor(subclass);
      List<Method> overridden = methods.stream().filter(method -> !dice.oneIn(3)).toList();
      definitions.add(() -> classOf(subclass, " extends " + base, overridden));
    }
  }

  void declareInterface() {
    Type face = Type.named(dice.name("Face"));
    List<Type> classes = dice.several(1, 3,
        () -> new Type(dice.name("Impl"), Type.Access.SHARED, null, face));
    for (Type each : classes) {
      g.declared.fieldsOf(each).addAll(dice.several(0, 3, () -> constantField(g.type().view())));
      if (each != classes.get(0) && dice.oneIn(3)) {
        g.declared.fieldsOf(each).add(constantField(face));
      }
      addConstructor(each);
    }
    List<Variable> captured = dice.several(0, 2, () -> constantField(g.type().view()));
    if (dice.oneIn(3)) captured.add(constantField(face));
    g.declared.types.add(face);
    g.declared.types.add(classes.get(0));

    Method function = g.methods.declare(face, List.of());
    List<Method> defaults = dice.several(0, 1, () -> g.methods.declare(face, List.of()));
    definitions.add(() -> interfaceOf(face, function, defaults));
    for (Type each : classes) definitions.add(() -> implementation(each, function));
    if (!dice.has(Feature.LAMBDAS)) return;
    g.declared.functions.put(face, function);
    Method factory = new Method(dice.name("make"), null, captured, face, 0);
    g.declared.makers.add(factory);
    definitions.add(() -> factoryOf(factory, function));
  }

  private Variable mutableField() {
    return new Variable(dice.name("f"), dice.oneIn(2) ? g.primitive() : g.type(),
        dice.oneIn(5) ? Variable.Use.CONSTANT : Variable.Use.ASSIGNABLE);
  }

  private Variable constantField(Type type) {
    return new Variable(dice.name("f"), type, Variable.Use.CONSTANT);
  }

  private void addConstructor(Type type) {
    g.declared.makers.add(new Method("new " + type, null, g.declared.fieldsOf(type), type, 0));
  }

  private Code classOf(Type type, String heritage, List<Method> methods) {
    List<Code> members = new ArrayList<>(List.of(fieldsAndConstructor(type)));
    for (Method method : methods) {
      members.add(g.methods.define("", method, inside(type), List.of()));
    }
    return Code.of("static class ## {\n#\n}", type, heritage, Code.join("\n", members))
        .named(type.name());
  }

  private Code fieldsAndConstructor(Type type) {
    List<Variable> all = g.declared.fieldsOf(type);
    List<Variable> inherited =
        type.parent() == null ? List.of() : g.declared.fieldsOf(type.parent());
    List<Variable> own = all.subList(inherited.size(), all.size());
    return Code.of("#\n#(#) {\nsuper(#);\n#\n}",
        forEach(own, f -> Code.of("## #;", modifierOf(f), f.type(), f)),
        type, Variable.parameterList(all), g.expressions.arguments(inherited, f -> Code.of("#", f)),
        forEach(own, f -> Code.of("this.# = #;", f, f)));
  }

  private String modifierOf(Variable field) {
    if (!field.isAssignable()) return "final ";
    // A loop that reads one may be waiting for the host, and so would run there.
    return !dice.has(Feature.LOOPS) && dice.sometimes(Feature.VOLATILES, 2) ? "volatile " : "";
  }

  private static Code forEach(List<Variable> fields, Function<Variable, Code> line) {
    return Code.join("\n", fields.stream().map(f -> line.apply(f).named(f.name())).toList());
  }

  private Code interfaceOf(Type face, Method function, List<Method> defaults) {
    List<Code> members = new ArrayList<>();
    members.add(Code.of("# #(#);", function.result(), function.name(),
        Variable.parameterList(function.parameters())).named(function.name()));
    for (Method method : defaults) {
      members.add(g.methods.define("default ", method, inside(face), List.of()));
    }
    return Code.of("interface # {\n#\n}", face, Code.join("\n", members)).named(face.name());
  }

  private Code implementation(Type type, Method function) {
    List<Variable> fields = g.declared.fieldsOf(type);
    Code method = g.methods.define("public ", function, inside(type), delegation(fields, function));
    Code code = dice.oneIn(3)
        ? Code.of("static final class # implements # {\n#\n#\n}",
            type, type.parent(), fieldsAndConstructor(type), method)
        : Code.of("record #(#) implements # {\n#\n}",
            type, Variable.parameterList(fields), type.parent(), method);
    return code.named(type.name());
  }

  /**
   * Its lambda always captures something. One that did not would be one object on the JVM and
   * another in kernels, as Java allows.
   */
  private Code factoryOf(Method factory, Method function) {
    Scope scope = g.outermost();
    scope.variables.addAll(factory.parameters());
    return Code.of("static # #(#) {\nint seed = #;\nreturn #;\n}", factory.result(), factory.name(),
        Variable.parameterList(factory.parameters()), dice.below(100),
        g.methods.lambda(function, scope, "seed", delegation(factory.parameters(), function)))
        .named(factory.name());
  }

  /** It ends, because what is wrapped is older than what wraps it. */
  private List<Function<Scope, Code>> delegation(List<Variable> fields, Method function) {
    return fields.stream().filter(field -> field.type().equals(function.receiver()))
        .<Function<Scope, Code>>map(f -> scope -> g.methods.callAgain(f + ".", function, scope))
        .toList();
  }

  private Scope inside(Type type) {
    Scope scope = g.outermost().with(new Variable("this", type, Variable.Use.CONSTANT));
    scope.variables.addAll(g.declared.fieldsOf(type));
    return scope;
  }
}
