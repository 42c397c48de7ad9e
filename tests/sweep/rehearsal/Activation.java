package rehearsal;

import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MultiANewArrayInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.Interpreter;

/** One run of a method. ASM's frame moves the operands, and asks this class for each result. */
final class Activation extends Interpreter<Slot> {
  /** What the opcodes from ACONST_NULL to DCONST_1 push. */
  private static final Object[] CONSTANTS = {
    null, -1, 0, 1, 2, 3, 4, 5, 0L, 1L, 0f, 1f, 2f, 0d, 1d
  };

  /** The descriptors for T_BOOLEAN to T_LONG. */
  private static final String ELEMENTS = "ZCFDBSIJ";

  private final Rehearsal rehearsal;
  private final Classes classes;
  private final Routine routine;
  private final Frame<Slot> frame;
  private int current;
  private int next;

  Activation(Rehearsal rehearsal, Routine routine) {
    super(ASM9);
    this.rehearsal = rehearsal;
    this.routine = routine;
    classes = rehearsal.classes;
    frame = new Frame<>(routine.node.maxLocals, routine.node.maxStack);
  }

  Object run(Object[] arguments) {
    int receivers = arguments.length - routine.parameters.length;
    for (int i = 0, local = 0; i < arguments.length; i++) {
      int size = i < receivers ? 1 : routine.parameters[i - receivers].getSize();
      frame.setLocal(local, new Slot(arguments[i], size));
      local += size;
    }
    while (true) {
      current = next++;
      AbstractInsnNode instruction = routine.code[current];
      int opcode = instruction.getOpcode();
      if (opcode < 0) continue; // A label.
      rehearsal.spend(1);
      if (opcode == RETURN) return null;
      if (opcode >= IRETURN && opcode <= ARETURN) return frame.pop().value();
      try {
        if (opcode == GOTO) jumpIf(true, instruction);
        if (opcode == RET) next = frame.getLocal(((VarInsnNode) instruction).var).intValue();
        frame.execute(instruction, this);
      } catch (RuntimeException e) {
        handle(Thrown.unwrap(e));
      } catch (AnalyzerException e) {
        throw Stop.method("does not link", routine.name);
      }
    }
  }

  private void handle(Throwable exception) {
    for (TryCatchBlockNode handler : routine.node.tryCatchBlocks) {
      if (current < indexOf(handler.start) || current >= indexOf(handler.end)) continue;
      if (handler.type != null && !classes.resolve(handler.type).isInstance(exception)) continue;
      frame.clearStack();
      frame.push(Slot.reference(rehearsal.own(exception)));
      next = indexOf(handler.handler);
      return;
    }
    throw new Thrown(exception);
  }

  private int indexOf(LabelNode label) {
    return routine.node.instructions.indexOf(label);
  }

  private Slot jumpIf(boolean condition, AbstractInsnNode jump) {
    if (condition) next = indexOf(((JumpInsnNode) jump).label);
    return null;
  }

  /** The class, the {@link Classes.Accessor} or the {@link Routine} that it names. */
  private Object link(AbstractInsnNode instruction) {
    if (routine.links[current] != null) return routine.links[current];
    Object resolved;
    if (instruction instanceof FieldInsnNode use) {
      resolved = classes.accessorFor(use);
    } else if (instruction instanceof MethodInsnNode call) {
      resolved = classes.resolve(call.owner, call.name, call.desc);
    } else if (instruction instanceof IntInsnNode array) {
      int element = array.operand - T_BOOLEAN;
      resolved = classes.resolve(Type.getType(ELEMENTS.substring(element, element + 1)));
    } else {
      resolved = classes.resolve(((TypeInsnNode) instruction).desc);
    }
    routine.links[current] = resolved;
    return resolved;
  }

  private Slot accessField(AbstractInsnNode instruction, Object... operands) {
    Classes.Accessor field = (Classes.Accessor) link(instruction);
    switch (instruction.getOpcode()) {
      case GETSTATIC -> rehearsal.initialize(field.holder());
      case PUTSTATIC -> {
        rehearsal.initialize(field.holder());
        rehearsal.checkStaticWrite(field.holder(), ((FieldInsnNode) instruction).name);
      }
      case PUTFIELD -> rehearsal.checkWrite(operands[0], routine.name);
      default -> {}
    }
    return new Slot(Internals.invoke(field.handle(), operands), field.size());
  }

  private Slot newArray(Class<?> element, int... lengths) {
    long elements = 1;
    for (int length : lengths) rehearsal.spend(elements *= length);
    return Slot.reference(rehearsal.ownAll(Array.newInstance(element, lengths)));
  }

  @Override
  public Slot newOperation(AbstractInsnNode instruction) {
    return switch (instruction.getOpcode()) {
      case BIPUSH, SIPUSH -> Slot.primitive(((IntInsnNode) instruction).operand);
      case LDC -> Slot.primitive(constantOf(((LdcInsnNode) instruction).cst));
      case GETSTATIC -> accessField(instruction);
      case NEW -> Slot.reference(rehearsal.allocate((Class<?>) link(instruction)));
      case JSR -> {
        jumpIf(true, instruction);
        yield Slot.primitive(current + 1);
      }
      default -> Slot.primitive(CONSTANTS[instruction.getOpcode() - ACONST_NULL]);
    };
  }

  private Object constantOf(Object constant) {
    if (constant instanceof Number) return constant;
    if (constant instanceof String text) return text.intern();
    if (constant instanceof Type type && type.getSort() != Type.METHOD) {
      return classes.resolve(type);
    }
    throw Stop.method("calls through a handle", routine.name);
  }

  @Override
  public Slot unaryOperation(AbstractInsnNode instruction, Slot operand) {
    int opcode = instruction.getOpcode();
    Object value = operand.value();
    return switch (opcode) {
      case IINC -> Slot.primitive(operand.intValue() + ((IincInsnNode) instruction).incr);
      case IFEQ, IFNE, IFLT, IFGE, IFGT, IFLE ->
          jumpIf(Arithmetic.holds(opcode, operand.intValue(), 0), instruction);
      case IFNULL, IFNONNULL -> jumpIf((value == null) == (opcode == IFNULL), instruction);
      case TABLESWITCH, LOOKUPSWITCH -> {
        next = indexOf(caseOf(instruction, operand.intValue()));
        yield null;
      }
      case GETFIELD, PUTSTATIC -> accessField(instruction, value);
      case NEWARRAY, ANEWARRAY -> newArray((Class<?>) link(instruction), operand.intValue());
      case ARRAYLENGTH -> Slot.primitive(Array.getLength(value));
      case CHECKCAST -> Slot.reference(((Class<?>) link(instruction)).cast(value));
      case INSTANCEOF -> Slot.primitive(((Class<?>) link(instruction)).isInstance(value) ? 1 : 0);
      case MONITORENTER, MONITOREXIT -> Slot.reference(Objects.requireNonNull(value));
      case ATHROW -> throw new Thrown(Objects.requireNonNull((Throwable) value));
      default -> Slot.primitive(Arithmetic.unary(opcode, value));
    };
  }

  private static LabelNode caseOf(AbstractInsnNode instruction, int key) {
    if (instruction instanceof TableSwitchInsnNode table) {
      return key < table.min || key > table.max ? table.dflt : table.labels.get(key - table.min);
    }
    LookupSwitchInsnNode lookup = (LookupSwitchInsnNode) instruction;
    int index = lookup.keys.indexOf(key);
    return index < 0 ? lookup.dflt : lookup.labels.get(index);
  }

  @Override
  public Slot binaryOperation(AbstractInsnNode instruction, Slot left, Slot right) {
    int opcode = instruction.getOpcode();
    return switch (opcode) {
      case AALOAD -> Slot.reference(((Object[]) left.value())[right.intValue()]);
      case IALOAD, LALOAD, FALOAD, DALOAD, BALOAD, CALOAD, SALOAD ->
          Slot.primitive(Slot.widen(Array.get(left.value(), right.intValue())));
      case IF_ICMPEQ, IF_ICMPNE, IF_ICMPLT, IF_ICMPGE, IF_ICMPGT, IF_ICMPLE ->
          jumpIf(Arithmetic.holds(opcode, left.intValue(), right.intValue()), instruction);
      case IF_ACMPEQ, IF_ACMPNE ->
          jumpIf((left.value() == right.value()) == (opcode == IF_ACMPEQ), instruction);
      case PUTFIELD -> accessField(instruction, left.value(), right.value());
      default -> Slot.primitive(Arithmetic.binary(opcode, left.value(), right.value()));
    };
  }

  @Override
  public Slot ternaryOperation(AbstractInsnNode instruction, Slot array, Slot index, Slot element) {
    rehearsal.checkWrite(array.value(), routine.name);
    if (array.value() instanceof Object[] references) {
      references[index.intValue()] = element.value();
    } else {
      char type = array.value().getClass().getName().charAt(1);
      Array.set(array.value(), index.intValue(), Slot.narrow(element.value(), type));
    }
    return null;
  }

  @Override
  public Slot naryOperation(AbstractInsnNode instruction, List<? extends Slot> operands) {
    if (instruction instanceof MultiANewArrayInsnNode array) {
      Class<?> element = classes.resolve(Type.getType(array.desc.substring(array.dims)));
      return newArray(element, operands.stream().mapToInt(Slot::intValue).toArray());
    }
    Object[] arguments = new Object[operands.size()];
    for (int i = 0; i < arguments.length; i++) arguments[i] = operands.get(i).value();
    if (instruction instanceof InvokeDynamicInsnNode site) {
      return Slot.reference(callDynamic(site, arguments));
    }
    Routine named = (Routine) link(instruction);
    int opcode = instruction.getOpcode();
    if (opcode != INVOKESTATIC) Objects.requireNonNull(arguments[0]);
    Object result =
        opcode == INVOKESTATIC || opcode == INVOKESPECIAL
            ? rehearsal.call(named, arguments)
            : rehearsal.callVirtual(named, arguments);
    return new Slot(result, named.result.getSize());
  }

  private Object callDynamic(InvokeDynamicInsnNode site, Object[] arguments) {
    return switch (site.bsm.getName()) {
      case "metafactory", "altMetafactory" -> Lambda.make(rehearsal, site, arguments);
      case "makeConcatWithConstants" -> concatenate(site, arguments);
      default -> throw Stop.method("calls through a handle", site.bsm.getName());
    };
  }

  /** In the recipe, code 1 stands for the next argument and 2 for the next constant. */
  private String concatenate(InvokeDynamicInsnNode site, Object[] arguments) {
    Type[] types = Type.getArgumentTypes(site.desc);
    Routine valueOf =
        classes.resolve("java/lang/String", "valueOf", "(Ljava/lang/Object;)Ljava/lang/String;");
    StringBuilder text = new StringBuilder();
    int argument = 0;
    int constant = 0;
    for (char part : ((String) site.bsmArgs[constant++]).toCharArray()) {
      if (part != 1) {
        text.append(part == 2 ? site.bsmArgs[constant++] : part);
      } else if (types[argument].getSort() >= Type.ARRAY) {
        text.append(rehearsal.call(valueOf, arguments[argument++]));
      } else {
        text.append(Slot.narrow(arguments[argument], types[argument++].getDescriptor().charAt(0)));
      }
    }
    rehearsal.spend(text.length());
    return rehearsal.own(text.toString());
  }

  @Override
  public Slot copyOperation(AbstractInsnNode instruction, Slot value) {
    return value;
  }

  @Override
  public Slot newValue(Type type) {
    return Slot.EMPTY;
  }

  @Override
  public void returnOperation(AbstractInsnNode instruction, Slot value, Slot expected) {
    throw new AssertionError("run returns without the frame");
  }

  @Override
  public Slot merge(Slot first, Slot second) {
    throw new AssertionError("only an analysis merges");
  }
}
