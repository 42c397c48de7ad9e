/**
 * What became of one method.
 *
 * @param detail the cause; what follows a colon in it is left out when methods are grouped
 * @param calls how many were compared with the JVM's
 */
record Finding(Fate fate, String detail, int calls) {
  /** main.cc names the first four too. */
  enum Fate {
    ON_DEVICE("run on the device"),
    LAST_BITS("run on the device, and differ by the last bits of Math's functions"),
    ON_HOST("are refused, or have calls that return and yet finish on the host"),
    WRONG("give a wrong answer"),
    NEVER_RETURNS("returned for none of the values tried"),
    SKIPPED("are not safe to call"),
    NATIVE("are native");

    final String meaning;

    Fate(String meaning) {
      this.meaning = meaning;
    }
  }

  String cause() {
    return detail.replaceFirst("^calls \\S+, which", "calls a method that").split(": ", 2)[0];
  }
}
