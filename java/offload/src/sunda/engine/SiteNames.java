package sunda.engine;

import java.util.List;

/** Names work by the program's own code, such as "Blur.lambda$run$0 (Blur.java:17)". */
public final class SiteNames {
  private SiteNames() {}

  /** By its method, or else its first lambda that is not the JDK's. Null if it has neither. */
  static String of(Work work, List<Class<?>> classes, Engine engine) {
    long session;
    try {
      session = engine.session();
    } catch (Refusal e) {
      return null;
    }
    if (work.namesake() != null)
      return Native.locateMethod(session, work.namesake());
    for (Class<?> type : classes) {
      String name = isTheProgramsOwn(type) ? Native.locateLambda(session, type) : null;
      if (name != null)
        return name;
    }
    return null;
  }

  public static String ofCaller() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(frames -> frames.filter(f -> isTheProgramsOwn(f.getDeclaringClass())).findFirst())
        .map(SiteNames::of)
        .orElse("the JDK");
  }

  private static String of(StackWalker.StackFrame frame) {
    String holder = frame.getClassName();
    String method = holder.substring(holder.lastIndexOf('.') + 1) + "." + frame.getMethodName();
    return frame.getFileName() == null
        ? method
        : method + " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")";
  }

  private static boolean isTheProgramsOwn(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader != null && loader != ClassLoader.getPlatformClassLoader()
        && type.getProtectionDomain() != SiteNames.class.getProtectionDomain();
  }
}
