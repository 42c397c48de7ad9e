import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Writes the program of a seed: a conformance test, as tests/java has them, with one kernel. First
 * it picks the types and declares every input and method, and then it writes the bodies. {@link
 * Type} says why items do not race; {@link Method} and {@link Loops} say why they end.
 */
final class Generator {
  /** Stands for the name of the test's class. */
  static final String CLASS = "$Test";

  final Dice dice;
  final Declarations declared = new Declarations();

  /** About how many statements the kernel has. */
  final int size;

  final int expressionDepth;

  /** The most that a launch has. 1 is a plain call. */
  final int items;

  /** An exception that no one catches ends the launch, so some kernels catch them all. */
  final boolean catchesAll;

  /** Then any method may throw for many items, which brings exceptions onto the device. */
  private final boolean throwsFreely;

  final Expressions expressions;
  final References references;
  final Places places;
  final Statements statements;
  final Loops loops;
  final Switches switches;
  final Exceptions exceptions;
  final Methods methods;
  final Inputs inputs;
  private final Classes classes;

  private Generator(long seed) {
    dice = new Dice(seed);
    size = dice.oneIn(40) ? 90 : dice.among(List.of(3, 6, 10, 16, 24, 36));
    expressionDepth = dice.between(1, 3);
    // From 1,024 items on, integer arguments become constants.
    items = dice.oneIn(8) ? 1 : size <= 10 && dice.oneIn(12) ? 1100 : dice.between(33, 100);
    catchesAll = (dice.has(Feature.RISKS) || dice.has(Feature.THROWS)) && dice.oneIn(2);
    throwsFreely = catchesAll && dice.oneIn(2);
    expressions = new Expressions(this);
    references = new References(this);
    places = new Places(this);
    statements = new Statements(this);
    loops = new Loops(this);
    switches = new Switches(this);
    exceptions = new Exceptions(this);
    methods = new Methods(this);
    inputs = new Inputs(this);
    classes = new Classes(this);
  }

  static Code program(long seed) {
    return new Generator(seed).program();
  }

  /** Any that is declared so far. */
  Type type() {
    return dice.oneIn(4) ? Type.INT : dice.among(declared.types);
  }

  Type primitive() {
    return dice.among(declared.typesWhere(Type::isPrimitive));
  }

  /** The scope around a method. */
  Scope outermost() {
    Scope scope = new Scope();
    scope.variables.addAll(declared.statics);
    scope.nesting = 4;
    scope.isInTry = throwsFreely;
    return scope;
  }

  private Code program() {
    declareTypes();
    List<Variable> given = inputs.declare();
    int most = Math.max(dice.weight(Feature.CALLS), dice.has(Feature.RECURSION) ? 1 : 0);
    List<Method> helpers =
        dice.several(Math.min(most, 1), most, () -> methods.declareStatic(given));

    List<Code> members = new ArrayList<>(classes.define());
    for (Method helper : helpers) members.add(methods.defineStatic(helper));
    members.add(new Kernel(this).define());
    return Code.of("""
        @SuppressWarnings({"cast", "divzero", "fallthrough", "finally", "serial"})
        final class # extends Suite {
        #
        #
        #
        }""", CLASS, inputs.members(), exceptions.declaration(), Code.join("\n", members));
  }

  /** The fields of a class are of types that come before it. */
  private void declareTypes() {
    List<Type> types = declared.types;
    types.addAll(List.of(Type.INT, Type.BOOLEAN));
    if (dice.has(Feature.NARROW_TYPES)) types.addAll(List.of(Type.BYTE, Type.CHAR, Type.SHORT));
    if (dice.has(Feature.LONGS)) types.add(Type.LONG);
    if (dice.has(Feature.FLOATS)) types.add(Type.FLOAT);
    if (dice.has(Feature.DOUBLES)) types.add(Type.DOUBLE);
    if (dice.has(Feature.BOXES)) {
      types.addAll(dice.several(1, 2, () -> primitive().boxed()));
      types.add(Type.OBJECT);
    }
    if (dice.has(Feature.ENUMS)) classes.declareEnum();
    declareArrays(this::primitive);
    for (int n = (dice.weight(Feature.INTERFACES) + 2) / 3; n > 0; n--) classes.declareInterface();
    for (int n = (dice.weight(Feature.OBJECTS) + 2) / 3; n > 0; n--) classes.declareHierarchy();
    declareArrays(() -> dice.amongRecent(types));
  }

  private void declareArrays(Supplier<Type> element) {
    for (int n = (dice.weight(Feature.ARRAYS) + 1) / 2; n > 0; n--) {
      Type own = element.get().array(Type.Access.OWN);
      if (own.name().endsWith("[][][]")) continue;
      declared.types.add(own);
      if (dice.oneIn(2)) declared.types.add(own.view());
    }
  }
}
