/** What the tests are compiled against. They run with changed/Library.java, and without Gone. */
final class Library {
  static int hidden;
  static int removedField;

  private Library() {}

  static int kept() {
    return 1;
  }

  static int removed() {
    return 2;
  }

  static int nowInstance() {
    return 3;
  }

  static int nowPrivate() {
    return 4;
  }
}
