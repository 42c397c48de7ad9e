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
    return new ClassCastException(
        "class " + from.getName() + " cannot be cast to class " + to.getName() + homes(from, to));
  }

  /** How HotSpot ends a message about two classes. */
  static String homes(Class<?> a, Class<?> b) {
    String homes = a.getModule() == b.getModule()
        ? a.getName() + " and " + b.getName() + " are in " + home(b)
        : a.getName() + " is in " + home(a) + "; " + b.getName() + " is in " + home(b);
    return " (" + homes + ")";
  }

  static void throwIncompatibleChange(String message) {
    throw new IncompatibleClassChangeError(message);
  }

  static void throwAbstractMethod(String message) {
    throw new AbstractMethodError(message);
  }

  static void throwIllegalAccess(String message) {
    throw new IllegalAccessError(message);
  }

  static void throwIfExplained(Throwable error) throws Throwable {
    if (error.getMessage() != null)
      throw error;
  }

  /** {@code failure} is from JNI's AllocObject. */
  static void throwAsNewWould(Throwable failure) throws Throwable {
    throw failure instanceof InstantiationException ? new InstantiationError(failure.getMessage())
                                                    : failure;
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
    if (callees < 0 || !trace.subList(callees, trace.size()).equals(callers))
      return null;
    if (callees > 0 && isSupport(trace.get(callees - 1))) {
      // Beyond Linker.invoke and its method handle, the frames are those of the program's callee.
      boolean isCall = trace.get(callees - 1).getMethodName().equals("invoke");
      while (callees > 0 && isPlumbing(trace.get(callees - 1), isCall)) callees--;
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
  private static boolean isPlumbing(StackTraceElement frame, boolean isCall) {
    String holder = frame.getClassName();
    if (isCall)
      return isSupport(frame) || frame.getMethodName().equals("invokeWithArguments");
    return isSupport(frame) || holder.startsWith("java.lang.invoke.")
        || holder.equals("java.lang.reflect.Array")
        || holder.equals("java.lang.Class") && frame.getMethodName().startsWith("forName");
  }

  private static String home(Class<?> type) {
    Module module = type.getModule();
    return (module.isNamed() ? "module " + module.getName() : "unnamed module") + " of loader "
        + nameOf(type.getClassLoader());
  }

  private static String nameOf(ClassLoader loader) {
    if (loader == null)
      return "'bootstrap'";
    String type = loader.getClass().getName();
    String name = loader.getName() == null ? type : "'" + loader.getName() + "'";
    if (type.startsWith("jdk.internal.loader.ClassLoaders$"))
      return name;
    return name + " @" + Integer.toHexString(System.identityHashCode(loader));
  }
}
