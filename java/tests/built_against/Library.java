/** What the tests are compiled against. They run with changed/Library.java, and without Gone. */
final class Library {
  static int hidden;
  static int removedField;
  static int nowInstanceField;

  private Library() {}

  interface Sized {
    default int size(int scale, String[] units) {
      return 0;
    }

    default int added(int scale, String[] units) {
      return 0;
    }

    default int hidden() {
      return 0;
    }
  }

  interface Left {
    default int side() {
      return 1;
    }
  }

  interface Right {}

  abstract static class Base {
    long[] added() {
      return null;
    }

    Object reabstracted() {
      return null;
    }
  }

  abstract static class Middle extends Base {}

  static class Unrelated implements Sized {}

  static class Plain {
    int nowStatic() {
      return 5;
    }
  }

  static class NowAbstract {}

  static class NowInterface {
    int size() {
      return 0;
    }

    static int count() {
      return 6;
    }
  }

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
