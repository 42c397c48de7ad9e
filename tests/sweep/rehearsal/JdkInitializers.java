package rehearsal;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * The JDK's classes can have no twins, so their static initializers really run. That is allowed in
 * the packages that only compute or read the JDK's own data, and in any other class if all that its
 * initializer can reach is plain bytecode and values. Others may open sockets or start threads.
 */
final class JdkInitializers {
  private static final Pattern HARMLESS =
      Pattern.compile(
          String.join(
              "|",
              "java/(lang|lang/(invoke|ref|reflect)|math|nio|nio/charset|text)/(?!Process)[^/]+",
              "java/(time|util|util/(concurrent.*|function|random|regex|stream)|time/\\w+)/[^/]+",
              "jdk/internal/(math/.+|util/(ArraysSupport|Preconditions)|misc/(Unsafe|VM|CDS))",
              "jdk/internal/(access/.+|misc/ScopedMemoryAccess)",
              "sun/nio/cs/.+"));

  /** An initializer may use these freely. */
  private static final Pattern VALUES =
      Pattern.compile(
          "\\[.*|java/math/\\w+|java/util/(Arrays|ArrayList|HashMap|HashSet|List|Map|Set)"
              + "|java/lang/(Boolean|Byte|Character|Double|Enum|Float|Integer|Long|Math|Object"
              + "|Short|String|StringBuilder|AssertionError|\\w+Exception)");

  private static final Pattern HELPERS =
      Pattern.compile("java/lang/(Class.desiredAssertionStatus|System.arraycopy)");

  private final Classes classes;
  private final Set<Routine> reached = new HashSet<>();
  private final Deque<Routine> pending = new ArrayDeque<>();

  private JdkInitializers(Classes classes) {
    this.classes = classes;
  }

  /** Throws {@link Stop} unless the class may be initialized. */
  static void check(Classes classes, Class<?> type) {
    JdkInitializers search = new JdkInitializers(classes);
    search.reachInitializers(type);
    while (!search.pending.isEmpty()) search.follow(search.pending.pop());
  }

  private void reach(Routine routine) {
    if (routine != null && reached.add(routine)) pending.push(routine);
  }

  private void reachInitializers(Class<?> type) {
    if (type == null || HARMLESS.matcher(type.getName().replace('.', '/')).matches()) return;
    reach(classes.declaredBy(type, "<clinit>", "()V"));
    reachInitializers(type.getSuperclass());
    for (Class<?> implemented : type.getInterfaces()) reachInitializers(implemented);
  }

  private void follow(Routine routine) {
    if (routine.has(Opcodes.ACC_NATIVE)) throw Stop.method("calls a native method", routine.name);
    reachInitializers(routine.holder);
    for (AbstractInsnNode instruction : routine.code) {
      if (instruction instanceof InvokeDynamicInsnNode) {
        throw Stop.method("calls through a handle", routine.name);
      } else if (instruction instanceof FieldInsnNode use) {
        reachInitializers(classes.resolve(use.owner));
      } else if (instruction instanceof MethodInsnNode call && !isHarmless(call)) {
        Routine callee = classes.resolve(call.owner, call.name, call.desc);
        if (isDispatched(call, callee)) throw Stop.method("makes a virtual call", routine.name);
        reach(callee);
      }
    }
  }

  private static boolean isHarmless(MethodInsnNode call) {
    return VALUES.matcher(call.owner).matches()
        || HELPERS.matcher(call.owner + "." + call.name).matches();
  }

  private static boolean isDispatched(MethodInsnNode call, Routine callee) {
    return call.getOpcode() != Opcodes.INVOKESPECIAL
        && !callee.has(Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE | Opcodes.ACC_FINAL)
        && (callee.holder.getModifiers() & Opcodes.ACC_FINAL) == 0;
  }
}
