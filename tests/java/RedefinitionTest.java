import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Classes that are redefined while kernels use them. */
final class RedefinitionTest extends Suite {
  static class RuleA {
    int apply(int[] table, int x) {
      return table[x] + 1;
    }
  }

  /** Its code replaces the other's. */
  static class RuleB {
    int apply(int[] renamed, int x) {
      try {
        return renamed[x] * 1000 / x;
      } catch (ArithmeticException e) {
        return -1;
      }
    }
  }

  static final class Bystander {}

  private static byte[] classFile(Class<?> type) throws IOException {
    try (InputStream in = type.getResourceAsStream(type.getName() + ".class")) {
      byte[] bytes = new byte[in.available()];
      new DataInputStream(in).readFully(bytes);
      return new String(bytes, StandardCharsets.ISO_8859_1)
          .replace("RuleB", "RuleA")
          .getBytes(StandardCharsets.ISO_8859_1);
    }
  }

  static void applies(RuleA rule, int[] table, int[] out, int i) {
    out[i] = rule.apply(table, i);
  }

  private Case applying(int[] table) {
    return launch("applies", 20).with(new RuleA(), table, new int[20]);
  }

  void testNextCallRecompiles() throws IOException {
    int[] table = Data.count(5, 20);
    applying(table).redefining(RuleA.class, classFile(RuleA.class)).compiling(1);
    applying(table).redefining(Bystander.class, classFile(Bystander.class)).compiling(0);
    applying(table).redefining(RuleA.class, classFile(RuleB.class)).compiling(1).leaving(1);
    applying(null).throwing();
    applying(table).redefining(RuleA.class, classFile(RuleA.class));
  }
}
