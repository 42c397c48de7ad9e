package sunda.agent;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The one class to which {@link Internals} opens packages. It lives in a class loader of its own,
 * and so is called through the JDK's interfaces.
 */
public final class Insider implements Consumer<Field>, Supplier<MethodHandles.Lookup> {
  public Insider() {}

  /** Lets whoever holds the field use it. */
  @Override
  public void accept(Field field) {
    field.setAccessible(true);
  }

  @Override
  public MethodHandles.Lookup get() {
    return MethodHandles.lookup();
  }
}
