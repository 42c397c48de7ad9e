import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import rehearsal.Slot;

/** The arguments for one method. A set is made from its number, so it can be made again. */
final class Inputs {
  /** The sets take these in turn. */
  private enum Style {
    /** The values on which operations go wrong. */
    EDGE,
    /** What most methods accept: indices into the arrays, probabilities, sorted elements. */
    TAME,
    /** Of all magnitudes. */
    WIDE,
    /** At and beside the constants in the method's own code. */
    CONSTANT,
    SMALL,
    /** Each value has a style of its own. */
    MIXED
  }

  private static final Style[] STYLES = Style.values();
  private static final int[] LENGTHS = {0, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 12, 16, 33, 64, 100};
  private static final int MAX_MATRIX_SIDE = 6;

  private final Class<?>[] parameters;
  private final List<Number> constants = new ArrayList<>(List.of(0));
  private final long seed;
  private SplittableRandom random;
  private int length;
  /** The first edge value of a set is the next in its list, so that a few sets have them all. */
  private int turn;

  Inputs(Class<?>[] parameters, MethodNode code, long seed) {
    this.parameters = parameters;
    this.seed = new SplittableRandom(seed).nextLong() ^ (code.name + code.desc).hashCode();
    for (AbstractInsnNode each : code.instructions) {
      if (each instanceof IntInsnNode push) constants.add(push.operand);
      if (each instanceof LdcInsnNode load && load.cst instanceof Number n) constants.add(n);
      if (each instanceof LookupSwitchInsnNode lookup) constants.addAll(lookup.keys);
      if (each instanceof TableSwitchInsnNode table) {
        for (int i = 0; i < table.labels.size(); i++) constants.add(table.min + i);
      }
    }
  }

  Object[] make(int number) {
    random = new SplittableRandom(seed + number);
    Style style = STYLES[number % STYLES.length];
    length = anyLength();
    turn = number / STYLES.length + Math.floorMod(seed, 64);
    Object[] arguments = new Object[parameters.length];
    for (int i = 0; i < arguments.length; i++) {
      int other = random.nextInt(4 * arguments.length);
      boolean aliases = other < i && parameters[i].isArray() && parameters[other] == parameters[i];
      arguments[i] = aliases ? arguments[other] : valueOf(parameters[i], style, false);
    }
    return arguments;
  }

  private int anyLength() {
    return LENGTHS[random.nextInt(LENGTHS.length)];
  }

  private Object valueOf(Class<?> type, Style style, boolean isInMatrix) {
    if (type.isPrimitive()) return primitiveOf(type.descriptorString().charAt(0), style);
    if (style == Style.MIXED && random.nextInt(12) == 0) return null;
    Class<?> element = type.getComponentType();
    int size = style == Style.MIXED && random.nextInt(3) == 0 ? anyLength() : length;
    if (isInMatrix || element.isArray()) size %= MAX_MATRIX_SIDE + 1;
    Object[] elements = new Object[size];
    Arrays.setAll(elements, i -> valueOf(element, style, true));
    if (style == Style.TAME && element.isPrimitive()) Arrays.sort(elements);
    Object array = Array.newInstance(element, size);
    for (int i = 0; i < size; i++) Array.set(array, i, elements[i]);
    return array;
  }

  private Object primitiveOf(char type, Style style) {
    if (style == Style.MIXED) style = STYLES[random.nextInt(STYLES.length - 1)];
    if (style == Style.EDGE) return Slot.narrow(edgeOf(type), type);
    boolean isReal = type == 'F' || type == 'D';
    return Slot.narrow(isReal ? realOf(type, style) : integerOf(type, style), type);
  }

  private Object edgeOf(char type) {
    Object edges =
        switch (type) {
          case 'J' -> Data.LONGS;
          case 'F' -> Data.FLOATS;
          case 'D' -> Data.DOUBLES;
          default -> Data.INTS;
        };
    Object edge = Array.get(edges, turn % Array.getLength(edges));
    turn = random.nextInt(Integer.MAX_VALUE);
    return edge;
  }

  private Number integerOf(char type, Style style) {
    return switch (style) {
      case TAME -> random.nextInt(3) == 0 ? 0 : random.nextInt(length + 1);
      case SMALL -> random.nextInt(-1, 14);
      case CONSTANT -> anyConstant().longValue() + random.nextInt(-1, 2);
      default -> random.nextLong() >> random.nextInt(type == 'J' ? 0 : 32, 64);
    };
  }

  private Number realOf(char type, Style style) {
    if (style == Style.TAME) return random.nextDouble();
    if (style == Style.SMALL) {
      return random.nextInt(4) == 0 ? random.nextInt(-8, 24) / 2.0 : random.nextDouble(-4, 12);
    }
    if (style == Style.CONSTANT) {
      double constant = anyConstant().doubleValue();
      double step = type == 'F' ? Math.ulp((float) constant) : Math.ulp(constant);
      return constant + random.nextInt(-1, 2) * step;
    }
    int range = random.nextBoolean() ? 40 : type == 'F' ? 150 : 1075;
    return Math.scalb(random.nextDouble(-2, 2), random.nextInt(-range, range));
  }

  private Number anyConstant() {
    return constants.get(random.nextInt(constants.size()));
  }
}
