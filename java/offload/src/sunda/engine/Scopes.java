package sunda.engine;

import java.util.concurrent.atomic.AtomicInteger;

/** Each thread's innermost {@link Scope}. */
final class Scopes {
  private final ThreadLocal<Scope> innermost = new ThreadLocal<>();
  // Spares every stream of a program that has no scope the look-up.
  private final AtomicInteger count = new AtomicInteger();

  /** Null if there is none. */
  Scope current() {
    return count.get() == 0 ? null : innermost.get();
  }

  void setCurrent(Scope scope) {
    innermost.set(scope);
  }

  Scope open(Device device, Object[] arrays) {
    Scope scope = new Scope(this, current(), device, arrays);
    setCurrent(scope);
    count.incrementAndGet();
    return scope;
  }

  void close(Scope outer) {
    setCurrent(outer);
    count.decrementAndGet();
  }
}
