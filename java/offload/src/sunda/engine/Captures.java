package sunda.engine;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Finds the functions that a lambda has captured, and those that they have. */
public final class Captures {
  // Past it, the runtime's variants tell classes apart.
  private static final int MAX_CLASSES = 64;

  private final ClassValue<Field[]> interfaceFields;

  /** {@code opener} makes a field accessible if it can, and says whether it did. */
  public Captures(Predicate<Field> opener) {
    interfaceFields = new ClassValue<>() {
      @Override
      protected Field[] computeValue(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        if (type.isHidden()) {
          for (Field field : type.getDeclaredFields()) {
            boolean mayBeFunction =
                field.getType().isInterface() && !Modifier.isStatic(field.getModifiers());
            if (mayBeFunction && opener.test(field))
              fields.add(field);
          }
        }
        return fields.toArray(new Field[0]);
      }
    };
  }

  /** Of the classes that {@link #addClasses} finds: its class's own hash, if it has no captures. */
  public int hashOfClasses(Object function) {
    if (interfaceFields.get(function.getClass()).length == 0) {
      return function.getClass().hashCode();
    }
    List<Class<?>> classes = new ArrayList<>();
    addClasses(function, classes);
    return classes.hashCode();
  }

  /** Adds the class of {@code function}, and then those of its captures, depth first. */
  void addClasses(Object function, List<Class<?>> classes) {
    classes.add(function != null ? function.getClass() : void.class);
    if (function == null)
      return;
    for (Field field : interfaceFields.get(function.getClass())) {
      if (classes.size() >= MAX_CLASSES)
        return;
      try {
        addClasses(field.get(function), classes);
      } catch (IllegalAccessException e) {
        throw new AssertionError(e);
      }
    }
  }
}
