import java.util.List;

/**
 * A local, a parameter or a field.
 *
 * @param bound if positive, its values are below this and not negative
 * @param indexes the array whose length its values are below, or null
 */
record Variable(String name, Type type, Use use, int bound, Variable indexes) {
  enum Use {
    /** Never assigned, so a lambda may capture it. */
    CONSTANT,
    /** Only its loop assigns it. */
    COUNTER,
    ASSIGNABLE,
    /** Assignable, and the only sort that is meant to hold null. */
    NULLABLE
  }

  Variable(String name, Type type, Use use) {
    this(name, type, use, 0, null);
  }

  boolean isAssignable() {
    return use == Use.ASSIGNABLE || use == Use.NULLABLE;
  }

  /** Such as {@code int p1, long p2}. */
  static Code parameterList(List<Variable> parameters) {
    return Code.join(", ",
        parameters.stream().map(p -> Code.of("# #", p.type, p.name).named(p.name)).toList());
  }

  @Override
  public String toString() {
    return name;
  }
}
