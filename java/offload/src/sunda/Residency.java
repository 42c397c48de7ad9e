package sunda;

import sunda.engine.Scope;

/**
 * Keeps arrays on a device from one launch to the next. See {@link Sunda#keep}.
 *
 * <p>It belongs to the thread that opened it, and scopes are closed innermost first.
 */
public final class Residency implements AutoCloseable {
  private final Scope scope;

  Residency(Scope scope) {
    this.scope = scope;
  }

  /**
   * Brings the arrays up to date, so that Java code may read and write them. The next launch copies
   * them to the device again.
   *
   * @throws IllegalStateException if this is not the thread's innermost open scope
   */
  public void sync() {
    scope.sync();
  }

  /**
   * Brings the arrays up to date, and frees the device's copies. A second call does nothing.
   *
   * @throws IllegalStateException if this is not the thread's innermost open scope
   */
  @Override
  public void close() {
    scope.close();
  }
}
