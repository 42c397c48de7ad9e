/** One call or launch, which conformance.cc makes on a device and checks against the JVM. */
final class Case {
  /** Such as "LoopTest.collatz". */
  final String method;

  /** The size in each dimension; empty for a plain call. */
  final int[] range;

  /** For each argument, its bits if it is a primitive and otherwise the object. */
  long[] bits = {};

  Object[] references = {};
  long fewestOnHost = 0;
  long mostOnHost = 0;
  boolean throwsException = false;
  boolean reloads = false;
  String refusal = "";

  Case(String method, int[] range) {
    this.method = method;
    this.range = range;
  }

  /** The arguments, without the indices. Each run gets its own copy of the arrays among them. */
  Case with(Object... arguments) {
    bits = new long[arguments.length];
    references = arguments;
    for (int i = 0; i < arguments.length; i++) bits[i] = bitsOf(arguments[i]);
    return this;
  }

  /** Exactly this many items are finished on the host. Without it, none may be. */
  Case leaving(long items) {
    return leaving(items, items);
  }

  Case leaving(long fewest, long most) {
    fewestOnHost = fewest;
    mostOnHost = most;
    return this;
  }

  /** It ends with an exception. Without this, it must not. */
  Case throwing() {
    throwsException = true;
    return leaving(1, Long.MAX_VALUE);
  }

  /** Each run is in a fresh copy of the classes, so static fields and initializers start over. */
  Case reloading() {
    reloads = true;
    return this;
  }

  /** A device that compiles refuses it, with this in the message. The interpreter runs it. */
  Case refused(String reason) {
    refusal = reason;
    return this;
  }

  private static long bitsOf(Object value) {
    if (value instanceof Float) return Float.floatToRawIntBits((Float) value);
    if (value instanceof Double) return Double.doubleToRawLongBits((Double) value);
    if (value instanceof Number) return ((Number) value).longValue();
    if (value instanceof Character) return (Character) value;
    return Boolean.TRUE.equals(value) ? 1 : 0;
  }
}
