import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The operators and the library methods, as templates with typed holes. Each one's result is the
 * same on every JVM: none is transcendental, and none shows which NaN it was given.
 */
final class Operators {
  record Operator(Feature feature, String template, List<Type> operands) {
    Code apply(Function<Type, Code> operand) {
      return Code.of(template, operands.stream().map(operand).toArray());
    }
  }

  private static final Pattern HOLE = Pattern.compile("#(\\w+)");
  private static final Pattern WORDS_IN_BRACES = Pattern.compile("\\{(.*?)}");
  private static final String NUMBERS = "int long float double";
  private static final String WORDS = "int long";
  private static final String REALS = "float double";
  private static final String PRIMITIVES = "boolean byte char short " + NUMBERS;

  private static final Map<Type, List<Operator>> BY_RESULT = new HashMap<>();

  static {
    add(Feature.ARITHMETIC, NUMBERS,
        "T (#T + #T)", "T (#T + #int)", "T (#T - #T)", "T (#T * #T)", "T (-#T)",
        "boolean (#T {<|<=|>|>=|==|!=} #T)", "boolean (#T {<|>|<=|>=} #int)");
    add(Feature.ARITHMETIC, WORDS,
        "T (#T {&|^|\\||+} #T)", "T (~#T)", "T (#T {<<|>>|>>>} #int)", "T (#T {<<|>>|>>>} #long)",
        "T (#T {<<|>>|>>>} {1|3|8|16|24|31|32|33})", "T (#T & {1|7|255|65535|-8})",
        "boolean ((#T & {1|2|3|6}) {==|!=} 0)");
    add(Feature.ARITHMETIC, REALS, "T (#T / #T)");
    add(Feature.ARITHMETIC, "boolean", "T (#T {&|^|\\||==} #T)", "T (!#T)");
    add(Feature.CONDITIONALS, "boolean", "T (#T && #T)", "T (#T || #T)");
    add(Feature.NARROW_TYPES, "byte char short",
        "T ((T) (#T {+|-|*|^} #int))", "T ((T) (#T {>>|>>>|<<} #int))", "int (#T {+|*|&} #T)",
        "boolean (#T {<|>=} #T)");
    add(Feature.DIVISION, WORDS,
        "T (#T {/|%} (#T | 1))", "T (#T {/|%} ((#int & 15) + 1))",
        "T (#T {/|%} {2|3|7|10|16|641|-1|-4|-7|1000000007|B.MIN_VALUE|B.MAX_VALUE})",
        "T Math.{floorDiv|floorMod}(#T, #T | 1)",
        "T B.{divideUnsigned|remainderUnsigned}(#T, #T | 1)");
    add(Feature.DIVISION, REALS, "T (#T % #T)", "T (#T {/|%} {2|3|-1})");
    add(Feature.RISKS, WORDS,
        "T (#T {/|%} #T)", "T (#T {/|%} (#int & 15))",
        "T Math.{addExact|subtractExact|multiplyExact|floorMod}(#T, #T)");
    add(Feature.RISKS, "long", "int Math.toIntExact(#T)");
    add(Feature.INTRINSICS, NUMBERS,
        "T {Math|StrictMath}.abs(#T)", "T {Math|StrictMath|B}.{min|max}(#T, #T)");
    add(Feature.INTRINSICS, WORDS,
        "int B.{bitCount|numberOfLeadingZeros|numberOfTrailingZeros|signum}(#T)",
        "T B.{reverse|reverseBytes|highestOneBit|lowestOneBit}(#T)",
        "T B.{rotateLeft|rotateRight}(#T, #int)");
    add(Feature.INTRINSICS, "long", "T Math.multiplyHigh(#T, #T)");
    add(Feature.INTRINSICS, "float",
        "T Math.fma(#T, #T, #T)", "int Math.round(#T)", "T ((T) Math.{sqrt|floor|rint}(#T))",
        "int B.floatToIntBits(#T)", "T B.intBitsToFloat(#int)");
    add(Feature.INTRINSICS, "double",
        "T Math.fma(#T, #T, #T)", "long Math.round(#T)", "T Math.{sqrt|floor|ceil|rint}(#T)",
        "long B.doubleToLongBits(#T)", "T B.longBitsToDouble(#long)");
    add(Feature.LIBRARY, PRIMITIVES, "int B.compare(#T, #T)", "int B.hashCode(#T)");
    add(Feature.LIBRARY, WORDS, "int B.compareUnsigned(#T, #T)");
    add(Feature.LIBRARY, "byte short int", "long B.toUnsignedLong(#T)");
    add(Feature.LIBRARY, "char short", "T B.reverseBytes(#T)");
    add(Feature.LIBRARY, REALS,
        "T Math.{signum|ulp|nextUp|nextDown}(#T)", "T StrictMath.copySign(#T, #T)",
        "T Math.scalb(#T, #int)", "int Math.getExponent(#T)",
        "boolean B.{isNaN|isInfinite|isFinite}(#T)");
    add(Feature.BOXES, PRIMITIVES, "T ((T) #B)", "int #B.hashCode()", "int #B.compareTo(#B)",
        "boolean #B.equals(#Object)", "B ((B) #T)");
    add(Feature.BOXES, NUMBERS, "T (#B + #T)", "int ((Number) #B).intValue()");
    add(Feature.BOXES, "Object", "boolean #T.equals(#T)");
    add(Feature.ENUMS, "Hue", "int #T.ordinal()", "boolean (#T == #T)", "int #T.compareTo(#T)",
        "T T.values()[#int & 3]");
  }

  private Operators() {}

  static List<Operator> giving(Type result) {
    return BY_RESULT.getOrDefault(result, List.of());
  }

  /** Replaces each {@code {a|b}} by one of its words, in which {@code \|} is a bar. */
  static Operator settle(Operator operator, Dice dice) {
    String template = WORDS_IN_BRACES.matcher(operator.template()).replaceAll(
        words -> dice.either(words.group(1).split("(?<!\\\\)\\|")).replace("\\", ""));
    return new Operator(operator.feature(), template, operator.operands());
  }

  /** A row is a result and a template. T is each of {@code types} in turn, and B is its box. */
  private static void add(Feature feature, String types, String... rows) {
    for (String name : types.split(" ")) {
      Type type = Type.named(name);
      String box = type.isPrimitive() ? type.boxed().name() : name;
      for (String row : rows) {
        String[] parts = row.replaceAll("\\bT\\b", name).replaceAll("\\bB\\b", box).split(" ", 2);
        Matcher holes = HOLE.matcher(parts[1]);
        List<Type> operands = holes.results().map(hole -> Type.named(hole.group(1))).toList();
        BY_RESULT.computeIfAbsent(Type.named(parts[0]), result -> new ArrayList<>())
            .add(new Operator(feature, holes.replaceAll("#"), operands));
      }
    }
  }
}
