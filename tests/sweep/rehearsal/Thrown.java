package rehearsal;

/** Carries what the rehearsed program throws, which may be a checked exception. */
final class Thrown extends RuntimeException {
  private static final long serialVersionUID = 1;

  Thrown(Throwable exception) {
    super(null, exception, /* enableSuppression= */ false, /* writableStackTrace= */ false);
  }

  /** The interpreter's own null, bounds and division checks stand for the program's. */
  static Throwable unwrap(RuntimeException exception) {
    return exception instanceof Thrown ? exception.getCause() : exception;
  }
}
