package sunda.agent;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Reaches into other modules. The agent shares its own module with the whole class path, so it
 * opens packages only to that of an {@link Insider}, and the program gains no access.
 */
final class Internals {
  private final Instrumentation instrumentation;
  private final Object insider;

  Internals(Instrumentation instrumentation) throws ReflectiveOperationException {
    this.instrumentation = instrumentation;
    URL[] jar = {Internals.class.getProtectionDomain().getCodeSource().getLocation()};
    Class<?> type = new URLClassLoader(jar, null).loadClass("sunda.agent.Insider");
    insider = type.getConstructor().newInstance();
  }

  @SuppressWarnings("unchecked")
  void open(Field field) {
    openPackageOf(field.getDeclaringClass());
    ((Consumer<Field>) insider).accept(field);
  }

  Field field(Class<?> holder, String name) throws NoSuchFieldException {
    Field field = holder.getDeclaredField(name);
    open(field);
    return field;
  }

  @SuppressWarnings("unchecked")
  Class<?> defineBesideStreams(byte[] classFile) {
    openPackageOf(Stream.class);
    return ((Function<byte[], Class<?>>) insider).apply(classFile);
  }

  private void openPackageOf(Class<?> type) {
    Module to = insider.getClass().getModule();
    if (type.getModule().isOpen(type.getPackageName(), to)) return;
    Map<String, Set<Module>> opens = Map.of(type.getPackageName(), Set.of(to));
    instrumentation.redefineModule(type.getModule(), Set.of(), Map.of(), opens, Set.of(), Map.of());
  }
}
