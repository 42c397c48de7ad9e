/** A later, incompatible version of built_against/Library.java. */
final class Library {
  private static int hidden;
  int nowInstanceField;

  private Library() {}

  interface Sized {
    int size(int scale, String[] units);

    int added(int scale, String[] units);

    int hidden();
  }

  interface Left {
    default int side() {
      return 1;
    }
  }

  interface Right {
    default int side() {
      return 2;
    }
  }

  abstract static class Base {
    abstract long[] added();

    Object reabstracted() {
      return null;
    }
  }

  abstract static class Middle extends Base {
    @Override abstract Object reabstracted();

    int hidden() {
      return 7;
    }
  }

  static class Unrelated {}

  static class Plain {
    static int nowStatic() {
      return 5;
    }
  }

  abstract static class NowAbstract {}

  interface NowInterface {
    int size();

    static int count() {
      return 6;
    }
  }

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
