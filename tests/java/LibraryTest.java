import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The JDK's own classes, compiled from their bytecode. */
final class LibraryTest extends Suite {
  private static final String[] WORDS = {
    "", "add", "Aa", "BB", "multiply", "caf\u00e9", "\u65e5\u672c\u8a9e", "a\uD83D\uDE00",
    "addition"
  };

  /** Copies, whose hash codes are not cached. */
  private static String[] words() {
    return Arrays.stream(WORDS).map(word -> new String(word.toCharArray())).toArray(String[]::new);
  }

  static void reads(String[] words, int[] out, int x, int y) {
    String a = words[x], b = words[y];
    int sum = a.length() + (a.equals(b) ? 100 : 0) + (a.startsWith(b) ? 200 : 0) + a.indexOf('d');
    for (int k = 0; k < b.length(); k++) sum = 3 * sum + b.charAt(k);
    out[2 * (y * words.length + x)] = sum + a.hashCode();
    out[2 * (y * words.length + x) + 1] = a.compareTo(b);
  }

  void testStringReads() {
    launch("reads", 9, 9).with(words(), new int[162]);
  }

  static char charAt(String text, int index) {
    return text.charAt(index);
  }

  void testStringIndexOutOfBounds() {
    call("charAt", "abc", 2);
    call("charAt", "abc", 3).throwing();
    call("charAt", WORDS[6], -1).throwing();
  }

  static void switchesOnText(String[] words, int[] out, int i) {
    switch (words[i]) {
      case "add": out[i] = 1; break;
      case "Aa": out[i] = 2; break;
      case "BB": out[i] = 3; break; // The same hash code.
      case "\u65e5\u672c\u8a9e": out[i] = 4; break;
      default: out[i] = words[i].isEmpty() ? -1 : 0;
    }
  }

  void testSwitchOnStrings() {
    launch("switchesOnText", 9).with(words(), new int[9]);
  }

  static void buildsText(String[] words, String[] out, int i) {
    out[i] = new StringBuilder(words[i]).append(i - 3).append('a').toString().replace('a', 'o');
  }

  void testStringBuilder() {
    launch("buildsText", 9).with(words(), new String[9])
        .leaving(0, 2).because(Case.Cause.UNINITIALIZED).large();
  }

  static void boxes(Number[] numbers, Object[][] out, int i) {
    int n = 50 * i - 150;
    Integer a = n, b = n;
    Long wide = numbers[i].longValue();
    out[i] =
        new Object[] {
          a, a == b, a.equals(b), wide, numbers[i].doubleValue(), (char) (n & 255), (short) n,
          (byte) n, (float) n, wide.hashCode()
        };
  }

  void testBoxes() {
    Number[] numbers = {1, 2L, 3.5, 4.5f, (short) 500, (byte) -6, 1L << 40};
    launch("boxes", 7).with(numbers, new Object[7][]);
  }

  enum Operation {
    ADD(1),
    MULTIPLY(2) {
      @Override
      int apply(int x) {
        return x * weight;
      }
    },
    SKIP(0);

    final int weight;

    Operation(int weight) {
      this.weight = weight;
    }

    int apply(int x) {
      return x + weight;
    }
  }

  static void usesEnums(Operation[] chosen, int[] out, int i) {
    Operation operation = Operation.values()[i % 3];
    switch (operation) {
      case ADD: out[i] = operation.name().length(); break;
      case MULTIPLY: out[i] = operation.compareTo(Operation.SKIP); break;
      default: out[i] = operation.ordinal();
    }
    out[i] += operation.apply(i);
    chosen[i] = operation;
  }

  void testEnums() {
    launch("usesEnums", 10).with(new Operation[10], new int[10]);
  }

  static void switchesOnUnit(java.util.concurrent.TimeUnit unit, int[] out, int i) {
    switch (unit) {
      case SECONDS: out[i] = i; break;
      default: out[i] = -i;
    }
  }

  void testSwitchMapIsInitializedByOneItem() {
    launch("switchesOnUnit", 500).with(java.util.concurrent.TimeUnit.SECONDS, new int[500])
        .reloading().leaving(1).because(Case.Cause.UNINITIALIZED);
  }

  static void readsList(List<Integer> list, int[] out, int i) {
    int sum = list.size();
    for (int value : list) sum += value;
    out[i] = sum * list.get(i);
  }

  void testLists() {
    List<Integer> fixed = Arrays.asList(5, 1000, -3, 8);
    launch("readsList", 4).with(new ArrayList<>(fixed), new int[5]).needing();
    launch("readsList", 5).with(new ArrayList<>(fixed), new int[5]).throwing();
    launch("readsList", 4).with(fixed, new int[4]).needing();
  }

  static void buildsList(Object[] out, int i) {
    List<Integer> divisors = new ArrayList<>();
    for (int k = 1; k <= i; k++) {
      if (i % k == 0) divisors.add(k);
    }
    out[i] = divisors;
  }

  void testListThatGrows() {
    launch("buildsList", 121).with((Object) new Object[121]);
  }

  static void looksUp(Map<String, Integer> map, String[] words, int[] out, int i) {
    out[i] = Optional.ofNullable(map.get(words[i])).map(n -> n + 1).orElse(-1);
  }

  void testHashMap() {
    Map<String, Integer> map = new HashMap<>();
    for (int i = 0; i < 7; i++) map.put(WORDS[i], 100 * i);
    launch("looksUp", 9).with(map, words(), new int[9]).large();
  }

  static void comparesClasses(Object[] things, Object[] out, int i) {
    Class<?> type = things[i].getClass();
    out[i] = type == things[0].getClass() ? "same" : type == int[].class ? null : type;
  }

  void testGetClass() {
    Object[] things = {"a", 1, new int[1], "b", Operation.MULTIPLY, new Object[0][], null};
    launch("comparesClasses", 6).with(things, new Object[7]);
    launch("comparesClasses", 7).with(things, new Object[7]).throwing();
  }

  static void countsBig(BigInteger start, BigInteger[] out, long[] low, int i) {
    BigInteger product = start;
    for (int k = 1; k <= i; k++) product = product.multiply(BigInteger.valueOf(k));
    out[i] = product.add(BigInteger.ONE).subtract(start.shiftLeft(i)).negate();
    low[i] = product.longValue() + out[i].signum() + product.compareTo(out[i]);
  }

  void testBigIntegerArithmetic() {
    launch("countsBig", 25)
        .with(BigInteger.valueOf(-3_000_000_007L), new BigInteger[25], new long[25])
        .leaving(0, 24).because(Case.Cause.OUT_OF_ARENA, Case.Cause.OUT_OF_SCRATCH).large();
  }

  static void dividesBig(BigInteger[] values, BigInteger modulus, int i) {
    values[i] = values[i].multiply(values[i]).mod(modulus).add(values[i].divide(modulus));
  }

  void testBigIntegerDivision() {
    BigInteger[] values = new BigInteger[6];
    Arrays.setAll(values, i -> BigInteger.valueOf(-7).pow(9 * i));
    launch("dividesBig", 6).with(values, BigInteger.TEN.pow(12)).large();
    launch("dividesBig", 6).with(values, BigInteger.ZERO).throwing().large();
  }
}
