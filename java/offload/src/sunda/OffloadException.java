package sunda;

/**
 * A named device is missing, a device failed after it had changed the program's data, another
 * thread updated an atomic that a named device was using, or {@code sunda.require} is set and
 * something was refused. The message says which, and why.
 */
public final class OffloadException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /**
   * Makes one.
   *
   * @param message what happened
   */
  public OffloadException(String message) {
    super(message);
  }
}
