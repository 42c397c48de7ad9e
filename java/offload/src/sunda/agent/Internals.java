package sunda.agent;

import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSource;
import java.security.PermissionCollection;
import java.security.Permissions;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Reaches into other modules. The agent shares its own module with the whole class path, so it
 * opens packages only to that of an {@link Insider}, and the program gains no access.
 */
final class Internals {
  private static Instrumentation instrumentation;
  private static Object insider;

  private Internals() {}

  static void start(Instrumentation granted) throws ReflectiveOperationException {
    URL[] jar = {Internals.class.getProtectionDomain().getCodeSource().getLocation()};
    ClassLoader loader = new URLClassLoader(jar, null) {
      // Working out the usual ones takes 5 ms.
      @Override
      protected PermissionCollection getPermissions(CodeSource source) {
        return new Permissions();
      }
    };
    insider = loader.loadClass("sunda.agent.Insider").getConstructor().newInstance();
    instrumentation = granted;
  }

  @SuppressWarnings("unchecked")
  static void open(Field field) {
    openPackageOf(field.getDeclaringClass());
    ((Consumer<Field>) insider).accept(field);
  }

  static Field field(Class<?> holder, String name) throws NoSuchFieldException {
    Field field = holder.getDeclaredField(name);
    open(field);
    return field;
  }

  @SuppressWarnings("unchecked")
  static Lookup lookupIn(Class<?> type) throws IllegalAccessException {
    openPackageOf(type);
    return MethodHandles.privateLookupIn(type, ((Supplier<Lookup>) insider).get());
  }

  private static void openPackageOf(Class<?> type) {
    Module to = insider.getClass().getModule();
    if (type.getModule().isOpen(type.getPackageName(), to))
      return;
    Map<String, Set<Module>> opens = Map.of(type.getPackageName(), Set.of(to));
    instrumentation.redefineModule(type.getModule(), Set.of(), Map.of(), opens, Set.of(), Map.of());
  }
}
