package rehearsal;

import java.lang.invoke.MethodHandle;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** A method, ready to be interpreted. */
final class Routine {
  final Class<?> holder;
  final MethodNode node;
  /** Such as "java.lang.Math.abs". */
  final String name;

  final Type[] parameters;
  final Type result;
  final AbstractInsnNode[] code;
  /** What each instruction's operand resolved to. */
  final Object[] links;

  /** Set if it is not interpreted, but called. */
  MethodHandle trusted;

  Routine(Class<?> holder, MethodNode node) {
    this.holder = holder;
    this.node = node;
    name = holder.getName() + "." + node.name;
    parameters = Type.getArgumentTypes(node.desc);
    result = Type.getReturnType(node.desc);
    code = node.instructions.toArray();
    links = new Object[code.length];
  }

  boolean has(int flags) {
    return (node.access & flags) != 0;
  }
}
