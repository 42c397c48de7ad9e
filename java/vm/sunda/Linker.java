package sunda;

import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;

/** The steps of linking (JVMS 5.4) that JNI lacks, or cannot take without initializing a class. */
final class Linker {
  private Linker() {}

  /** The class that {@code from} means by a name such as "java/lang/Math" or "[I". */
  static Class<?> load(String name, Class<?> from) {
    Class<?> type;
    try {
      type = Class.forName(name.replace('/', '.'), false, from.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw withCause(new NoClassDefFoundError(name), e);
    }
    // A protected member class is public to the JVM.
    boolean isPublic = (type.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0;
    if (samePackage(type, from)
        || isPublic && type.getModule().isExported(type.getPackageName(), from.getModule())) {
      return type;
    }
    String names = type.getName() + " from class " + from.getName();
    throw new IllegalAccessError("failed to access class " + names + Throwables.homes(type, from));
  }

  static ClassLoader platformLoader() {
    return ClassLoader.getPlatformClassLoader();
  }

  static ClassLoader systemLoader() {
    return ClassLoader.getSystemClassLoader();
  }

  static Class<?> arrayOf(Class<?> type) {
    return type.arrayType();
  }

  /** Verifies and prepares the class, which reflection does first. It may then fail for less. */
  static void link(Class<?> type) {
    type.getFields();
  }

  static void initialize(Class<?> type) throws ClassNotFoundException {
    Class.forName(type.getName(), true, type.getClassLoader());
  }

  /** Throws unless {@code from} may use a member of {@code holder} that is not public. */
  static void checkAccess(Class<?> from, Class<?> holder, int modifiers) {
    if (!mayAccess(from, holder, modifiers))
      throw new IllegalAccessError();
  }

  /** The same, with the JVM's message for a field. */
  static void checkFieldAccess(Class<?> from, Class<?> holder, int modifiers, String name) {
    if (mayAccess(from, holder, modifiers))
      return;
    String access = Modifier.isPrivate(modifiers) ? "private "
        : Modifier.isProtected(modifiers)         ? "protected "
                                                  : "";
    String field = access + "field " + holder.getName() + "." + name;
    throw new IllegalAccessError(
        "class " + from.getName() + " tried to access " + field + Throwables.homes(from, holder));
  }

  private static boolean mayAccess(Class<?> from, Class<?> holder, int modifiers) {
    return Modifier.isPrivate(modifiers) ? holder.isNestmateOf(from)
                                         : samePackage(holder, from)
            || Modifier.isProtected(modifiers) && holder.isAssignableFrom(from);
  }

  static MethodType methodType(String descriptor, Class<?> from) {
    try {
      return MethodType.fromMethodDescriptorString(descriptor, from.getClassLoader());
    } catch (TypeNotPresentException e) {
      throw withCause(new NoClassDefFoundError(e.typeName().replace('.', '/')), e.getCause());
    }
  }

  /** The method handle for a reference kind of JVMS 5.4.3.5. */
  static MethodHandle handle(
      Lookup lookup, int kind, Class<?> owner, String name, String descriptor) {
    Class<?> from = lookup.lookupClass();
    try {
      return switch (name.equals("<init>") ? 8 : kind) {
        case 1 -> lookup.findGetter(owner, name, fieldType(descriptor, from));
        case 2 -> lookup.findStaticGetter(owner, name, fieldType(descriptor, from));
        case 3 -> lookup.findSetter(owner, name, fieldType(descriptor, from));
        case 4 -> lookup.findStaticSetter(owner, name, fieldType(descriptor, from));
        case 6 -> lookup.findStatic(owner, name, methodType(descriptor, from));
        case 7 -> lookup.findSpecial(owner, name, methodType(descriptor, from), from);
        case 8 -> lookup.findConstructor(owner, methodType(descriptor, from));
        default -> lookup.findVirtual(owner, name, methodType(descriptor, from));
      };
    } catch (ReflectiveOperationException e) {
      // The cause is what the JVM throws at an instruction that names the member.
      if (e.getCause() instanceof LinkageError error)
        throw error;
      throw new IllegalAccessError(e.getMessage());
    }
  }

  /** A dynamic constant, or with a method descriptor the invoker of a new call site. */
  static Object bootstrap(
      Lookup lookup, MethodHandle method, String name, String descriptor, Object[] constants) {
    boolean isCallSite = descriptor.startsWith("(");
    Class<?> from = lookup.lookupClass();
    Object[] arguments = new Object[3 + constants.length];
    arguments[0] = lookup;
    arguments[1] = name;
    arguments[2] = isCallSite ? methodType(descriptor, from) : fieldType(descriptor, from);
    System.arraycopy(constants, 0, arguments, 3, constants.length);
    try {
      Object result = method.invokeWithArguments(arguments);
      return isCallSite ? ((CallSite) result).dynamicInvoker() : result;
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      throw new BootstrapMethodError("bootstrap method initialization exception", e);
    }
  }

  /**
   * Calls {@code target}, taking each argument from the array that fits its type. A primitive
   * result is left in {@code bits[0]}.
   */
  static Object invoke(MethodHandle target, long[] bits, Object[] arguments) throws Throwable {
    MethodType type = target.type();
    for (int i = 0; i < arguments.length; i++) {
      Class<?> parameter = type.parameterType(i);
      if (parameter.isPrimitive()) {
        arguments[i] = box(parameter.descriptorString().charAt(0), bits[i]);
      }
    }
    Object result = target.asFixedArity().invokeWithArguments(arguments);
    if (result == null || !type.returnType().isPrimitive())
      return result;
    bits[0] = unbox(result);
    return null;
  }

  /** What {@code target} returns for arguments that are all zero or null. */
  static Object sample(MethodHandle target) throws Throwable {
    int count = target.type().parameterCount();
    return invoke(target, new long[count + 1], new Object[count]);
  }

  /** {@code type} is a descriptor, and {@code bits} are those of a sunda::Value. */
  static Object box(char type, long bits) {
    return switch (type) {
      case 'Z' -> (bits & 1) != 0;
      case 'B' -> (byte) bits;
      case 'C' -> (char) bits;
      case 'S' -> (short) bits;
      case 'I' -> (int) bits;
      case 'F' -> Float.intBitsToFloat((int) bits);
      case 'D' -> Double.longBitsToDouble(bits);
      default -> bits;
    };
  }

  private static long unbox(Object boxed) {
    if (boxed instanceof Boolean z)
      return z ? 1 : 0;
    if (boxed instanceof Character c)
      return c;
    if (boxed instanceof Float f)
      return Integer.toUnsignedLong(Float.floatToRawIntBits(f));
    if (boxed instanceof Double d)
      return Double.doubleToRawLongBits(d);
    return ((Number) boxed).longValue();
  }

  static Class<?> fieldType(String descriptor, Class<?> from) {
    return methodType("()" + descriptor, from).returnType();
  }

  private static boolean samePackage(Class<?> a, Class<?> b) {
    return a.getClassLoader() == b.getClassLoader()
        && a.getPackageName().equals(b.getPackageName());
  }

  private static Error withCause(Error error, Throwable cause) {
    error.initCause(cause);
    return error;
  }
}
