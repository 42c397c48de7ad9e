package sunda.engine;

import java.util.List;

/**
 * The system properties {@code sunda.*}, which are also the options of {@code sunda java}.
 *
 * @param relaxed null if the device decides
 * @param shuffle the seed for giving chunks to runners at random, or null
 * @param report the name of a file, or null
 * @param dump the name of a folder, or null
 */
public record Settings(String device, boolean require, Boolean relaxed, Long shuffle,
    boolean verbose, String report, String dump) {
  static final String AUTO = "auto";
  // Repeats runtime/discovery.cc, so that a misspelling is caught without the native library.
  private static final List<String> DEVICES =
      List.of(AUTO, "cuda", "hsa", "cpu", "cpu-avx2", "interp", "cuda-sim", "hsa-sim");

  /** Throws {@link IllegalArgumentException} for a value that means nothing. */
  public static Settings fromSystemProperties() {
    return new Settings(checkDevice(System.getProperty("sunda.device", AUTO)),
        flag("sunda.require"),
        System.getProperty("sunda.relaxed") != null ? flag("sunda.relaxed") : null,
        number("sunda.shuffle"), flag("sunda.verbose"), System.getProperty("sunda.report"),
        System.getProperty("sunda.dump"));
  }

  /** Whether files are asked for, even from a program that offloads nothing. */
  public boolean hasOutputs() {
    return report != null || dump != null;
  }

  static String dumpFilter() {
    return System.getProperty("sunda.dump.filter", "");
  }

  static String dumpSources() {
    String classPath = System.getProperty("java.class.path");
    return System.getProperty("sunda.dump.sources", ".") + ":" + classPath;
  }

  static String checkDevice(String name) {
    if (DEVICES.contains(name))
      return name;
    throw new IllegalArgumentException(
        "unknown device '" + name + "'; choose " + String.join(", ", DEVICES));
  }

  private static Long number(String property) {
    String value = System.getProperty(property);
    try {
      return value != null ? Long.valueOf(value) : null;
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(property + " is an integer, not '" + value + "'", e);
    }
  }

  private static boolean flag(String property) {
    String value = System.getProperty(property, "false");
    if (value.isEmpty() || value.equalsIgnoreCase("true"))
      return true;
    if (value.equalsIgnoreCase("false"))
      return false;
    throw new IllegalArgumentException(property + " is true or false, not '" + value + "'");
  }
}
