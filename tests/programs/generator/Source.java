/**
 * A parallel stream of {@code n} elements, each of which stands for an index.
 *
 * @param element null for objects
 * @param index of the element {@code e}
 */
record Source(String stream, Primitive element, String index) {
  /** It may use the array {@code cells}. */
  static Source any(Dice dice) {
    int first = dice.between(-500, 500);
    return dice.<Source>choice()
        .or(5, () -> new Source("IntStream.range(0, n)", Primitive.INT, "e"))
        .or(1, () -> new Source("IntStream.rangeClosed(%d, n + %d)".formatted(first, first - 1),
            Primitive.INT, "e - " + first))
        .or(1, () -> new Source("LongStream.range(1L << 40, (1L << 40) + n)", Primitive.LONG,
            "(int) e"))
        .or(1, () -> new Source("Arrays.stream(Kit.indices(n))", Primitive.INT, "e"))
        .or(1, () -> new Source("Arrays.stream(Kit.realIndices(n + 9), 5, n + 5)", Primitive.DOUBLE,
            "(int) e - 5"))
        .or(1, () -> new Source("Arrays.stream(cells)", null, "e.index"))
        .or(2, () -> new Source("Kit.listOf(n, k -> cells[k]).stream()", null, "e.index"))
        .or(1, () -> new Source("Kit.listOf(n, k -> k).stream()", null, "e"))
        .make();
  }

  /** The stream, up to a first operation whose lambda has these statements and sees {@code i}. */
  String through(String operation, String statements) {
    return "%s.parallel().%s(e -> {\n%s})"
        .formatted(stream, operation, ("int i = " + index + ";\n" + statements).indent(2));
  }
}
