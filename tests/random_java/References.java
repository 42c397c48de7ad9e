import java.util.List;

/** Writes the expressions that make objects and arrays, and those that ask what one is. */
final class References {
  private final Generator g;
  private final Dice dice;

  References(Generator generator) {
    g = generator;
    dice = generator.dice;
  }

  /** It ends, because below a depth of 0 it needs only types that were declared earlier. */
  Code make(Type type, Scope scope, int depth) {
    if (type.isBox()) {
      return Code.of("#.valueOf(#)", type, g.expressions.of(type.unboxed(), scope, depth));
    }
    if (type.equals(Type.ENUM)) return Code.of("#.#", type, dice.among(Classes.CONSTANTS));
    if (type.equals(Type.OBJECT)) {
      Type actual = depth < 0 ? Type.INT.boxed() : dice.among(g.declared.subtypesOf(type));
      return Expressions.widen(g.expressions.of(actual, scope, depth), actual, type);
    }
    if (type.element() != null) return Code.of("(#)", array(type, scope, depth));
    Method function = g.declared.functions.get(type);
    if (function != null && depth >= 0 && scope.nesting > 0 && dice.sometimes(Feature.LAMBDAS, 2)) {
      Scope captured = scope.inner();
      captured.variables.removeIf(each -> each.use() != Variable.Use.CONSTANT);
      return Code.of("((#) #)", type, g.methods.lambda(function, captured, "1", List.of()));
    }
    Method maker = maker(type, depth);
    return Expressions.widen(g.expressions.call(maker, scope, depth), maker.result(), type);
  }

  /** Below a depth of 0, none that wraps another object of its own sort. */
  Method maker(Type type, int depth) {
    return dice.among(g.declared.makersOf(type).stream()
        .filter(maker -> depth >= 0 || maker.parameters().stream()
            .noneMatch(p -> p.type().equals(type) && p.use() != Variable.Use.NULLABLE))
        .toList());
  }

  /** A length, a test or a cast. Null if there is none of that type. */
  Code question(Type type, Scope scope, int depth) {
    if (type.equals(Type.INT)) {
      Variable array = dice.among(scope.where(
          each -> each.type().element() != null && each.use() != Variable.Use.NULLABLE));
      return array == null ? null : Code.of("#.length", array);
    }
    if (type.equals(Type.BOOLEAN)) return test(scope, depth);
    if (type.isPrimitive() || type.isInput() || !g.expressions.risks(scope)) return null;
    Type from = dice.among(g.declared.typesWhere(t -> g.declared.subtypesOf(t).contains(type)));
    if (from == null) {
      return Code.of("(# ? (#) null : #)",
          g.expressions.rarely(scope), type, g.expressions.of(type, scope, depth));
    }
    return Code.of("((#) #)", type, g.expressions.of(from, scope, depth));
  }

  private Code test(Scope scope, int depth) {
    Type type = dice.among(g.declared.typesWhere(each -> !each.isPrimitive() && !each.isInput()));
    if (type == null) return null;
    Type subtype = dice.among(g.declared.subtypesOf(type));
    Variable nullable = dice.among(scope.where(each -> each.use() == Variable.Use.NULLABLE));
    // Java leaves the identity of most boxes open.
    boolean hasIdentity = !type.isBox() && !type.equals(Type.OBJECT);
    return dice.<Code>choice()
        .or(nullable == null ? 0 : 2, () -> Code.of("(# == null)", nullable))
        .or(subtype == null ? 0 : 2,
            () -> Code.of("(# instanceof #)", g.expressions.of(type, scope, depth), subtype))
        .or(hasIdentity ? 2 : 0, () -> Code.of(dice.either("(# == #)", "(# != #)", "#.equals(#)"),
            g.expressions.of(type, scope, depth), g.expressions.of(type, scope, depth)))
        .find();
  }

  private Code array(Type type, Scope scope, int depth) {
    Type element = type.element();
    Type narrower = dice.among(g.declared.subtypesOf(element));
    boolean isFlat = element.isPrimitive();
    boolean isMatrix = element.element() != null && element.element().isPrimitive();
    int deep = depth < 0 ? 0 : 1;
    return dice.<Code>choice()
        .or(3, () -> listed(element, scope, depth))
        .or(isFlat ? 2 : 0, () -> type.newArray(length(scope, depth)))
        .or(isMatrix ? 3 : 0, () -> Code.of("new #[#][#]", element.element(),
            length(scope, depth), length(scope, depth)))
        .or(deep, () -> Code.of("#.clone()", original(type, scope, depth)))
        .or(deep, () -> Code.of("java.util.Arrays.copyOf(#, #)", original(type, scope, depth),
            isFlat ? length(scope, depth) : 4))
        // A store to it may fail.
        .or(narrower != null && depth >= 0 && g.expressions.risks(scope) ? 9 : 0,
            () -> Code.of("(#) #", type, listed(narrower, scope, depth)))
        .make();
  }

  /** A copy of primitives is the item's own, whoever owns the original. */
  private Code original(Type copy, Scope scope, int depth) {
    return g.expressions.of(copy.element().isPrimitive() ? copy.view() : copy, scope, depth - 1);
  }

  private Code listed(Type element, Scope scope, int depth) {
    int each = element.isPrimitive() ? Math.min(depth, 1) : Math.min(depth, 1) - 1;
    return Code.of("new #[] {#}", element,
        Code.join(", ", dice.several(4, 5, () -> g.expressions.of(element, scope, each))));
  }

  private Code length(Scope scope, int depth) {
    if (dice.oneIn(2)) return Code.of("#", dice.between(4, 8));
    return Code.of(g.expressions.risks(scope) ? "(# & 7) - 1" : "4 + (# & 3)",
        g.expressions.of(Type.INT, scope, Math.min(depth, 1)));
  }
}
