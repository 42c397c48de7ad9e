package rehearsal;

import static org.objectweb.asm.Opcodes.ACC_NATIVE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;
import org.objectweb.asm.Type;

/**
 * The JDK's methods that a rehearsal calls, where it would interpret any other. They are native, or
 * keep caches that no caller can see. Any other native method stops a rehearsal.
 */
final class Trusted {
  private static final String UNSAFE = "jdk.internal.misc.Unsafe";

  /** Where HotSpot keeps the first element of any array, unless it is told otherwise. */
  private static final long ARRAY_BASE = 16;

  private static final Pattern METHODS =
      Pattern.compile(
          String.join(
              "|",
              "java.lang.(Strict)?Math.(?!random$)\\w+",
              "java.lang.(Float|Double).(\\w+Bits\\w*|toString|parse\\w+)",
              "java.lang.AbstractStringBuilder.append\\([FD]\\)",
              "java.lang.Object.(getClass|clone|hashCode)",
              "java.lang.System.(arraycopy|identityHashCode)",
              "java.lang.String.(hashCode|intern|format|formatted)",
              "java.lang.StringUTF16.isBigEndian",
              "java.lang.Throwable.fillInStackTrace",
              "java.lang.NullPointerException.getExtendedNPEMessage",
              "java.lang.Class.(is(Instance|Array|Primitive|Interface|AssignableFrom)"
                  + "|get(Name|SimpleName|Superclass|PrimitiveClass)|desiredAssertionStatus)",
              "java.math.BigInteger.(bitLength|getLowestSetBit|firstNonzeroIntNum)",
              "java.text.NumberFormat.get(Number)?Instance",
              "java.lang.reflect.Array.(newArray|getLength)",
              "jdk.internal.util.Preconditions.outOfBoundsCheck\\w+"));

  private static final Pattern NATIVE_ACCESSES =
      Pattern.compile(UNSAFE + ".((get|put|compareAnd)[A-Z]\\w+|\\w+Fence)");

  /** One with a field of a thousand characters or more. */
  private static final Pattern DEAR_FORMAT = Pattern.compile("%[^a-zA-Z%]*\\d{4}");

  private Trusted() {}

  /** Null if the method, which is the JDK's, is not among them. */
  static MethodHandle handleFor(Routine routine) {
    String descriptor = routine.node.desc;
    boolean isTrusted =
        METHODS.matcher(routine.name).matches()
            || METHODS.matcher(routine.name + descriptor.replaceFirst("\\).*", ")")).matches()
            || routine.has(ACC_NATIVE) && NATIVE_ACCESSES.matcher(routine.name).matches();
    if (!isTrusted) return null;
    MethodType type = MethodType.fromMethodDescriptorString(descriptor, null);
    try {
      return Internals.adapt(
          routine.has(ACC_STATIC)
              ? Internals.LOOKUP.findStatic(routine.holder, routine.node.name, type)
              : Internals.LOOKUP.findSpecial(
                  routine.holder, routine.node.name, type, routine.holder));
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  /** Checks the arguments of a method that can write, take long or call back, and calls it. */
  static Object call(Rehearsal rehearsal, Routine routine, Object[] arguments) {
    boolean allocates = false;
    switch (routine.node.name) {
      case "fillInStackTrace" -> {
        return arguments[0]; // Nothing that is trusted reads a trace.
      }
      case "append" -> rehearsal.checkWrite(arguments[0], routine.name);
      case "arraycopy" -> {
        rehearsal.checkWrite(arguments[2], routine.name);
        rehearsal.spend(Math.min((int) arguments[4], lengthOf(arguments[2])));
      }
      case "clone" -> {
        rehearsal.spend(lengthOf(arguments[0]));
        allocates = true;
      }
      case "newArray" -> {
        rehearsal.spend((int) arguments[1]);
        allocates = true;
      }
      case "getInstance", "getNumberInstance" -> allocates = true;
      case "hashCode", "identityHashCode" -> {
        if (routine.has(ACC_NATIVE) && rehearsal.owns(arguments[0])) {
          throw Stop.method("depends on the identity of a new object", routine.name);
        }
      }
      case "format", "formatted" -> checkFormat(arguments);
      default -> {
        if (routine.holder.getName().equals(UNSAFE)) checkAccess(rehearsal, routine, arguments);
      }
    }
    Object result = Internals.invoke(routine.trusted, arguments);
    if (routine.node.name.equals("append")) rehearsal.own(bufferOf(arguments[0]));
    return allocates ? rehearsal.own(result) : result;
  }

  private static int lengthOf(Object object) {
    return object != null && object.getClass().isArray() ? Array.getLength(object) : 0;
  }

  /** Appending may have replaced it. */
  private static Object bufferOf(Object builder) {
    long offset = Internals.UNSAFE.objectFieldOffset(StringBuilder.class.getSuperclass(), "value");
    return Internals.UNSAFE.getReference(builder, offset);
  }

  private static void checkFormat(Object[] arguments) {
    for (Object argument : arguments) {
      if (argument instanceof String text && DEAR_FORMAT.matcher(text).find()) {
        throw Stop.arguments("a format is too wide");
      }
      if (argument instanceof Object[] values && !Arrays.stream(values).allMatch(Trusted::isText)) {
        throw Stop.method("formats an object", "java.lang.String.format");
      }
    }
  }

  private static boolean isText(Object value) {
    return value == null
        || value instanceof String
        || value instanceof Locale
        || MethodType.methodType(value.getClass()).hasWrappers();
  }

  /** The arguments are the Unsafe, an object, an offset in it, and any values. */
  private static void checkAccess(Rehearsal rehearsal, Routine routine, Object[] arguments) {
    if (arguments.length == 1 && routine.node.name.endsWith("Fence")) return;
    if (arguments.length < 3 || arguments[1] == null || !(arguments[2] instanceof Long offset)) {
      throw Stop.method("uses native memory", routine.name);
    }
    Object object = arguments[1];
    if (!routine.node.name.startsWith("get")) rehearsal.checkWrite(object, routine.name);
    if (!object.getClass().isArray()) return;
    long start = offset - ARRAY_BASE;
    long bytes = (long) lengthOf(object) * Internals.UNSAFE.arrayIndexScale(object.getClass());
    if (start < 0 || start > bytes - bytesOf(routine)) {
      throw Stop.arguments("an unchecked access is out of bounds");
    }
  }

  private static int bytesOf(Routine access) {
    Type type = access.parameters.length > 2 ? access.parameters[2] : access.result;
    return switch (type.getSort()) {
      case Type.BOOLEAN, Type.BYTE -> 1;
      case Type.CHAR, Type.SHORT -> 2;
      default -> 4 * type.getSize();
    };
  }
}
