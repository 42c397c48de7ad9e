package sunda.engine;

/** Why something cannot be compiled or launched. It has had no effect, so the JVM can do it. */
final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  Refusal(String reason) {
    super(reason, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
  }
}
