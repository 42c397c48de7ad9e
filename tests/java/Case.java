/** One call or launch, which conformance.cc makes on a device and checks against the JVM. */
final class Case {
  /** Why an item leaves the device, in the order of sunda::ExitCause. */
  enum Cause {
    CHECK,
    SPECULATION,
    UNINITIALIZED,
    UNSUPPORTED,
    UNPROFILED,
    NEVER_EXECUTED,
    OUT_OF_SCRATCH,
    OUT_OF_ARENA,
    FORCED
  }

  /** What a kernel may need besides the objects that it is given. cases.h has the same. */
  enum Need {
    /** Memory of an item's own, for objects and for calls. */
    SCRATCH,
    /** Memory for objects that outlive their item. */
    ARENA,
    /** Calls that are not inlined. */
    CALLS
  }

  /** Such as "LoopTest.collatz". */
  final String method;

  /** The size in each dimension; empty for a plain call. */
  final int[] range;

  /** For each argument, its bits if it is a primitive and otherwise the object. */
  long[] bits = {};

  Object[] references = {};
  long fewestOnHost = 0;
  long mostOnHost = 0;
  long causes = -1;
  long needs = -1;
  long compilations = -1;
  boolean throwsException = false;
  boolean endsAnyhow = false;
  boolean reloads = false;
  String refusal = "";
  String refusalByGpu = "";
  boolean isLarge = false;

  long inlineBudget = -1;
  boolean inlinesEverything = false;
  boolean sharesHeap = false;
  boolean matchesMath = false;
  long warmUpItems = 0;
  long forcedExit = -1;

  Class<?> redefined;
  byte[] classFile;

  Case(String method, int[] range) {
    this.method = method;
    this.range = range;
  }

  /**
   * The arguments, without the indices; an instance method's receiver is the first. They may be any
   * objects. Before each run, all that they and the suite's static fields reach is put back as it
   * was when the test method returned.
   */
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

  /** No item leaves for any other cause. */
  Case because(Cause... allowed) {
    causes = setOf(allowed);
    return this;
  }

  /** The kernel needs exactly these. So with none, it allocates nothing and inlines everything. */
  Case needing(Need... exactly) {
    needs = setOf(exactly);
    return this;
  }

  /** It takes this many compilations. A test's cases share code, if their options are the same. */
  Case compiling(int times) {
    compilations = times;
    return this;
  }

  /** It ends with an exception, which has the JVM's trace. Without this, it must not. */
  Case throwing() {
    throwsException = true;
    return leaving(1, Long.MAX_VALUE);
  }

  /** It may throw, and any of its items may leave. The runner prints how many did. */
  Case endingAnyhow() {
    endsAnyhow = true;
    return this;
  }

  /** Each run is in a fresh copy of the classes, of which none is initialized. */
  Case reloading() {
    reloads = true;
    return this;
  }

  /** A device that compiles refuses it, with this in the message. The interpreter runs it. */
  Case refused(String reason) {
    refusal = reason;
    return this;
  }

  /** The same, but the CPU runs it too. */
  Case refusedByGpu(String reason) {
    refusalByGpu = reason;
    return this;
  }

  /** It takes a simulator seconds, so only an exhaustive run gives it to one. */
  Case large() {
    isLarge = true;
    return this;
  }

  /** The class is redefined first. */
  Case redefining(Class<?> type, byte[] bytes) {
    redefined = type;
    classFile = bytes;
    return this;
  }

  // The options of sunda::Policy and InstallOptions.

  Case inliningUpTo(int nodes) {
    inlineBudget = nodes;
    return this;
  }

  Case inliningEverything() {
    inlinesEverything = true;
    return this;
  }

  Case sharingHeap() {
    sharesHeap = true;
    return this;
  }

  /** Not even the last bit of a math function may then differ from the JVM's. */
  Case matchingMath() {
    matchesMath = true;
    return this;
  }

  Case warmingUp(int items) {
    warmUpItems = items;
    return this;
  }

  Case forcingExit(int number) {
    forcedExit = number;
    return this;
  }

  private static long setOf(Enum<?>[] members) {
    long set = 0;
    for (Enum<?> member : members) set |= 1L << member.ordinal();
    return set;
  }

  private static long bitsOf(Object value) {
    if (value instanceof Float) return Float.floatToRawIntBits((Float) value);
    if (value instanceof Double) return Double.doubleToRawLongBits((Double) value);
    if (value instanceof Number) return ((Number) value).longValue();
    if (value instanceof Character) return (Character) value;
    return Boolean.TRUE.equals(value) ? 1 : 0;
  }
}
