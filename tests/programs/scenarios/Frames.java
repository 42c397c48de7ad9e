import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntConsumer;
import java.util.logging.Logger;

/** Code in a rare branch finds the stack that it would have under {@code java}. */
final class Frames {
  private static final int RARE_ITEMS = 4;
  private static final Queue<Object> ANSWERS = new ConcurrentLinkedQueue<>();

  private static int secret = 7;

  private Frames() {}

  @Scenario
  static void callerSensitiveCalls() {
    Logger logger = Logger.getAnonymousLogger();
    logger.setFilter(entry -> {
      ANSWERS.add(entry.getSourceClassName() + "." + entry.getSourceMethodName());
      return false;
    });
    expect(7, i -> ANSWERS.add(readPrivateField()));
    expect(Frames.class, i -> ANSWERS.add(MethodHandles.lookup().lookupClass()));
    expect("Frames.log", i -> log(logger));
    expect(Frames.class, i -> ANSWERS.add(callerOfThis()));
    expect(framesOfFailedLoad(), i -> ANSWERS.add(framesOfFailedLoad()));
  }

  /** Deeper than Sunda's interpreter goes, and well within the thread's stack. */
  @Scenario(options = "-Xss256m")
  static void deepRecursion() {
    int[] parents = new int[300_000];
    Arrays.setAll(parents, node -> node - 1);
    expect(parents.length - 1, i -> ANSWERS.add(depthOf(parents, parents.length - 1)));
  }

  private static void expect(Object answer, IntConsumer rare) {
    for (Position position : Position.values()) {
      for (int call = 0; call < 2 * Stage.scale(); call++) {
        ANSWERS.clear();
        position.run(RARE_ITEMS, rare);
        Stage.check(ANSWERS.size() == RARE_ITEMS && ANSWERS.stream().allMatch(answer::equals),
            position + ": expected " + answer + " each time, got " + ANSWERS);
      }
    }
  }

  private static Object readPrivateField() {
    try {
      return Frames.class.getDeclaredField("secret").get(null);
    } catch (ReflectiveOperationException e) {
      return e;
    }
  }

  private static void log(Logger logger) {
    logger.info("rare");
  }

  private static Class<?> callerOfThis() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
  }

  /** Those above this method's own. */
  private static List<StackTraceElement> framesOfFailedLoad() {
    try {
      throw new AssertionError(Class.forName("no.Such"));
    } catch (ClassNotFoundException e) {
      return Arrays.stream(e.getStackTrace())
          .takeWhile(frame -> !frame.getClassName().equals("Frames")).toList();
    }
  }

  private static int depthOf(int[] parents, int node) {
    return parents[node] < 0 ? 0 : 1 + depthOf(parents, parents[node]);
  }
}
