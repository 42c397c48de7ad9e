package rehearsal;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;

/** What a lambda expression or a method reference makes. The program holds a proxy for it. */
record Lambda(InvokeDynamicInsnNode site, Object[] captured) implements InvocationHandler {
  static Object make(Rehearsal rehearsal, InvokeDynamicInsnNode site, Object[] captured) {
    Class<?> type = rehearsal.classes.resolve(Type.getReturnType(site.desc));
    rehearsal.initialize(type);
    return Proxy.newProxyInstance(
        type.getClassLoader(), new Class<?>[] {type}, new Lambda(site, captured));
  }

  /** Null if the object is no lambda of a rehearsal's. */
  static Lambda behind(Object object) {
    return object instanceof Proxy && Proxy.getInvocationHandler(object) instanceof Lambda lambda
        ? lambda
        : null;
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) {
    throw new AssertionError("the JDK called a rehearsal's lambda");
  }

  /** The first argument is the proxy. */
  Object call(Rehearsal rehearsal, Routine named, Object[] arguments) {
    Classes classes = rehearsal.classes;
    if (!named.node.name.equals(site.name) || !named.has(Opcodes.ACC_ABSTRACT)) {
      return rehearsal.call(
          classes.select(named, arguments[0].getClass().getInterfaces()[0]), arguments);
    }
    Handle body = (Handle) site.bsmArgs[1];
    Routine target = classes.resolve(body.getOwner(), body.getName(), body.getDesc());
    List<Object> values = new ArrayList<>(Arrays.asList(captured));
    boolean constructs = body.getTag() == Opcodes.H_NEWINVOKESPECIAL;
    if (constructs) values.add(0, rehearsal.allocate(target.holder));
    for (int i = 1; i < arguments.length; i++) {
      int parameter = target.parameters.length - (arguments.length - i);
      Type to = parameter < 0 ? Type.getType(Object.class) : target.parameters[parameter];
      values.add(convert(arguments[i], named.parameters[i - 1], to));
    }
    Object result =
        body.getTag() == Opcodes.H_INVOKEVIRTUAL || body.getTag() == Opcodes.H_INVOKEINTERFACE
            ? rehearsal.callVirtual(target, values.toArray())
            : rehearsal.call(target, values.toArray());
    if (constructs) return values.get(0);
    return named.result == Type.VOID_TYPE ? null : convert(result, target.result, named.result);
  }

  /** Boxes, unboxes or widens. */
  private static Object convert(Object value, Type from, Type to) {
    if (to.getSort() < Type.ARRAY) {
      return Slot.widen(Slot.narrow(Slot.widen(value), to.getDescriptor().charAt(0)));
    }
    return from.getSort() < Type.ARRAY ? Slot.narrow(value, from.getDescriptor().charAt(0)) : value;
  }
}
