package sunda;

import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;

/** Makes and reads arrays and strings. */
final class Values {
  private Values() {}

  /** An array of class {@code type}, with as many levels allocated as there are lengths. */
  static Object newArray(Class<?> type, int[] lengths) {
    Class<?> element = type;
    for (int i = 0; i < lengths.length; i++) element = element.getComponentType();
    return Array.newInstance(element, lengths);
  }

  /** The class with a name such as "int[][]" or "java.lang.String[]". */
  static Class<?> arrayClass(String name) throws ClassNotFoundException {
    String leaf = name.substring(0, name.indexOf('['));
    Class<?> type = switch (leaf) {
      case "boolean" -> boolean.class;
      case "byte" -> byte.class;
      case "char" -> char.class;
      case "short" -> short.class;
      case "int" -> int.class;
      case "long" -> long.class;
      case "float" -> float.class;
      case "double" -> double.class;
      default -> Class.forName(leaf, false, ClassLoader.getSystemClassLoader());
    };
    for (int i = leaf.length(); i < name.length(); i += 2) type = type.arrayType();
    return type;
  }

  static String decode(byte[] utf8) {
    return new String(utf8, StandardCharsets.UTF_8);
  }

  static String intern(String text) {
    return text.intern();
  }

  /** What the object says of itself, without the hashes and addresses that no two runs share. */
  static String text(Object object) {
    if (object instanceof String text)
      return text;
    if (object.getClass().isHidden())
      return "a lambda";
    String identity = "@" + Integer.toHexString(System.identityHashCode(object));
    return object.toString().replace(identity, "");
  }
}
