package rehearsal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import jdk.internal.misc.Unsafe;

/** Access to all that a method's own code has, private members included. */
public final class Internals {
  static final Unsafe UNSAFE = Unsafe.getUnsafe();

  /** It has the rights of every class. */
  public static final Lookup LOOKUP = trustedLookup();

  private Internals() {}

  private static Lookup trustedLookup() {
    try {
      Field field = Lookup.class.getDeclaredField("IMPL_LOOKUP");
      field.setAccessible(true);
      return (Lookup) field.get(null);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  /** An object on which no constructor has run. */
  public static Object allocate(Class<?> type) {
    try {
      return UNSAFE.allocateInstance(type);
    } catch (InstantiationException e) {
      throw Stop.method("does not link", type.getName());
    }
  }

  /** The same operation for {@link #invoke}, on values as a {@link Slot} holds them. */
  static MethodHandle adapt(MethodHandle handle) {
    MethodType type = handle.type().changeReturnType(widen(handle.type().returnType()));
    for (int i = 0; i < type.parameterCount(); i++) {
      type = type.changeParameterType(i, widen(type.parameterType(i)));
    }
    return MethodHandles.explicitCastArguments(handle.asFixedArity(), type)
        .asType(type.generic())
        .asSpreader(Object[].class, type.parameterCount());
  }

  static Object invoke(MethodHandle adapted, Object... arguments) {
    try {
      return (Object) adapted.invokeExact(arguments);
    } catch (Throwable e) {
      throw new Thrown(e);
    }
  }

  private static Class<?> widen(Class<?> type) {
    return "ZBCS".contains(type.descriptorString()) ? int.class : type;
  }
}
