package rehearsal;

import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The classes of a rehearsal. The JDK's are the real ones. Any other is a twin, which has the real
 * one's fields and no methods: so the JVM can initialize it, and make its objects, without running
 * any of its code.
 */
public final class Classes extends ClassLoader {
  /** A field's getter or setter, as {@link Internals#adapt} gives it. */
  record Accessor(Class<?> holder, MethodHandle handle, int size) {}

  private record Key(Class<?> type, String name, String descriptor) {}

  private final ClassLoader real;
  private final Map<String, ClassNode> files = new HashMap<>();
  private final Map<Key, Routine> declared = new HashMap<>();
  private final Map<Key, Routine> selected = new HashMap<>();

  public Classes(ClassLoader real) {
    super(getPlatformClassLoader());
    this.real = real;
  }

  /** The class file for a name such as "java.lang.Math", or null. */
  public ClassNode fileOf(String name) {
    return files.computeIfAbsent(name, this::read);
  }

  private ClassNode read(String name) {
    try (InputStream stream = real.getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (stream == null) return null;
      byte[] bytes = stream.readAllBytes();
      // ASM turns down the versions that came after it, though it can read them.
      bytes[7] = (byte) Math.min(bytes[7], Opcodes.V17);
      ClassNode file = new ClassNode();
      new ClassReader(bytes).accept(file, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new UncheckedIOException(new IOException("the file of " + name + " is damaged", e));
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    ClassNode file = fileOf(name);
    if (file == null) throw new ClassNotFoundException(name);
    ClassWriter twin = new ClassWriter(0);
    String[] interfaces = file.interfaces.toArray(new String[0]);
    twin.visit(file.version, file.access, file.name, null, file.superName, interfaces);
    boolean isInterface = (file.access & Opcodes.ACC_INTERFACE) != 0;
    for (FieldNode field : file.fields) {
      int access = isInterface ? field.access : field.access & ~ACC_FINAL;
      twin.visitField(access, field.name, field.desc, null, field.value);
    }
    byte[] bytes = twin.toByteArray();
    return defineClass(name, bytes, 0, bytes.length);
  }

  boolean isTwin(Class<?> type) {
    return type.getClassLoader() == this;
  }

  Class<?> resolve(Type type) {
    try {
      return MethodType.fromMethodDescriptorString("()" + type.getDescriptor(), this).returnType();
    } catch (TypeNotPresentException | LinkageError e) {
      throw Stop.method("does not link", type.getClassName());
    }
  }

  Class<?> resolve(String internalName) {
    return resolve(Type.getObjectType(internalName));
  }

  Accessor accessorFor(FieldInsnNode use) {
    Class<?> owner = resolve(use.owner);
    Type type = Type.getType(use.desc);
    Lookup lookup = Internals.LOOKUP;
    try {
      MethodHandle handle =
          switch (use.getOpcode()) {
            case Opcodes.GETFIELD -> lookup.findGetter(owner, use.name, resolve(type));
            case Opcodes.PUTFIELD -> lookup.findSetter(owner, use.name, resolve(type));
            case Opcodes.GETSTATIC -> lookup.findStaticGetter(owner, use.name, resolve(type));
            default -> lookup.findStaticSetter(owner, use.name, resolve(type));
          };
      Class<?> holder = lookup.revealDirect(handle).getDeclaringClass();
      return new Accessor(holder, Internals.adapt(handle), type.getSize());
    } catch (ReflectiveOperationException e) {
      throw Stop.method("does not link", owner.getName() + "." + use.name);
    }
  }

  /** Null if the class itself has no such method. */
  Routine declaredBy(Class<?> type, String name, String descriptor) {
    if (type.isArray()) return null;
    return declared.computeIfAbsent(new Key(type, name, descriptor), this::newRoutine);
  }

  private Routine newRoutine(Key key) {
    ClassNode file = fileOf(key.type.getName());
    if (file == null) throw Stop.method("calls code that has no class file", key.name);
    for (MethodNode method : file.methods) {
      if (!method.name.equals(key.name) || !method.desc.equals(key.descriptor)) continue;
      Routine routine = new Routine(key.type, method);
      if (!isTwin(key.type)) routine.trusted = Trusted.handleFor(routine);
      return routine;
    }
    return null;
  }

  /** The method that an instruction names. */
  Routine resolve(String owner, String name, String descriptor) {
    return lookUp(new Key(resolve(owner), name, descriptor), 0);
  }

  /** The method that a virtual call of {@code named} runs. */
  Routine select(Routine named, Class<?> receiver) {
    if (named.has(ACC_PRIVATE | ACC_FINAL) || receiver == named.holder) return named;
    return selected.computeIfAbsent(
        new Key(receiver, named.node.name, named.node.desc),
        key -> lookUp(key, ACC_PRIVATE | ACC_STATIC));
  }

  /** Superclasses come first, and then the most specific interface, if it has code. */
  private Routine lookUp(Key key, int unwanted) {
    List<Class<?>> interfaces = new ArrayList<>();
    for (Class<?> type = key.type; type != null; ) {
      Routine routine = declaredBy(type, key.name, key.descriptor);
      if (routine != null && !routine.has(unwanted)) return routine;
      interfaces.addAll(List.of(type.getInterfaces()));
      type = type.isInterface() ? Object.class : type.getSuperclass();
    }
    Routine best = null;
    for (int i = 0; i < interfaces.size(); i++) {
      interfaces.addAll(List.of(interfaces.get(i).getInterfaces()));
      Routine routine = declaredBy(interfaces.get(i), key.name, key.descriptor);
      if (routine == null || routine.has(ACC_PRIVATE | ACC_STATIC)) continue;
      boolean overrides = best == null || best.holder.isAssignableFrom(routine.holder);
      if (overrides || best.has(ACC_ABSTRACT) && !routine.holder.isAssignableFrom(best.holder)) {
        best = routine;
      }
    }
    if (best != null) return best;
    boolean isHandle = key.type.getPackageName().equals("java.lang.invoke");
    throw Stop.method(
        isHandle ? "calls through a handle" : "does not link", key.type.getName() + "." + key.name);
  }
}
