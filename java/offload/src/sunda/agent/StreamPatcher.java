package sunda.agent;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import sunda.shaded.asm.ClassReader;
import sunda.shaded.asm.ClassVisitor;
import sunda.shaded.asm.ClassWriter;
import sunda.shaded.asm.Label;
import sunda.shaded.asm.MethodVisitor;
import sunda.shaded.asm.Opcodes;
import sunda.shaded.asm.Type;

/**
 * Makes the terminal operations of the JDK's four stream classes start with
 *
 * <pre>
 * if (isParallel()) {
 *   Object[] call = {"reduce", this, identity, operator};
 *   Object result = SundaHook.offer(call);
 *   if (result != call) return result;
 * }</pre>
 *
 * The JDK writes {@code min}, {@code max} and the sum of integers as {@code reduce}, and {@code
 * Arrays.parallelSetAll} as {@code forEach}, so those need no patch of their own.
 */
final class StreamPatcher implements ClassFileTransformer, Opcodes {
  private static final Set<String> PIPELINES =
      Set.of("java/util/stream/IntPipeline", "java/util/stream/LongPipeline",
          "java/util/stream/DoublePipeline", "java/util/stream/ReferencePipeline");
  private static final int MAJOR_VERSION_LOW_BYTE = 7;
  // The call twice, an index and a value of two words.
  private static final int PROLOGUE_STACK = 5;

  private final Set<String> patched = ConcurrentHashMap.newKeySet();

  private StreamPatcher() {}

  static void install(Instrumentation instrumentation)
      throws ClassNotFoundException, UnmodifiableClassException {
    // A transformer slows all class loading, so it does not wait for the program to load these.
    StreamPatcher patcher = new StreamPatcher();
    instrumentation.addTransformer(patcher, /* canRetransform= */ true);
    for (String name : PIPELINES) {
      Class<?> pipeline = Class.forName(name.replace('/', '.'), /* initialize= */ false, null);
      if (!patcher.patched.contains(name))
        instrumentation.retransformClasses(pipeline);
    }
    instrumentation.removeTransformer(patcher);
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] classFile) {
    if (loader != null || name == null || !PIPELINES.contains(name))
      return null;
    byte[] result = patch(name, classFile);
    patched.add(name);
    return result;
  }

  static byte[] patch(String name, byte[] classFile) {
    // ASM turns down any version that is newer than itself, though it copies what it does not know.
    byte[] disguised = classFile.clone();
    disguised[MAJOR_VERSION_LOW_BYTE] = V17;
    ClassReader reader = new ClassReader(disguised);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new Terminals(name, writer), 0);
    byte[] result = writer.toByteArray();
    result[MAJOR_VERSION_LOW_BYTE] = classFile[MAJOR_VERSION_LOW_BYTE];
    return result;
  }

  private static boolean isTerminal(String name, String descriptor) {
    return switch (name) {
      case "forEach", "reduce", "count", "average", "anyMatch" -> true;
      case "sum" -> descriptor.equals("()D");
      case "toArray" -> !descriptor.equals("()[Ljava/lang/Object;");
      default -> false;
    };
  }

  private static final class Terminals extends ClassVisitor {
    private final String pipeline;

    Terminals(String pipeline, ClassVisitor next) {
      super(ASM9, next);
      this.pipeline = pipeline;
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
      boolean isPublic = (access & (ACC_PUBLIC | ACC_STATIC | ACC_BRIDGE)) == ACC_PUBLIC;
      return isPublic && isTerminal(name, descriptor)
          ? new Prologue(pipeline, name, descriptor, next)
          : next;
    }
  }

  private static final class Prologue extends MethodVisitor {
    private final String pipeline;
    private final String name;
    private final String descriptor;

    Prologue(String pipeline, String name, String descriptor, MethodVisitor next) {
      super(ASM9, next);
      this.pipeline = pipeline;
      this.name = name;
      this.descriptor = descriptor;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      Label declined = new Label();
      Label original = new Label();
      visitVarInsn(ALOAD, 0);
      visitMethodInsn(INVOKEVIRTUAL, pipeline, "isParallel", "()Z", false);
      visitJumpInsn(IFEQ, original);

      pushCall();
      visitInsn(DUP);
      visitMethodInsn(INVOKESTATIC, HookClass.NAME, HookClass.METHOD, HookClass.DESCRIPTOR, false);
      visitInsn(DUP_X1);
      visitJumpInsn(IF_ACMPEQ, declined);
      returnAs(Type.getReturnType(descriptor));

      visitLabel(declined);
      visitFrame(F_SAME1, 0, null, 1, new Object[] {"java/lang/Object"});
      visitInsn(POP);
      visitLabel(original);
      visitFrame(F_SAME, 0, null, 0, null);
      visitInsn(NOP); // The original may start with a frame of its own.
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      super.visitMaxs(Math.max(maxStack, PROLOGUE_STACK), maxLocals);
    }

    private void pushCall() {
      Type[] parameters = Type.getArgumentTypes(descriptor);
      visitIntInsn(BIPUSH, 2 + parameters.length);
      visitTypeInsn(ANEWARRAY, "java/lang/Object");
      startElement(0);
      visitLdcInsn(name);
      visitInsn(AASTORE);
      startElement(1);
      visitVarInsn(ALOAD, 0);
      visitInsn(AASTORE);
      for (int i = 0, local = 1; i < parameters.length; local += parameters[i++].getSize()) {
        startElement(2 + i);
        visitVarInsn(parameters[i].getOpcode(ILOAD), local);
        String box = boxOf(parameters[i]);
        if (box != null) {
          visitMethodInsn(
              INVOKESTATIC, box, "valueOf", "(" + parameters[i] + ")L" + box + ";", false);
        }
        visitInsn(AASTORE);
      }
    }

    private void startElement(int index) {
      visitInsn(DUP);
      visitIntInsn(BIPUSH, index);
    }

    private void returnAs(Type type) {
      String box = boxOf(type);
      if (box != null) {
        visitTypeInsn(CHECKCAST, box);
        visitMethodInsn(INVOKEVIRTUAL, box, type.getClassName() + "Value", "()" + type, false);
      } else if (type.getSort() != Type.VOID) {
        visitTypeInsn(CHECKCAST, type.getInternalName());
      }
      visitInsn(type.getOpcode(IRETURN));
    }

    private static String boxOf(Type type) {
      return switch (type.getSort()) {
        case Type.BOOLEAN -> "java/lang/Boolean";
        case Type.INT -> "java/lang/Integer";
        case Type.LONG -> "java/lang/Long";
        case Type.DOUBLE -> "java/lang/Double";
        default -> null;
      };
    }
  }
}
