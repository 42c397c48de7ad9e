/** The text of a job's method so far: what comes before its one stream, and after it. */
final class Draft {
  private final StringBuilder before = new StringBuilder();
  private final StringBuilder after = new StringBuilder();

  void before(String format, Object... arguments) {
    before.append(format.formatted(arguments)).append('\n');
  }

  /** Prints an expression, once the stream and the threads beside it have ended. */
  void print(String label, String expression) {
    after.append("job.print(\"%s\", %s);\n".formatted(label, expression));
  }

  String around(String stream) {
    return before + stream + "\njob.settle();\n" + after;
  }
}
