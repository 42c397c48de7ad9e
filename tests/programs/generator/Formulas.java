import java.util.List;

/** Expressions with no effect. A key is an expression of type int that is not negative. */
final class Formulas {
  private static final List<String> OF_ANY_NUMBER =
      List.of("exp", "expm1", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "cbrt");

  private final Dice dice;

  Formulas(Dice dice) {
    this.dice = dice;
  }

  /** Plain arithmetic, whose bits Java fixes. */
  String exact(Primitive type, String key) {
    String salted = "%s + call * %d".formatted(key, dice.between(1, 9999));
    return switch (type) {
      case INT -> dice.either(
          "Kit.mix(%s, %d)".formatted(salted, dice.between(1, 60)),
          "Kit.mix(%s, 2 + %s %% %d)".formatted(salted, key, dice.between(2, 40)),
          "(%s) * %d %% 10007".formatted(salted, dice.between(3, 999)));
      case LONG -> "(%s) * 0x%XL + 1".formatted(exact(Primitive.INT, key), dice.below(1 << 30) | 1);
      case DOUBLE -> dice.either(
          "Kit.unit(%s) * %d".formatted(salted, dice.between(1, 1000)),
          "Kit.wild(%s)".formatted(salted),
          "Kit.wild(%s) + Kit.unit(%s)".formatted(key, salted),
          "1 + (Kit.unit(%s) - 0.5) / 64".formatted(salted),
          "Math.sqrt(%s) / 3".formatted(salted),
          // Neighbours cancel, so the result is finite only if they stay together.
          "(%s %% 2 == 0 ? %s)".formatted(key, dice.either("4.0 : 0.25", "1e306 : -1e306")));
    };
  }

  /** Calls the functions whose last bit Java leaves to the JVM. */
  String math(Primitive type, String key) {
    String call = type != Primitive.DOUBLE && dice.oneIn(2) ? nearInteger(key) : function(key);
    return switch (type) {
      case INT -> dice.either("(int) %s", "(int) (%s * 1000)", "Math.round((float) %s)")
          .formatted(call);
      case LONG -> dice.either("(long) %s", "(long) Math.ceil(%s)", "Math.round(%s * 1e15)")
          .formatted(call);
      case DOUBLE -> dice.<String>choice()
          .or(4, () -> call)
          .or(2, () -> "(float) " + call)
          .or(1, () -> call + dice.either(" + ", " * ") + function(key))
          .or(1, () -> "Math.%s(%s)".formatted(dice.among(OF_ANY_NUMBER), call))
          .make();
    };
  }

  private String function(String key) {
    String unit = "Kit.unit(%s + call * 65536)".formatted(key);
    String any = "(%s - 0.5) * %s".formatted(unit, dice.either("0.01", "2", "20", "1400", "1e9"));
    String positive = unit + " * " + dice.either("2", "1000", "1e300");
    return "Math." + dice.<String>choice()
        .or(3, () -> "exp((%s - 0.5) * %d)".formatted(unit, dice.between(1, 80)))
        .or(3, () -> "%s(%s)".formatted(dice.either("sin", "cos", "tan"), any))
        .or(3, () -> "%s(%s)".formatted(dice.among(OF_ANY_NUMBER), any))
        .or(2, () -> "%s(%s)".formatted(dice.either("log", "log10", "log1p"), positive))
        .or(2, () -> "pow(%s, %s)".formatted(positive,
            dice.either("0.3", "2", "0.5", "-1.5", "Kit.unit(%s) * 9".formatted(key))))
        .or(1, () -> "%s(%s * 2 - 1)".formatted(dice.either("asin", "acos"), unit))
        .or(1, () -> "%s(%s, %s - 99.5)".formatted(dice.either("atan2", "hypot"), any, key))
        .make();
  }

  /** Is often an integer but for its last bit, which a cast then magnifies. */
  private String nearInteger(String key) {
    return dice.either(
            "Math.pow(%s, 1.0 / 3)",
            "Math.pow(Math.pow(%s %% 500, 3), 1.0 / 3)",
            "Math.cbrt(Math.pow(%s, 3))",
            "Math.exp(Math.log(%s + 1))",
            "Math.pow(10, Math.log10(%s + 1))",
            "Math.pow(%1$s %% 40, %1$s %% 7)",
            "(Math.log(%s + 1) / Math.log(3))",
            "(2 * Math.sin(%s * Math.PI / 6))")
        .formatted(key);
  }

  /** Of the element {@code v}. */
  String predicate(Primitive type) {
    String bits = type == Primitive.DOUBLE ? "Double.doubleToLongBits(v)" : "v";
    return "%s %% %d %s 0".formatted(bits, dice.between(2, 9), dice.either("==", "!="));
  }

  /** The arguments of {@code reduce}. Few operators are associative, and few identities neutral. */
  String reducer(Primitive type) {
    String operator =
        type == Primitive.DOUBLE
            ? dice.either("Double::sum", "(a, b) -> a + b", "(a, b) -> a * b", "(a, b) -> a - b",
                "(a, b) -> (a + b) / 2", "(a, b) -> (float) (a + b)", "Math::max")
            : dice.either("(a, b) -> a + b", "(a, b) -> a * 31 + b", "(a, b) -> a - b",
                "(a, b) -> a ^ b", "(a, b) -> b", "(a, b) -> a * (b | 1)", "Math::min");
    return dice.either("", "0, ", "1, ", "7, ") + operator;
  }
}
