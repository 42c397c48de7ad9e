import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.function.Supplier;

/**
 * Each static method without parameters runs in the interpreter and on the JVM, and must give the
 * same result or the same stack trace. Those named "throws..." must throw, and no other may.
 */
final class Operations {
  private Operations() {}

  static class Fields {
    static byte b;
    static char c;
    static double d;
    static Object o;
    boolean z;
    short s;
    long j;
    float f;
    Fields next;
  }

  interface Named {
    int[] TABLE = {4, 5};

    default String name() {
      return "named";
    }
  }

  interface Renamed extends Named {
    @Override
    default String name() {
      return "renamed";
    }
  }

  static class Base implements Named, Renamed {
    private static final int[] TABLE = {0};

    protected int size() {
      return TABLE.length;
    }
  }

  static class Derived extends Base implements Named {
    @Override
    public String name() {
      return super.name() + super.size() + secret();
    }

    @Override
    protected int size() {
      return 9;
    }

    private int secret() {
      return 3;
    }
  }

  record Point(int x, double y) {}

  enum Colour { RED, GREEN }

  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    Failure(int code) {
      super("code " + code);
    }
  }

  static Object elementsOfEveryKind() {
    boolean[] z = {false, true};
    byte[] b = {-1, (byte) 200};
    char[] c = {'a', 65535};
    short[] s = {-32768, 7};
    long[] j = {Long.MIN_VALUE, 1};
    float[] f = {-0f, Float.NaN};
    double[] d = {1e300, Double.MIN_VALUE};
    z[0] = z[1];
    return new Object[] {z, b, c, s, j, f, d, new int[] {b[1], c[1], s[0]}, f[0] + d[0] + j[0]};
  }

  static Object fieldsOfEveryKind() {
    Fields.b = -3;
    Fields.c = 65000;
    Fields.d = 0.1;
    Fields fields = new Fields();
    Fields.o = fields;
    fields.z = true;
    fields.s = Fields.b;
    fields.j = Fields.c * (1L << 40);
    fields.f = (float) Fields.d + fields.s;
    fields.next = (Fields) Fields.o;
    return fields;
  }

  static void resetStatics() {
    Fields.b = 1;
    Fields.o = null;
  }

  static String statics() {
    return Fields.b + " " + (Fields.o == null);
  }

  static Object nestedArrays() {
    return new Object[] {new int[2][3], new String[2][], new long[1][2][]};
  }

  static String concatenation() {
    byte b = -1;
    char c = 'é';
    short s = 2;
    long j = 1L << 40;
    float f = 0.1f;
    Object none = null;
    return "\0 \uD83D\uDE00" + b + c + s + j + f + (f > 0) + (double) f + none + 7 * s;
  }

  static boolean stringsAreInterned() {
    String literal = "shared";
    return literal == new String(literal).intern();
  }

  static String classConstant() {
    return int[][].class.getName() + Point.class.getSimpleName();
  }

  static int lambdas() {
    int captured = 5;
    IntBinaryOperator add = (x, y) -> x + y + captured;
    IntBinaryOperator max = Math::max;
    Supplier<List<String>> make = ArrayList::new;
    return add.applyAsInt(1, 2) + max.applyAsInt(3, 4) + make.get().size();
  }

  static String dispatch() {
    Base base = new Derived();
    Named named = base;
    Derived derived = (Derived) base;
    return named.name() + base.size() + derived.secret() + (named instanceof Renamed);
  }

  static String records() {
    return new Point(1, 2.5) + " " + new Point(1, 2).equals(new Point(1, 2));
  }

  static int enumSwitch() {
    switch (Colour.valueOf("GREEN")) {
      case RED: return 1;
      default: return 2;
    }
  }

  static Object arrayClone() {
    return Named.TABLE.clone();
  }

  static boolean monitors() {
    Object lock = new Object();
    boolean inside;
    synchronized (lock) {
      inside = Thread.holdsLock(lock);
    }
    return inside && !Thread.holdsLock(lock);
  }

  static double signaturePolymorphicCall() throws Throwable {
    MethodType type = MethodType.methodType(double.class, double.class, int.class);
    MethodHandle scalb = MethodHandles.lookup().findStatic(Math.class, "scalb", type);
    return (double) scalb.invokeExact(1.5, 3);
  }

  static String caughtAndFinally() {
    String log = "";
    try {
      try {
        log += divide(1, 0);
      } finally {
        log += "finally ";
      }
    } catch (ArithmeticException e) {
      log += e.getMessage();
    }
    return log;
  }

  static int manyObjects() {
    int total = 0;
    for (int i = 0; i < 20_000; i++) total += new int[] {i}.length + ("" + i).length();
    return total;
  }

  /** Since JDK 18, a method handle enters Class.forName past its first overload. */
  static String methodsInTraceOfForName() {
    try {
      return Class.forName("no.Such").getName();
    } catch (ClassNotFoundException e) {
      return Arrays.stream(e.getStackTrace())
          .map(StackTraceElement::getMethodName)
          .distinct()
          .toList()
          .toString();
    }
  }

  static String unusedBrokenLinks() {
    return Library.kept() > 0 ? "fine" : "" + new Gone() + Library.removed() + Library.hidden;
  }

  static int throwsDivisionByZero() {
    return divide(1, 0);
  }

  static int throwsOutOfBounds() {
    int[] array = new int[3];
    return array[-1];
  }

  static int throwsNullPointer() {
    int[][] rows = new int[2][];
    int i = 1;
    return rows[i][0];
  }

  static Object throwsClassCastInOneModule() {
    Object text = "text";
    return (Integer) text;
  }

  static Object throwsClassCastAcrossModules() {
    Object numbers = new int[0];
    return (Point[]) numbers;
  }

  static void throwsArrayStore() {
    Object[] strings = new String[1];
    strings[0] = 1;
  }

  static Object throwsNegativeSize() {
    return new int[2][-3];
  }

  static void throwsOwnException() {
    throw new Failure(7);
  }

  static void throwsThroughFinally() {
    try {
      throwsOwnException();
    } finally {
      Fields.b = 0;
    }
  }

  static int throwsInsideTheJdk() {
    return Integer.parseInt("x");
  }

  static Object throwsInsideReflection() {
    return java.lang.reflect.Array.get(new int[0], 1);
  }

  static Object throwsInsideLookup() throws ReflectiveOperationException {
    return MethodHandles.lookup().findGetter(Point.class, "z", int.class);
  }

  static int throwsInsideLambda() {
    IntBinaryOperator quotient = (x, y) -> divide(x, y);
    return quotient.applyAsInt(1, 0);
  }

  private static int divide(int a, int b) {
    return a / b;
  }
}
