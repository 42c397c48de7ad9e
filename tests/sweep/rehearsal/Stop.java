package rehearsal;

/** Ends a rehearsal before a step that must not be taken. No handler of the program catches it. */
public final class Stop extends Error {
  private static final long serialVersionUID = 1;

  /** Whether only these arguments are at fault, so that others may be tried. */
  public final boolean blamesArguments;

  private Stop(String reason, boolean blamesArguments) {
    super(reason, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.blamesArguments = blamesArguments;
  }

  /** The reason is a kind, such as "writes a static field", a colon, and the instance of it. */
  static Stop method(String kind, Object instance) {
    return new Stop(kind + ": " + instance, false);
  }

  static Stop arguments(String reason) {
    return new Stop(reason, true);
  }
}
