import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.function.Supplier;

/** Runs the methods {@code test*} of the classes that it is given, or some as CLASS.PREFIX. */
public final class Harness {
  private Harness() {}

  public static void main(String[] names) throws ReflectiveOperationException {
    int ran = 0;
    int failed = 0;
    for (String name : names) {
      String[] parts = name.split("\\.(?=test)");
      Method[] methods = Class.forName(parts[0]).getDeclaredMethods();
      Arrays.sort(methods, Comparator.comparing(Method::getName));
      for (Method method : methods) {
        if (!method.getName().startsWith(parts.length > 1 ? parts[1] : "test")) continue;
        method.setAccessible(true);
        ran++;
        try {
          method.invoke(null);
        } catch (InvocationTargetException e) {
          failed++;
          System.out.println("FAILED " + parts[0] + "." + method.getName());
          e.getCause().printStackTrace(System.out);
        }
      }
    }
    System.out.println(ran + " ran, " + failed + " failed");
    System.exit(ran > 0 && failed == 0 ? 0 : 1);
  }

  static void check(boolean holds, Object context) {
    if (!holds) throw new AssertionError(context);
  }

  /** Arrays by their class and elements, and floats by their bits. */
  static void equal(Object expected, Object actual) {
    boolean isSame =
        Objects.deepEquals(expected, actual)
            && (!(expected instanceof Object[]) || expected.getClass() == actual.getClass());
    if (!isSame) throw new AssertionError("expected " + show(expected) + ", got " + show(actual));
  }

  static void contains(String text, String part) {
    check(text != null && text.contains(part), "no '" + part + "' in: " + text);
  }

  static <T extends Throwable> T thrown(Class<T> type, Runnable action) {
    try {
      action.run();
    } catch (Throwable e) {
      if (e.getClass() == type) return type.cast(e);
      throw new AssertionError("expected " + type.getName(), e);
    }
    throw new AssertionError("expected " + type.getName());
  }

  /** The result, or else the exception's class and message. */
  static Object outcome(Supplier<?> action) {
    try {
      return action.get();
    } catch (RuntimeException e) {
      return e.toString();
    }
  }

  /** Runs each action on a thread of its own, and passes on a failure. */
  static void together(Runnable... actions) throws InterruptedException {
    Throwable[] failure = {null};
    Thread[] threads = Arrays.stream(actions).map(Thread::new).toArray(Thread[]::new);
    for (Thread thread : threads) {
      thread.setUncaughtExceptionHandler((unused, e) -> failure[0] = e);
      thread.start();
    }
    for (Thread thread : threads) thread.join();
    if (failure[0] != null) throw new AssertionError(failure[0]);
  }

  private static String show(Object value) {
    String text = Arrays.deepToString(new Object[] {value});
    return text.substring(1, Math.min(text.length() - 1, 200));
  }
}
