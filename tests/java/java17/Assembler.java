import java.io.ByteArrayOutputStream;
import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Defines classes that javac would not write. They have version 49, which needs no stack maps.
 *
 * <p>Code is words: {@code 1a} is a byte in hex, {@code name:} a label, {@code >name} the 16-bit
 * offset to it from the byte before, {@code >>name} the 32-bit one, and {@code Class} or {@code
 * Class.member:descriptor} a constant-pool index.
 */
final class Assembler {
  private static final class Bytes extends ByteArrayOutputStream {
    Bytes put(int size, int... values) {
      for (int value : values) {
        for (int i = size - 1; i >= 0; i--) write(value >> 8 * i);
      }
      return this;
    }

    Bytes put(Bytes bytes) {
      writeBytes(bytes.toByteArray());
      return this;
    }
  }

  private static final int MAX_STACK = 12, MAX_LOCALS = 400, PUBLIC_STATIC = 9;

  private final List<Bytes> pool = new ArrayList<>();

  private Assembler() {}

  /** Defines a class with the one static method {@code run}, and returns the method's name. */
  static String define(String name, String descriptor, String code) {
    try {
      MethodHandles.lookup().defineClass(new Assembler().classFile(name, descriptor, code));
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
    return name + ".run";
  }

  private byte[] classFile(String name, String descriptor, String text) {
    Map<String, Integer> labels = new HashMap<>();
    assemble(text, labels);
    Bytes code = assemble(text, labels);
    Bytes rest = new Bytes().put(2, 0, classEntry(name), classEntry("java/lang/Object"), 0, 0);
    rest.put(2, 1, PUBLIC_STATIC, utf8("run"), utf8(descriptor), 1, utf8("Code"));
    rest.put(4, code.size() + 12).put(2, MAX_STACK, MAX_LOCALS).put(4, code.size()).put(code);
    rest.put(2, 0, 0, 0); // No handlers, and no more attributes of the code or the class.
    Bytes file = new Bytes().put(4, 0xCAFEBABE, 49).put(2, pool.size() + 1);
    pool.forEach(file::put);
    return file.put(rest).toByteArray();
  }

  private Bytes assemble(String text, Map<String, Integer> labels) {
    Bytes code = new Bytes();
    for (String word : text.replaceAll("#.*", "").trim().split("\\s+")) {
      if (word.endsWith(":")) {
        labels.put(word.replace(":", ""), code.size());
      } else if (word.startsWith(">")) {
        int offset = labels.getOrDefault(word.replace(">", ""), 0) - code.size() + 1;
        code.put(word.startsWith(">>") ? 4 : 2, offset);
      } else if (word.matches("\\p{XDigit}{2}")) {
        code.write(Integer.parseInt(word, 16));
      } else {
        code.put(2, word.contains(".") ? memberEntry(word.split("[.:]")) : classEntry(word));
      }
    }
    return code;
  }

  private int add(Bytes entry) {
    pool.add(entry);
    return pool.size();
  }

  private int utf8(String text) {
    Bytes entry = new Bytes().put(1, 1).put(2, text.length());
    entry.writeBytes(text.getBytes(StandardCharsets.US_ASCII));
    return add(entry);
  }

  private int classEntry(String name) {
    return add(new Bytes().put(1, 7).put(2, utf8(name)));
  }

  private int memberEntry(String[] parts) {
    int nameAndType = add(new Bytes().put(1, 12).put(2, utf8(parts[1]), utf8(parts[2])));
    int tag = parts[2].startsWith("(") ? 10 : 9;
    return add(new Bytes().put(1, tag).put(2, classEntry(parts[0]), nameAndType));
  }
}
