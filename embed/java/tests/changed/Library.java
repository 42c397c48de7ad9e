/** A later, incompatible version of built_against/Library.java. */
final class Library {
  private static int hidden;

  private Library() {}

  static int kept() {
    return 1;
  }

  int nowInstance() {
    return 3;
  }

  private static int nowPrivate() {
    return 4;
  }
}
