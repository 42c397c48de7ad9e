import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Writes what can be read and assigned: variables, fields and elements, with their indices. */
final class Places {
  record Place(Code code, Type type, boolean isNullable, boolean isVariable) {}

  /** Which elements of a column are an item's. A hole takes any int. */
  private record Slots(String index, int stride) {}

  /** By how much a table is longer than the range. */
  static final int TABLE_MARGIN = 24;

  private final Generator g;
  private final Dice dice;

  /** Columns of one Java type may be the same array, so they must agree. */
  private final Map<String, Slots> slots = new HashMap<>();

  Places(Generator generator) {
    g = generator;
    dice = generator.dice;
  }

  int lengthOf(Type input) {
    if (input.access() == Type.Access.TABLE || g.items == 1) return g.items + TABLE_MARGIN;
    return slotsOf(input).stride() * g.items + 8;
  }

  /** One that can be assigned, or null. */
  Place any(Predicate<Type> wanted, Scope scope, int depth) {
    return dice.<Place>choice()
        .or(6, () -> variable(wanted, true, scope))
        .or(5, () -> part(wanted, true, scope, depth - 1))
        .find();
  }

  /** Null if there is none. */
  Place variable(Predicate<Type> wanted, boolean assigns, Scope scope) {
    Variable found =
        dice.amongRecent(scope.where(v -> wanted.test(v.type()) && (!assigns || v.isAssignable())));
    if (found == null) return null;
    return new Place(Code.of("#", found), found.type(), found.use() == Variable.Use.NULLABLE, true);
  }

  /** A field or an element, or null. Below a depth of 0 it is that of a variable. */
  Place part(Predicate<Type> wanted, boolean assigns, Scope scope, int depth) {
    List<Supplier<Place>> found = new ArrayList<>();
    for (Variable holder : scope.where(each -> each.use() != Variable.Use.NULLABLE)) {
      found.addAll(partsOf(holder.type(), holder, wanted, assigns, scope, depth));
    }
    if (depth >= 0 && dice.oneIn(3)) {
      for (Type holder : g.declared.typesWhere(each -> !each.isInput())) {
        found.addAll(partsOf(holder, null, wanted, assigns, scope, depth));
      }
    }
    return found.isEmpty() ? null : dice.amongRecent(found).get();
  }

  /** Without parentheses or a semicolon. */
  Code assignment(Place place, Scope scope, int depth) {
    Type type = place.type();
    Type number = type.isBox() ? type.unboxed() : type;
    Variable.Use use = place.isNullable() ? Variable.Use.NULLABLE : Variable.Use.ASSIGNABLE;
    return dice.<Code>choice()
        .or(4, () -> Code.of("# = #", place.code(),
            g.expressions.valueFor(new Variable("", type, use), scope, depth)))
        .or(type.isPrimitive() ? 6 : 0, () -> compound(place, scope, depth))
        .or(number.isNumber() ? 1 : 0,
            () -> Code.of(dice.either("#++", "#--", "++#", "--#"), place.code()))
        .make();
  }

  private Code compound(Place place, Scope scope, int depth) {
    Type type = place.type();
    Type other = type;
    if (type.isNumber() && dice.sometimes(Feature.CASTS, 2)) {
      other = dice.among(g.declared.typesWhere(Type::isNumber));
    }
    boolean isWhole = type.isWhole() && other.isWhole();
    String template = dice.<String>choice()
        .or(type.isNumber() ? 12 : 0, () -> dice.either("# += #", "# += #", "# -= #", "# *= #"))
        .or(isWhole || !type.isNumber() ? 4 : 0, () -> dice.either("# ^= #", "# |= #", "# &= #"))
        .or(isWhole ? 2 : 0, () -> dice.either("# <<= #", "# >>= #", "# >>>= #"))
        .or(Feature.DIVISION, type.isNumber() ? 1 : 0, () -> dice.either("# /= #", "# %= #")
            + (isWhole && !g.expressions.risks(scope) ? " | 1" : ""))
        .make();
    return Code.of(template, place.code(), g.expressions.of(other, scope, depth));
  }

  /** The holder is {@code variable}, or any expression if that is null. */
  private List<Supplier<Place>> partsOf(
      Type holder, Variable variable, Predicate<Type> wanted, boolean assigns, Scope scope,
      int depth) {
    boolean isColumn = holder.access() == Type.Access.COLUMN;
    boolean isOwn = holder.access() == Type.Access.OWN;
    if (isColumn && !scope.hasItem()) return List.of();
    if (assigns && !isOwn && !(isColumn && dice.has(Feature.STORES))) return List.of();

    Supplier<Code> code =
        () -> variable != null ? Code.of("#", variable) : g.expressions.of(holder, scope, depth);
    List<Supplier<Place>> parts = new ArrayList<>();
    if (holder.element() != null && wanted.test(holder.element())) {
      parts.add(() -> new Place(
          Code.of("#[#]", code.get().as(holder), index(holder, variable, scope, depth)),
          holder.element(), false, false));
    }
    for (Variable field : g.declared.fieldsOf(holder)) {
      Type type = isOwn ? field.type() : field.type().view();
      if (!wanted.test(type) || (assigns && !field.isAssignable())) continue;
      parts.add(() -> new Place(Code.of("#.#", code.get().as(holder), field), type,
          field.use() == Variable.Use.NULLABLE, false));
    }
    return parts;
  }

  private Code index(Type array, Variable variable, Scope scope, int depth) {
    Supplier<Code> any = () -> g.expressions.of(Type.INT, scope, depth);
    if (array.isInput() && scope.row != null && !dice.oneIn(8)) {
      return Code.of("# + #", scope.row, g.expressions.risks(scope) ? 9 : dice.below(5));
    }
    if (array.access() == Type.Access.COLUMN) {
      String index = slotsOf(array).index();
      return index.contains("#") ? Code.of(index, any.get()) : Code.of(index);
    }
    boolean isTable = array.access() == Type.Access.TABLE;
    boolean risks = g.expressions.risks(scope);
    int safe = risks ? Integer.MAX_VALUE : isTable ? TABLE_MARGIN : 4;
    Variable small = dice.amongRecent(scope.where(v -> v.bound() > 0 && v.bound() <= safe));
    Variable counter = dice.among(scope.where(v -> variable != null && v.indexes() == variable));
    return dice.<Code>choice()
        .or(3, () -> Code.of("#", dice.below(risks ? 6 : 4)))
        .or(4, () -> Code.of(risks ? dice.either("# & 7", "# % 5", "#") : "# & 3", any.get()))
        .or(small == null ? 0 : 6, () -> Code.of("#", small))
        .or(counter == null ? 0 : 30, () -> Code.of(risks ? "# + 1" : "#", counter))
        .or(variable == null ? 0 : 3, () -> withinLength(variable, any.get()))
        .or(isTable && scope.hasItem() ? 30 : 0, () -> nearItem(small, risks))
        .make();
  }

  private Code withinLength(Variable array, Code any) {
    String template = dice.either("Math.floorMod(#, A.length)", "(# >>> 1) % A.length",
        "Math.min(Math.max(#, 0), A.length - 1)", "A.length - 1 - (# & 3)");
    return Code.of(template.replace("A", array.name()), any);
  }

  /** The indices that the prologue proves, and that lanes load as vectors. */
  private Code nearItem(Variable small, boolean risks) {
    String index = risks
        ? dice.either("i + 30", "i * 2", "i - K", "i + K * K", "i * 0x20000001", "40 - i")
        : dice.either("i", "i", "i + 1", "i + K", "i + K", "K + i / 2", "Math.max(i - 1, 0)",
            "Math.max(i - K, 0)", "Math.min(i + 3, " + g.items + ")", g.items + " - i + K");
    return Code.of(index.replace("K", small == null ? "2" : small.name()));
  }

  private Slots slotsOf(Type column) {
    return slots.computeIfAbsent(column.name(), name -> dice.<Slots>choice()
        .or(8, () -> new Slots("i", 1))
        .or(2, () -> new Slots(dice.either("i + 3", "i ^ 5", g.items + " - i"), 1))
        .or(1, () -> new Slots("i * 2 + 1", 2))
        .or(3, () -> new Slots("i * 2 + (# & 1)", 2))
        .make());
  }
}
