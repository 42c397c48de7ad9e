import java.util.Arrays;
import java.util.List;

/** Code that is never executed, paths that only the host can take, and the speculation log. */
final class ProfileTest extends Suite {
  static void clamps(int[] values, int[][] log, int i) {
    if (values[i] < 0) log[i] = new int[] {values[i]};
    values[i] = Math.max(values[i], 0) + 1;
  }

  private static int[] negativeEvery(int period, int n) {
    int[] values = Data.count(1, n);
    for (int i = period - 1; i < n; i += period) values[i] *= -1;
    return values;
  }

  void testWithoutAProfileNothingIsRemoved() {
    launch("clamps", 100).with(Data.count(0, 100), new int[100][]).needing(Case.Need.ARENA);
    launch("clamps", 100).with(negativeEvery(50, 100), new int[100][]);
  }

  /** The items that warm up count as finished on the host. */
  void testBranchThatIsNeverTaken() {
    launch("clamps", 100).with(Data.count(0, 100), new int[100][]).warmingUp(8).leaving(8)
        .needing();
    launch("clamps", 900).with(negativeEvery(2, 900), new int[900][]).warmingUp(8)
        .leaving(1, 450).because(Case.Cause.NEVER_EXECUTED, Case.Cause.OUT_OF_ARENA);
    launch("clamps", 900).with(negativeEvery(2, 900), new int[900][]).warmingUp(8)
        .needing(Case.Need.ARENA);
  }

  private static synchronized int locked(int x) {
    return Thread.holdsLock(ProfileTest.class) ? x : 0;
  }

  static void rarely(int[] out, String[] notes, int i) {
    out[i] += 1;
    if (i == 10) System.out.print("");
    if (i == 20) out[i] += (int) (System.nanoTime() * 0);
    if (i == 30) out[i] += locked(i);
    if (i == 40) notes[0] = String.format("item");
    if (i == 50) {
      synchronized (notes) {
        out[i] += Thread.holdsLock(notes) ? 5 : 0;
      }
    }
    if (i == 60) throw new IllegalStateException("bad " + i);
    out[i] *= 3;
  }

  void testRarePathsThatOnlyTheHostCanTake() {
    launch("rarely", 10).with(new int[70], new String[1]).needing();
    launch("rarely", 60).with(new int[70], new String[1]).leaving(5)
        .because(Case.Cause.UNSUPPORTED);
    launch("rarely", 70).with(new int[70], new String[1]).throwing();
  }

  static void alwaysPrints(int i) {
    System.out.print("");
  }

  static void alwaysLocks(int[] out, int i) {
    out[i] = locked(i);
  }

  static void asksForItsThread(Object[] out, int i) {
    out[i] = Thread.currentThread().getName();
  }

  void testKernelThatEveryItemWouldLeave() {
    launch("alwaysPrints", 3).with().refused("PrintStream.print");
    launch("alwaysLocks", 3).with(new int[3]).refused("is synchronized");
    launch("asksForItsThread", 3).with((Object) new Object[3]).refused("Thread.currentThread");
  }

  /** The first launch learns that the exception is frequent. */
  private void learns(String method, Object... arguments) {
    launch(method, 600).with(arguments).leaving(16, 600);
    launch(method, 600).with(arguments).needing();
  }

  static void toleratesChecks(int[] table, Object[] things, int[] out, int i) {
    try {
      out[i] = table[i % 8] + 100 / (i % 7) + (Integer) things[i % 3];
    } catch (ArithmeticException e) {
      out[i] = -1;
    } catch (IndexOutOfBoundsException | ClassCastException e) {
      out[i] = -2;
    }
  }

  void testFailedCheckThatIsOftenCaught() {
    learns("toleratesChecks", Data.count(1, 6), new Object[] {1, 2, "three"}, new int[600]);
  }

  static final class Rejected extends Exception {
    private static final long serialVersionUID = 1;
    final int code;

    Rejected(int code) {
      super("rejected");
      this.code = code;
    }
  }

  private static int validate(int value) throws Rejected {
    if (value % 3 == 0) throw new Rejected(value / 3);
    if (value % 5 == 0) throw new IllegalArgumentException("a multiple of five");
    return value;
  }

  static void toleratesThrows(int[] out, int i) {
    int result;
    try {
      result = validate(i);
    } catch (Rejected e) {
      result = -e.code;
    } catch (IllegalArgumentException e) {
      result = e.getMessage().length();
    }
    out[i] = result;
  }

  static void storesInHandlers(int[] out, int i) {
    try {
      out[i] = validate(i);
    } catch (Rejected e) {
      out[i] = -e.code;
    } catch (IllegalArgumentException e) {
      out[i] = e.getMessage().length();
    }
  }

  static void cleansUp(int[] out, int i) {
    try {
      out[i] = validate(5 * i + 1);
    } catch (Rejected e) {
      out[i] = -e.code;
    } finally {
      out[i] *= 2;
    }
  }

  void testThrowThatIsOftenCaught() {
    learns("toleratesThrows", (Object) new int[600]);
    learns("storesInHandlers", (Object) new int[600]);
    learns("cleansUp", (Object) new int[600]);
  }

  /** It has no stack trace to lose, so an item may leave while it holds one. */
  static final class Found extends Exception {
    private static final long serialVersionUID = 1;
    final int value;

    Found(int value) {
      super(null, null, false, false);
      this.value = value;
    }
  }

  private static void find(int value) throws Found {
    throw new Found(value);
  }

  static void alwaysCatches(int[] out, int i) {
    try {
      find(3 * i);
    } catch (Found e) {
      out[i] = e.value;
    }
  }

  private static void reject(int code) throws Rejected {
    throw new Rejected(code);
  }

  static void alwaysKeeps(Exception[] out, int i) {
    try {
      reject(i);
    } catch (Rejected e) {
      out[i] = e;
    }
  }

  void testThrowThatIsAlwaysCaughtNeedsNoProfile() {
    launch("alwaysCatches", 50).with((Object) new int[50]).compiling(1);
    launch("alwaysKeeps", 50).with((Object) new Exception[50]).refused("throws an exception");
  }

  static void toleratesLengths(int[] out, int i) {
    try {
      out[i] = new int[i % 3 - 1].length + new long[2][1 - i % 5][].length;
    } catch (NegativeArraySizeException e) {
      out[i] = 100;
    }
  }

  void testNegativeLengthThatIsOftenCaught() {
    learns("toleratesLengths", (Object) new int[600]);
  }

  static void saturates(int[] values, int i) {
    try {
      values[i] = Math.multiplyExact(values[i], 10_000_000);
    } catch (ArithmeticException e) {
      values[i] = Integer.MAX_VALUE;
    }
  }

  void testThrowInTheJdkThatIsOftenCaught() {
    learns("saturates", (Object) Data.count(0, 600));
  }

  static void keepsExceptions(Exception[] out, int i) {
    try {
      validate(3 * i);
    } catch (Rejected e) {
      out[i] = e;
    }
  }

  /** An exception that is kept needs its stack trace. */
  void testExceptionThatEscapesIsMadeOnTheHost() {
    launch("keepsExceptions", 50).with((Object) new Exception[50]).leaving(50);
    launch("keepsExceptions", 50).with((Object) new Exception[50]).leaving(50);
  }

  static void hashes(List<Object> keys, int[] out, int i) {
    out[i] = java.util.Objects.hashCode(keys.get(i % keys.size()));
  }

  void testClassesAreLearntInsideTheJdk() {
    launch("hashes", 600).with(Arrays.<Object>asList(1, 2), new int[600]);
    List<Object> mixed = Arrays.<Object>asList(1, 2.5, 3L);
    launch("hashes", 600).with(mixed, new int[600]).leaving(1, 400).because(Case.Cause.UNPROFILED);
    launch("hashes", 600).with(mixed, new int[600]);
  }
}
