package sunda.engine;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A static method behind a functional interface that has the same parameters and result. */
public final class InstalledMethod implements InvocationHandler {
  private static final int MAX_DIMENSIONS = 3;

  private final Target target;
  private final Site site;
  private final Method method;
  private final int dimensions;
  private final MethodHandle handle;

  private InstalledMethod(Target target, Method method, int dimensions) {
    this.target = target;
    site = new Site(target);
    this.method = method;
    this.dimensions = dimensions;
    if (!method.trySetAccessible()) {
      throw new IllegalArgumentException(method + " is in a package that is not open to Sunda");
    }
    try {
      handle = MethodHandles.lookup().unreflect(method);
      Class<?> holder = method.getDeclaringClass();
      Class.forName(holder.getName(), /* initialize= */ true, holder.getClassLoader());
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("cannot call " + method, e);
    }
  }

  public static <T> T install(
      Target target, Class<T> type, Class<?> holder, String name, int dimensions) {
    Method method = matching(functionalMethodOf(type), holder, name);
    checkDimensions(method, dimensions);
    InvocationHandler handler = new InstalledMethod(target, method, dimensions);
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private static Method functionalMethodOf(Class<?> type) {
    List<Method> found = new ArrayList<>();
    for (Method each : type.getMethods()) {
      if (Modifier.isAbstract(each.getModifiers()) && !isOfObject(each))
        found.add(each);
    }
    if (type.isInterface() && found.size() == 1)
      return found.get(0);
    throw new IllegalArgumentException(
        type.getName() + " is not an interface with exactly one abstract method");
  }

  private static boolean isOfObject(Method method) {
    for (Method each : Object.class.getMethods()) {
      if (each.getName().equals(method.getName()) && typeOf(each).equals(typeOf(method))) {
        return true;
      }
    }
    return false;
  }

  private static Method matching(Method wanted, Class<?> holder, String name) {
    for (Method each : holder.getDeclaredMethods()) {
      if (each.getName().equals(name) && Modifier.isStatic(each.getModifiers())
          && typeOf(each).equals(typeOf(wanted))) {
        return each;
      }
    }
    throw new IllegalArgumentException(
        holder.getName() + " declares no static method " + name + " of type " + typeOf(wanted));
  }

  private static MethodType typeOf(Method method) {
    return MethodType.methodType(method.getReturnType(), method.getParameterTypes());
  }

  private static void checkDimensions(Method method, int dimensions) {
    if (dimensions < 0 || dimensions > MAX_DIMENSIONS) {
      throw new IllegalArgumentException("a range has 0 to 3 dimensions, not " + dimensions);
    }
    Class<?>[] parameters = method.getParameterTypes();
    boolean fits = dimensions == 0 || method.getReturnType() == void.class;
    for (int i = parameters.length - dimensions; i < parameters.length; i++) {
      fits &= i >= 0 && parameters[i] == int.class;
    }
    if (!fits) {
      throw new IllegalArgumentException(
          method + " must return void and end with " + dimensions + " int parameters");
    }
  }

  @Override
  public Object invoke(Object proxy, Method called, Object[] given) throws Throwable {
    if (called.isDefault())
      return invokeDefault(proxy, called, given);
    if (called.getDeclaringClass() == Object.class) {
      return switch (called.getName()) {
        case "equals" -> proxy == given[0];
        case "hashCode" -> System.identityHashCode(proxy);
        default -> method + ", installed by Sunda";
      };
    }
    Object[] all = given != null ? given : new Object[0];
    int[] sizes = new int[dimensions];
    for (int d = 0; d < dimensions; d++) sizes[d] = (int) all[all.length - dimensions + d];
    return target.run(new Invocation(Arrays.copyOf(all, all.length - dimensions), sizes));
  }

  // InvocationHandler.invokeDefault works only for an interface that is public.
  private static Object invokeDefault(Object proxy, Method called, Object[] given)
      throws Throwable {
    Class<?> owner = called.getDeclaringClass();
    if (Modifier.isPublic(owner.getModifiers())) {
      return InvocationHandler.invokeDefault(proxy, called, given);
    }
    return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
        .unreflectSpecial(called, owner)
        .bindTo(proxy)
        .invokeWithArguments(given);
  }

  private final class Invocation extends Grid {
    private final Object[] arguments;
    private MethodHandle item; // Made when it is first needed, by any thread.

    Invocation(Object[] arguments, int[] sizes) {
      super(method, arguments, sizes);
      this.arguments = arguments;
    }

    @Override
    Site siteIn(Target unused) {
      return site;
    }

    @Override
    Method namesake() {
      return method;
    }

    @Override
    Part newPart() {
      return dimensions == 0 ? new PlainCall(arguments) : super.newPart();
    }

    @Override
    void runItem(int x, int y, int z) {
      MethodHandle bound = item;
      try {
        (bound != null ? bound : bind()).invokeExact(x, y, z);
      } catch (Throwable e) {
        throw Call.rethrow(e);
      }
    }

    private MethodHandle bind() {
      Class<?>[] unused = new Class<?>[MAX_DIMENSIONS - dimensions];
      Arrays.fill(unused, int.class);
      MethodHandle bound = MethodHandles.insertArguments(handle, 0, arguments);
      return item = MethodHandles.dropArguments(bound, dimensions, unused);
    }
  }

  private final class PlainCall extends Part {
    private final Object[] arguments;
    private Object result;

    PlainCall(Object[] arguments) {
      this.arguments = arguments;
    }

    @Override
    void runOnJvm(long begin, long end) {
      try {
        result = handle.asFixedArity().invokeWithArguments(arguments);
      } catch (Throwable e) {
        throw Call.rethrow(e);
      }
    }

    @Override
    void absorb(Outcome outcome) {
      result = outcome.valueAs(method.getReturnType());
    }

    @Override
    public Object result() {
      return result;
    }
  }
}
