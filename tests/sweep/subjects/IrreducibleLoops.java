import static org.objectweb.asm.Opcodes.*;

import java.io.FileOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/**
 * Writes a JAR of methods whose loops can be entered at several places, as no compiler of Java
 * writes them: {@code IrreducibleLoops JAR METHODS SEED}.
 *
 * <p>A method is a ring of blocks with two entries, so it is irreducible, and random jumps,
 * switches and exception handlers lead across it. A value stays on the operand stack all the while,
 * and a counter ends the run.
 */
final class IrreducibleLoops {
  private static final int MAX_BLOCKS = 12;
  private static final int METHODS_PER_CLASS = 50;

  // The locals: four parameters, and the counter.
  private static final int INT = 0;
  private static final int LONG = 1;
  private static final int DOUBLE = 3;
  private static final int ARRAY = 5;
  private static final int FUEL = 6;

  private final MethodVisitor code;
  private final Random random;
  private final Label[] blocks;
  private final Label end = new Label();

  private IrreducibleLoops(MethodVisitor code, Random random) {
    this.code = code;
    this.random = random;
    blocks = new Label[random.nextInt(2, MAX_BLOCKS + 1)];
    Arrays.setAll(blocks, i -> new Label());
  }

  public static void main(String[] arguments) throws IOException {
    int count = Integer.parseInt(arguments[1]);
    Random random = new Random(Long.parseLong(arguments[2]));
    try (JarOutputStream jar = new JarOutputStream(new FileOutputStream(arguments[0]))) {
      for (int first = 0; first < count; first += METHODS_PER_CLASS) {
        String name = "Irreducible" + first;
        ClassWriter file = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        file.visit(V17, ACC_FINAL, name, null, "java/lang/Object", null);
        for (int i = first; i < Math.min(count, first + METHODS_PER_CLASS); i++) {
          MethodVisitor code = file.visitMethod(ACC_STATIC, "m" + i, "(IJD[I)J", null, null);
          new IrreducibleLoops(code, random).write();
        }
        jar.putNextEntry(new JarEntry(name + ".class"));
        jar.write(file.toByteArray());
      }
    }
  }

  private void write() {
    code.visitIntInsn(BIPUSH, random.nextInt(10, 60));
    code.visitVarInsn(ISTORE, FUEL);
    code.visitInsn(ICONST_1);
    branchTo(blocks[random.nextInt(1, blocks.length)]);
    for (int i = 0; i < blocks.length; i++) {
      Label next = blocks[(i + 1) % blocks.length];
      code.visitLabel(blocks[i]);
      code.visitIincInsn(FUEL, -1);
      code.visitVarInsn(ILOAD, FUEL);
      code.visitJumpInsn(IFLE, end);
      for (int n = random.nextInt(1, 4); n > 0; n--) compute();
      switch (random.nextInt(8)) {
        case 0 -> switchTo(next);
        case 1 -> divideOrCatch(next);
        case 2, 3, 4 -> branchTo(anyBlock());
        default -> {}
      }
      code.visitJumpInsn(GOTO, next);
    }
    code.visitLabel(end);
    code.visitVarInsn(ILOAD, INT);
    instructions(IXOR, I2L);
    code.visitVarInsn(LLOAD, LONG);
    code.visitInsn(LADD);
    code.visitVarInsn(DLOAD, DOUBLE);
    instructions(D2L, LSUB, LRETURN);
    code.visitMaxs(0, 0);
  }

  private Label anyBlock() {
    return blocks[random.nextInt(blocks.length)];
  }

  private void instructions(int... opcodes) {
    for (int opcode : opcodes) code.visitInsn(opcode);
  }

  /** Pushes some bits of the int and of the value on the stack. */
  private void pushBits(int mask) {
    code.visitInsn(DUP);
    code.visitVarInsn(ILOAD, INT);
    code.visitInsn(IADD);
    code.visitIntInsn(BIPUSH, random.nextInt(6));
    code.visitInsn(IUSHR);
    code.visitIntInsn(BIPUSH, mask);
    code.visitInsn(IAND);
  }

  private void branchTo(Label target) {
    pushBits(1);
    code.visitJumpInsn(IFEQ, target);
  }

  private void switchTo(Label otherwise) {
    pushBits(3);
    code.visitTableSwitchInsn(0, 2, otherwise, anyBlock(), anyBlock(), otherwise);
  }

  /** The handler has lost the stack, and goes on in any block with another value. */
  private void divideOrCatch(Label next) {
    Label start = new Label();
    Label handler = new Label();
    code.visitTryCatchBlock(start, handler, handler, "java/lang/ArithmeticException");
    code.visitLabel(start);
    pushBits(3);
    code.visitInsn(IDIV);
    code.visitJumpInsn(GOTO, next);
    code.visitLabel(handler);
    code.visitInsn(POP);
    code.visitVarInsn(ILOAD, FUEL);
    code.visitJumpInsn(GOTO, anyBlock());
  }

  private void compute() {
    switch (random.nextInt(6)) {
      case 0 -> {
        code.visitLdcInsn(random.nextInt() | 1);
        code.visitInsn(IMUL);
        code.visitVarInsn(ILOAD, FUEL);
        code.visitInsn(IADD);
      }
      case 1 -> { // Trades the int for the value on the stack.
        code.visitVarInsn(ILOAD, INT);
        code.visitInsn(SWAP);
        code.visitVarInsn(ISTORE, INT);
      }
      case 2 -> {
        instructions(DUP, I2L);
        code.visitVarInsn(LLOAD, LONG);
        code.visitLdcInsn(random.nextLong());
        instructions(LMUL, LXOR);
        code.visitVarInsn(LSTORE, LONG);
      }
      case 3 -> {
        instructions(DUP, I2D);
        code.visitVarInsn(DLOAD, DOUBLE);
        code.visitLdcInsn(random.nextDouble());
        instructions(DMUL, DSUB);
        code.visitVarInsn(DSTORE, DOUBLE);
      }
      case 4 -> { // Trades an element for the value on the stack, or throws if there is none.
        pushBits(3);
        code.visitVarInsn(ALOAD, ARRAY);
        instructions(SWAP, DUP2, IALOAD);
        code.visitVarInsn(ISTORE, INT);
        instructions(DUP2_X1, POP2, IASTORE);
        code.visitVarInsn(ILOAD, INT);
      }
      default -> code.visitIincInsn(INT, random.nextInt(-100, 100));
    }
  }
}
