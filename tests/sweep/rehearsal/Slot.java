package rehearsal;

import org.objectweb.asm.tree.analysis.Value;

/** A local or an operand. A primitive is in its box, and the narrow ones are Integers. */
public record Slot(Object value, int size) implements Value {
  static final Slot EMPTY = reference(null);

  static Slot reference(Object object) {
    return new Slot(object, 1);
  }

  static Slot primitive(Object box) {
    return new Slot(box, box instanceof Long || box instanceof Double ? 2 : 1);
  }

  /** Any box as the operand stack holds it. */
  static Object widen(Object box) {
    if (box instanceof Boolean flag) return flag ? 1 : 0;
    if (box instanceof Character letter) return (int) letter;
    return box instanceof Byte || box instanceof Short ? (Object) ((Number) box).intValue() : box;
  }

  /** Casts what {@link #widen} gives to the primitive type with that descriptor. */
  public static Object narrow(Object value, char type) {
    Number number = (Number) value;
    return switch (type) {
      case 'Z' -> (number.intValue() & 1) != 0;
      case 'B' -> number.byteValue();
      case 'C' -> (char) number.intValue();
      case 'S' -> number.shortValue();
      case 'I' -> number.intValue();
      case 'J' -> number.longValue();
      case 'F' -> number.floatValue();
      default -> number.doubleValue();
    };
  }

  int intValue() {
    return (Integer) value;
  }

  @Override
  public int getSize() {
    return size;
  }
}
