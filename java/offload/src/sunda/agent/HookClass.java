package sunda.agent;

import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.function.Function;
import java.util.stream.Stream;
import sunda.shaded.asm.ClassWriter;
import sunda.shaded.asm.MethodVisitor;
import sunda.shaded.asm.Opcodes;

/** The JDK's classes cannot name the agent's, so they call one beside them that has a field. */
final class HookClass {
  static final String NAME = "java/util/stream/SundaHook";
  static final String METHOD = "offer";
  static final String DESCRIPTOR = "(Ljava/lang/Object;)Ljava/lang/Object;";
  private static final String FIELD = "takeover";
  private static final String FUNCTION = "java/util/function/Function";

  private HookClass() {}

  static void define(Instrumentation instrumentation, Function<Object[], Object> takeover)
      throws ReflectiveOperationException, InterruptedException {
    // Loading ASM and opening a package each take a third of the agent's start-up.
    Writer writer = new Writer();
    writer.start();
    Internals.start(instrumentation);
    Lookup streams = Internals.lookupIn(Stream.class);
    writer.join();
    Class<?> hook = streams.defineClass(writer.classFile);
    streams.findStaticVarHandle(hook, FIELD, Function.class).set(takeover);
  }

  private static final class Writer extends Thread implements Opcodes {
    private byte[] classFile;

    Writer() {
      super("Sunda start-up");
    }

    @Override
    public void run() {
      ClassWriter hook = new ClassWriter(0);
      hook.visit(V17, ACC_FINAL | ACC_SYNTHETIC, NAME, null, "java/lang/Object", null);
      hook.visitField(ACC_STATIC | ACC_VOLATILE, FIELD, "L" + FUNCTION + ";", null, null);
      MethodVisitor offer = hook.visitMethod(ACC_STATIC, METHOD, DESCRIPTOR, null, null);
      // Else an operation would grow too large to be inlined, and sequential streams would pay.
      offer.visitAnnotation("Ljdk/internal/vm/annotation/DontInline;", /* visible= */ true);
      offer.visitFieldInsn(GETSTATIC, NAME, FIELD, "L" + FUNCTION + ";");
      offer.visitVarInsn(ALOAD, 0);
      offer.visitMethodInsn(INVOKEINTERFACE, FUNCTION, "apply", DESCRIPTOR, true);
      offer.visitInsn(ARETURN);
      offer.visitMaxs(2, 1);
      classFile = hook.toByteArray();
      StreamPatcher.patch(NAME, classFile); // It changes nothing, and loads the rest of ASM.
    }
  }
}
