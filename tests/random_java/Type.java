import java.util.List;

/**
 * A Java type, and what a work item may do with its values. That is why items never race: they
 * write only through references that are OWN or COLUMN, and nothing SHARED ever becomes one.
 *
 * @param element of an array, or null
 * @param parent the generated class or interface above it, or null
 */
record Type(String name, Access access, Type element, Type parent) {
  enum Access {
    /** Other items may see it, so it is only read. An array has four to eight elements. */
    SHARED,
    /** No other item sees it. An array has four to eight elements. */
    OWN,
    /** An input array with a few elements for each item, which reads and writes only those. */
    COLUMN,
    /** An input array that is longer than the range, and only read. */
    TABLE
  }

  static final Type BOOLEAN = named("boolean");
  static final Type BYTE = named("byte");
  static final Type CHAR = named("char");
  static final Type SHORT = named("short");
  static final Type INT = named("int");
  static final Type LONG = named("long");
  static final Type FLOAT = named("float");
  static final Type DOUBLE = named("double");
  static final Type VOID = named("void");
  static final Type OBJECT = named("Object");
  static final Type ENUM = named("Hue");

  /** Of any number of statements. */
  static final Type STATEMENTS = named("statements");

  static final List<Type> PRIMITIVES =
      List.of(BOOLEAN, BYTE, CHAR, SHORT, INT, LONG, FLOAT, DOUBLE);

  /** In the order of {@link #PRIMITIVES}. */
  static final List<Type> BOXES =
      List.of("Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double")
          .stream().map(Type::named).toList();

  static Type named(String name) {
    return new Type(name, Access.SHARED, null, null);
  }

  Type array(Access arrayAccess) {
    return new Type(name + "[]", arrayAccess, arrayAccess == Access.OWN
        || arrayAccess == Access.COLUMN ? this : view(), null);
  }

  /** The same, but for reading only. */
  Type view() {
    if (access != Access.OWN) return this;
    return new Type(name, Access.SHARED, element == null ? null : element.view(),
        parent == null ? null : parent.view());
  }

  /** Whether its values may be used where {@code other} is wanted. */
  boolean fits(Type other) {
    if (equals(other) || other.equals(parent)) return true;
    if (other.equals(OBJECT)) return !isPrimitive() && !isInput() && !equals(VOID);
    return access == Access.OWN && view().fits(other);
  }

  /** Its values are never made by a kernel, or stored in its heap. */
  boolean isInput() {
    return access == Access.COLUMN || access == Access.TABLE;
  }

  boolean isPrimitive() {
    return PRIMITIVES.contains(this);
  }

  boolean isNumber() {
    return isPrimitive() && !equals(BOOLEAN);
  }

  boolean isWhole() {
    return isNumber() && !equals(FLOAT) && !equals(DOUBLE);
  }

  boolean isBox() {
    return BOXES.contains(this);
  }

  Type boxed() {
    return BOXES.get(PRIMITIVES.indexOf(this));
  }

  Type unboxed() {
    return PRIMITIVES.get(BOXES.indexOf(this));
  }

  /** Such as {@code new int[4][]}. */
  Code newArray(Object length) {
    return Code.of("new " + name.replaceFirst("\\[]", "[#]"), length);
  }

  @Override
  public String toString() {
    return name;
  }
}
