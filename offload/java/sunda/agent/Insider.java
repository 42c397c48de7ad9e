package sunda.agent;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The one class to which {@link Internals} opens packages. It lives in a class loader of its own,
 * and so is called through the JDK's interfaces.
 */
public final class Insider implements Consumer<Field>, Function<byte[], Class<?>> {
  public Insider() {}

  /** Lets whoever holds the field use it. */
  @Override
  public void accept(Field field) {
    field.setAccessible(true);
  }

  /** Defines a class in {@code java.util.stream}. */
  @Override
  public Class<?> apply(byte[] classFile) {
    try {
      return MethodHandles.privateLookupIn(Stream.class, MethodHandles.lookup())
          .defineClass(classFile);
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }
}
