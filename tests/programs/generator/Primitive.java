import java.util.Locale;

/** The types that have streams of their own. */
enum Primitive {
  INT,
  LONG,
  DOUBLE;

  /** The stage that maps a stream of {@code element}, or of objects for null, to this type. */
  String mapFrom(Primitive element) {
    return element == this ? "map" : "mapTo" + name().charAt(0) + toString().substring(1);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
