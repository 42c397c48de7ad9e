package rehearsal;

import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_NATIVE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.objectweb.asm.Type;

/**
 * Finds out whether a call is safe to make, without making it. It interprets the bytecode, and
 * throws {@link Stop} before any step that would:
 *
 * <ul>
 *   <li>call a native method that is not {@link Trusted}, as all input, output, sleeping, exiting,
 *       threads and clocks must;
 *   <li>write a static field, or an object that is neither new nor an argument;
 *   <li>exceed a number of steps, in which each element that is allocated counts as one.
 * </ul>
 *
 * A call that gets through depends on its arguments alone, so the real one takes the same steps.
 * Static initializers are rehearsed too, and may write what initializers made. The JDK's own
 * really run, if {@link JdkInitializers} allows it.
 */
public final class Rehearsal {
  private static final int MAX_DEPTH = 200;
  private static final long INITIALIZER_STEPS = 20_000_000;

  final Classes classes;
  private final Map<Class<?>, Optional<Stop>> initialized = new HashMap<>();
  private final Set<Object> madeByInitializers = newIdentitySet();
  private Set<Object> writable;
  private long stepsLeft;
  private int depth;

  public Rehearsal(Classes classes) {
    this.classes = classes;
  }

  private static Set<Object> newIdentitySet() {
    return Collections.newSetFromMap(new IdentityHashMap<>(8));
  }

  /**
   * Whether the static method would return, and not throw. Arrays among the arguments may change.
   */
  public boolean returns(Method method, Object[] arguments, long steps) {
    writable = newIdentitySet();
    stepsLeft = steps;
    Object[] values = new Object[arguments.length];
    for (int i = 0; i < values.length; i++) values[i] = ownAll(Slot.widen(arguments[i]));
    String holder = Type.getInternalName(method.getDeclaringClass());
    Routine routine = classes.resolve(holder, method.getName(), Type.getMethodDescriptor(method));
    Object result;
    try {
      result = call(routine, values);
    } catch (Thrown e) {
      return false;
    }
    describe(result);
    return true;
  }

  /** The JDK's objects are compared by their text, for which an internal one may take hours. */
  private void describe(Object result) {
    if (result == null || classes.isTwin(result.getClass()) || result instanceof Proxy) return;
    Class<?> type = result.getClass();
    if (type.isArray() || type.isHidden() || type.getName().startsWith("java.")) return;
    Routine plain = classes.resolve("java/lang/Object", "toString", "()Ljava/lang/String;");
    Routine own = classes.select(plain, type);
    try {
      if (own != plain) call(own, result);
    } catch (Thrown e) {
      // Then it has no text.
    }
  }

  /** Of the steps that the last call was given. Negative if it ran out. */
  public long stepsLeft() {
    return stepsLeft;
  }

  Object call(Routine routine, Object... arguments) {
    if (routine.has(ACC_STATIC)) initialize(routine.holder);
    if (routine.trusted != null) return Trusted.call(this, routine, arguments);
    if (routine.has(ACC_NATIVE) || routine.holder.getName().equals("sun.misc.Unsafe")) {
      throw Stop.method("calls a native method", routine.name);
    }
    if (routine.has(ACC_ABSTRACT)) throw Stop.method("does not link", routine.name);
    if (depth == MAX_DEPTH) throw Stop.arguments("the calls nest too deeply");
    depth++;
    try {
      return new Activation(this, routine).run(arguments);
    } finally {
      depth--;
    }
  }

  Object callVirtual(Routine named, Object... arguments) {
    Lambda lambda = Lambda.behind(arguments[0]);
    if (lambda == null) return call(classes.select(named, arguments[0].getClass()), arguments);
    return lambda.call(this, named, arguments);
  }

  Object allocate(Class<?> type) {
    initialize(type);
    // The JVM would run it at some later time.
    Routine finalizer = classes.resolve("java/lang/Object", "finalize", "()V");
    if (classes.select(finalizer, type).code.length > 1) {
      throw Stop.method("makes an object that has a finalizer", type.getName());
    }
    return own(Internals.allocate(type));
  }

  void initialize(Class<?> type) {
    if (type == null) return;
    Optional<Stop> known = initialized.putIfAbsent(type, Optional.empty());
    if (known == null) runInitializer(type);
    if (initialized.get(type).isPresent()) throw initialized.get(type).get();
  }

  private void runInitializer(Class<?> type) {
    Set<Object> outerWritable = writable;
    long outerSteps = stepsLeft;
    writable = madeByInitializers;
    stepsLeft = INITIALIZER_STEPS;
    try {
      if (!classes.isTwin(type)) {
        JdkInitializers.check(classes, type);
        return;
      }
      initialize(type.getSuperclass());
      for (Class<?> implemented : type.getInterfaces()) initialize(implemented);
      Routine initializer = classes.declaredBy(type, "<clinit>", "()V");
      if (initializer != null) call(initializer);
    } catch (Stop | Thrown e) {
      String why = type.getName() + " (" + (e instanceof Stop ? e.getMessage() : "throws") + ")";
      initialized.put(type, Optional.of(Stop.method("needs an unsafe initializer", why)));
    } finally {
      writable = outerWritable;
      stepsLeft = outerSteps;
    }
  }

  void spend(long steps) {
    stepsLeft -= Math.max(steps, 0);
    if (stepsLeft < 0) throw Stop.arguments("it takes too many steps");
  }

  /** Notes that the object is new. */
  <T> T own(T object) {
    writable.add(object);
    return object;
  }

  /** The same for an array and its rows. */
  Object ownAll(Object array) {
    if (array instanceof Object[] rows) {
      for (Object row : rows) ownAll(row);
    }
    return array != null && array.getClass().isArray() ? own(array) : array;
  }

  boolean owns(Object object) {
    return writable != madeByInitializers && writable.contains(object);
  }

  /** A write to null is left to throw. */
  void checkWrite(Object object, String writer) {
    if (object != null && !writable.contains(object)) {
      throw Stop.method("writes a shared object", writer);
    }
  }

  void checkStaticWrite(Class<?> holder, String field) {
    if (writable != madeByInitializers || !classes.isTwin(holder)) {
      throw Stop.method("writes a static field", holder.getName() + "." + field);
    }
  }
}
