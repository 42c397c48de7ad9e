package rehearsal;

import static org.objectweb.asm.Opcodes.*;

/** The opcodes that compute a number or a condition from others. */
final class Arithmetic {
  /** The type that each opcode from I2L to I2S gives. */
  private static final String CONVERSIONS = "JFDIFDIJDIJFBCS";

  private Arithmetic() {}

  static Object unary(int opcode, Object operand) {
    Number x = (Number) operand;
    return switch (opcode) {
      case INEG -> -x.intValue();
      case LNEG -> -x.longValue();
      case FNEG -> -x.floatValue();
      case DNEG -> -x.doubleValue();
      default -> Slot.widen(Slot.narrow(x, CONVERSIONS.charAt(opcode - I2L)));
    };
  }

  /** Ints are computed as longs, and floats as doubles. Narrowing then gives the exact result. */
  static Object binary(int opcode, Object left, Object right) {
    Number a = (Number) left;
    Number b = (Number) right;
    if (a instanceof Integer) return (int) ofIntegers(opcode, a.longValue(), b.longValue());
    if (opcode == LCMP) return Long.compare(a.longValue(), b.longValue());
    if (a instanceof Long) return ofIntegers(opcode, a.longValue(), b.longValue());

    double x = a.doubleValue();
    double y = b.doubleValue();
    if (opcode == FCMPL || opcode == DCMPL) return x > y ? 1 : x == y ? 0 : -1;
    if (opcode == FCMPG || opcode == DCMPG) return x < y ? -1 : x == y ? 0 : 1;
    if (a instanceof Float) return (float) ofReals(opcode, x, y);
    return ofReals(opcode, x, y);
  }

  static boolean holds(int branch, int a, int b) {
    return switch (branch) {
      case IFEQ, IF_ICMPEQ -> a == b;
      case IFNE, IF_ICMPNE -> a != b;
      case IFLT, IF_ICMPLT -> a < b;
      case IFGE, IF_ICMPGE -> a >= b;
      case IFGT, IF_ICMPGT -> a > b;
      default -> a <= b;
    };
  }

  private static long ofIntegers(int opcode, long a, long b) {
    return switch (opcode) {
      case IADD, LADD -> a + b;
      case ISUB, LSUB -> a - b;
      case IMUL, LMUL -> a * b;
      case IDIV, LDIV -> a / b;
      case IREM, LREM -> a % b;
      case IAND, LAND -> a & b;
      case IOR, LOR -> a | b;
      case IXOR, LXOR -> a ^ b;
      case ISHL -> (int) a << b;
      case ISHR -> (int) a >> b;
      case IUSHR -> (int) a >>> b;
      case LSHL -> a << b;
      case LSHR -> a >> b;
      default -> a >>> b;
    };
  }

  private static double ofReals(int opcode, double a, double b) {
    return switch (opcode) {
      case FADD, DADD -> a + b;
      case FSUB, DSUB -> a - b;
      case FMUL, DMUL -> a * b;
      case FDIV, DDIV -> a / b;
      default -> a % b;
    };
  }
}
