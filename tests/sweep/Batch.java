import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.IntConsumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import rehearsal.Internals;

/**
 * Calls of one method as a launch, in which each work item makes one. There is an array for each
 * parameter and one for the results, and a generated class does this:
 *
 * <pre>
 * public void accept(int i) { column2[i] = Math.max(column0[i], column1[i]); }
 * </pre>
 *
 * That class is a nestmate of the method's, so the method may be private.
 */
final class Batch {
  final IntConsumer call;
  final Object[] columns;
  final Throwable[] thrown;

  /** The kernel. It keeps what is thrown, so that the items after it run too. */
  static void runItem(IntConsumer call, Object[] columns, Throwable[] thrown, int i) {
    try {
      call.accept(i);
    } catch (Throwable e) {
      thrown[i] = e;
    }
  }

  /** Takes over the arrays among the arguments. */
  Batch(Class<?> caller, Method method, List<Object[]> arguments)
      throws ReflectiveOperationException {
    Class<?>[] types = columnsOf(method);
    call = (IntConsumer) Internals.allocate(caller);
    columns = new Object[types.length];
    thrown = new Throwable[arguments.size()];
    for (int c = 0; c < columns.length; c++) {
      columns[c] = Array.newInstance(types[c].getComponentType(), arguments.size());
      Internals.LOOKUP.findVarHandle(caller, "column" + c, types[c]).set(call, columns[c]);
      if (c == method.getParameterCount()) break;
      for (int i = 0; i < arguments.size(); i++) Array.set(columns[c], i, arguments.get(i)[c]);
    }
  }

  private static Class<?>[] columnsOf(Method method) {
    Class<?> result = method.getReturnType();
    int count = method.getParameterCount();
    Class<?>[] types = new Class<?>[result == void.class ? count : count + 1];
    for (int c = 0; c < count; c++) types[c] = method.getParameterTypes()[c].arrayType();
    if (count < types.length) {
      types[count] = result.isPrimitive() ? result.arrayType() : Object[].class;
    }
    return types;
  }

  /** Defines the generated class. */
  static Class<?> callerOf(Method method) throws IllegalAccessException {
    Class<?> holder = method.getDeclaringClass();
    String name = Type.getInternalName(holder) + "$Caller";
    Class<?>[] types = columnsOf(method);
    ClassWriter file = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    String[] interfaces = {Type.getInternalName(IntConsumer.class)};
    file.visit(V11, ACC_FINAL, name, null, "java/lang/Object", interfaces);
    for (int c = 0; c < types.length; c++) {
      file.visitField(0, "column" + c, types[c].descriptorString(), null, null);
    }

    MethodVisitor code = file.visitMethod(ACC_PUBLIC, "accept", "(I)V", null, null);
    IntConsumer pushPlace =
        c -> {
          code.visitVarInsn(ALOAD, 0);
          code.visitFieldInsn(GETFIELD, name, "column" + c, types[c].descriptorString());
          code.visitVarInsn(ILOAD, 1);
        };
    Type[] parameters = Type.getArgumentTypes(method);
    boolean hasResult = parameters.length < types.length;
    if (hasResult) pushPlace.accept(parameters.length);
    for (int c = 0; c < parameters.length; c++) {
      pushPlace.accept(c);
      code.visitInsn(parameters[c].getOpcode(IALOAD));
    }
    code.visitMethodInsn(
        INVOKESTATIC,
        Type.getInternalName(holder),
        method.getName(),
        Type.getMethodDescriptor(method),
        holder.isInterface());
    if (hasResult) code.visitInsn(Type.getReturnType(method).getOpcode(IASTORE));
    code.visitInsn(RETURN);
    code.visitMaxs(0, 0);
    return Internals.LOOKUP
        .in(holder)
        .defineHiddenClass(file.toByteArray(), true, Lookup.ClassOption.NESTMATE)
        .lookupClass();
  }
}
