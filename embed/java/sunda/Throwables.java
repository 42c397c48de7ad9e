package sunda;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Exceptions as HotSpot would have made them, had it run the interpreted frames itself. */
final class Throwables {
  private Throwables() {}

  static Throwable nullPointer(String message) {
    return new NullPointerException(message);
  }

  static Throwable outOfBounds(int index, int length) {
    return new ArrayIndexOutOfBoundsException(
        "Index " + index + " out of bounds for length " + length);
  }

  static Throwable divisionByZero() {
    return new ArithmeticException("/ by zero");
  }

  static Throwable negativeLength(int length) {
    return new NegativeArraySizeException(Integer.toString(length));
  }

  static Throwable stackOverflow() {
    return new StackOverflowError();
  }

  static Throwable arrayStore(Object value) {
    return new ArrayStoreException(value.getClass().getName());
  }

  static Throwable classCast(Object object, Class<?> to) {
    Class<?> from = object.getClass();
    String homes =
        from.getModule() == to.getModule()
            ? from.getName() + " and " + to.getName() + " are in " + home(to)
            : from.getName() + " is in " + home(from) + "; " + to.getName() + " is in " + home(to);
    return new ClassCastException(
        "class " + from.getName() + " cannot be cast to class " + to.getName() + " (" + homes + ")");
  }

  static void throwLinkageError(String message) {
    throw new LinkageError(message);
  }

  static StackTraceElement frame(Class<?> holder, String method, String file, int line) {
    String module = holder.getModule().getName();
    return new StackTraceElement(null, module, null, holder.getName(), method, file, line);
  }

  /**
   * Puts {@code interpreted} in the trace, between what Sunda called and what called Sunda. An
   * exception that was made under other callers keeps its trace. Gives its cause, if that may need
   * the same.
   */
  static Throwable attach(Throwable exception, Object[] interpreted) {
    List<StackTraceElement> here = Arrays.asList(new Throwable().getStackTrace());
    List<StackTraceElement> callers = here.subList(1, here.size());
    List<StackTraceElement> trace = Arrays.asList(exception.getStackTrace());
    int callees = trace.size() - callers.size();
    if (callees < 0 || !trace.subList(callees, trace.size()).equals(callers)) return null;
    if (callees > 0 && isSupport(trace.get(callees - 1))) {
      while (callees > 0 && isPlumbing(trace.get(callees - 1))) callees--;
    }

    List<StackTraceElement> frames = new ArrayList<>(trace.subList(0, callees));
    for (Object frame : interpreted) frames.add((StackTraceElement) frame);
    frames.addAll(callers);
    exception.setStackTrace(frames.toArray(new StackTraceElement[0]));
    // The program's own getCause could have effects.
    return exception.getClass().getClassLoader() == null ? exception.getCause() : null;
  }

  /** Leaves out which class loaders a failed cast met, since a reloaded program has others. */
  static String summary(Throwable exception) {
    String text = exception.toString();
    int homes = exception instanceof ClassCastException ? text.indexOf(" (") : -1;
    return homes < 0 ? text : text.substring(0, homes);
  }

  static String trace(Throwable exception) {
    StringWriter text = new StringWriter();
    exception.printStackTrace(new PrintWriter(text));
    return text.toString().stripTrailing();
  }

  private static boolean isSupport(StackTraceElement frame) {
    return switch (frame.getClassName()) {
      case "sunda.Linker", "sunda.Throwables", "sunda.Values" -> true;
      default -> false;
    };
  }

  /** Whether the frame is a support class's, or one through which it reaches the program. */
  private static boolean isPlumbing(StackTraceElement frame) {
    String holder = frame.getClassName();
    return isSupport(frame)
        || holder.startsWith("java.lang.invoke.")
        || holder.equals("java.lang.reflect.Array")
        || holder.equals("java.lang.Class") && frame.getMethodName().startsWith("forName");
  }

  private static String home(Class<?> type) {
    Module module = type.getModule();
    return (module.isNamed() ? "module " + module.getName() : "unnamed module")
        + " of loader "
        + nameOf(type.getClassLoader());
  }

  private static String nameOf(ClassLoader loader) {
    if (loader == null) return "'bootstrap'";
    String type = loader.getClass().getName();
    String name = loader.getName() == null ? type : "'" + loader.getName() + "'";
    if (type.startsWith("jdk.internal.loader.ClassLoaders$")) return name;
    return name + " @" + Integer.toHexString(System.identityHashCode(loader));
  }
}
