package sunda.engine;

import java.lang.reflect.Method;
import java.util.List;

/** One call: numbered items, of which a device may run the first and the JVM the others. */
public abstract class Work {
  private boolean isDismissed;

  Work() {}

  /** Whether its site will never take it, nor a smaller call of its size class, outside a scope. */
  public final boolean isDismissed() {
    return isDismissed;
  }

  final void dismiss() {
    isDismissed = true;
  }

  abstract long items();

  /** Adds the classes that tell its kernel from the others of its {@link Target}. */
  abstract void identify(Captures captures, List<Class<?>> classes);

  /** The program's method that it is known by, unless it is known by its lambdas. */
  Method namesake() {
    return null;
  }

  /** Whether a result may make the later items needless, so that few should start at a time. */
  boolean mayShortCircuit() {
    return false;
  }

  boolean isShortCircuited() {
    return false;
  }

  /** A launch of the items from {@code begin} on: about {@code count}, and at least one. */
  abstract Recipe recipe(long begin, long count) throws Refusal;

  /** Takes the result of a launch, or throws its exception. Launches come in the items' order. */
  abstract void absorb(Outcome outcome);

  /** Runs the items from {@code begin} on, of which there is at least one. */
  protected abstract void runOnJvm(long begin);
}
