package sunda.agent;

import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import sunda.engine.Engine;
import sunda.engine.Settings;

/**
 * What {@code -javaagent:sunda.jar} runs.
 *
 * <p>Every program pays for this, so it only patches the stream classes, and uses no lambda. The
 * rest of the jar is loaded by the first parallel stream, and the native library by the first one
 * that is worth compiling.
 */
public final class Agent {
  private static final int BAD_USAGE = 2;
  // The agent may be named twice, as by JAVA_TOOL_OPTIONS and sunda java.
  private static boolean isInstalled;

  private Agent() {}

  public static void premain(String options, Instrumentation instrumentation)
      throws InterruptedException, ReflectiveOperationException, UnmodifiableClassException {
    // It would not even let the settings be read. The program runs as it would without the agent.
    if (hasSecurityManager())
      return;
    try {
      if (options != null && !options.isEmpty()) {
        throw new IllegalArgumentException(
            "the agent takes no options; set sunda.device, sunda.require, sunda.relaxed, "
            + "sunda.verbose or sunda.report with -D");
      }
      // No class loader could then have an Insider of its own.
      if (Agent.class.getClassLoader() == null) {
        throw new IllegalArgumentException(
            "the agent cannot run from the boot class path; take its jar off -Xbootclasspath/a");
      }
      if (Settings.fromSystemProperties().hasOutputs())
        Engine.instance();
    } catch (IllegalArgumentException e) {
      // An exception would make the JVM dump core.
      System.err.println("sunda: " + e.getMessage());
      System.exit(BAD_USAGE);
    }
    if (isInstalled)
      return;
    isInstalled = true;
    HookClass.define(instrumentation, new Takeover());
    StreamPatcher.install(instrumentation);
  }

  @SuppressWarnings("removal")
  static boolean hasSecurityManager() {
    return System.getSecurityManager() != null;
  }
}
