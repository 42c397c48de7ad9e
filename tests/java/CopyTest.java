import java.lang.reflect.Array;
import java.util.Arrays;

/** System.arraycopy, clone, and the methods of Arrays. */
final class CopyTest extends Suite {
  static void copies(Object from, int start, Object to, int at, int count) {
    System.arraycopy(from, start, to, at, count);
  }

  private static Object[] oneOfEachKind() {
    return new Object[] {
      new boolean[] {true, false, true, true}, new byte[] {1, -2, 3, 4}, "wxyz".toCharArray(),
      new short[] {1, -2, 3, 4}, Data.count(1, 4), new long[] {1, -1L << 40, 3, 4},
      new float[] {1, -0f, Float.NaN, 4}, new double[] {1, -0d, Double.NaN, 4},
      new String[] {"a", null, "c", "d"}, new int[][] {{1}, {2}, null, {4}}
    };
  }

  static void copiesEach(Object[] from, Object[] to, int i) {
    System.arraycopy(from[i], 1, to[i], 2, 3);
    System.arraycopy(from[i], 0, from[i], 1, 3);
    System.arraycopy(to[i], 2, to[i], 0, 3);
  }

  void testEveryKindAndBothOverlaps() {
    Object[] from = oneOfEachKind(), to = new Object[from.length];
    Arrays.setAll(to, i -> Array.newInstance(from[i].getClass().getComponentType(), 5));
    launch("copiesEach", from.length).with(from, to);
  }

  void testFailedChecksChangeNothing() {
    int[] a = Data.count(1, 5), b = new int[4];
    call("copies", a, 5, b, 4, 0);
    int max = Integer.MAX_VALUE;
    int[][] bad = {
      {-1, 0, 1}, {0, -1, 1}, {0, 0, -1}, {2, 0, 4}, {0, 1, 4}, {6, 0, 0}, {max, 0, 2}
    };
    for (int[] range : bad) call("copies", a, range[0], b, range[1], range[2]).throwing();
    call("copies", a, 0, null, 0, 0).throwing();
    call("copies", a, 0, new float[4], 0, 0).throwing();
    call("copies", a, 0, new Object[4], 0, 1).throwing();
  }

  static void copiesIf(boolean should, Object from, Object to) {
    if (should) System.arraycopy(from, 0, to, 0, 1);
  }

  void testSourceThatIsNoArray() {
    call("copiesIf", true, null, new int[1]).throwing();
    call("copiesIf", true, "text", new char[4]).throwing();
  }

  void testElementsThatDoNotFit() {
    Object[] mixed = {"a", null, "c", 4, "e"};
    call("copies", mixed, 0, new String[6], 1, 3);
    call("copies", mixed, 0, new String[6], 1, 5).throwing();
  }

  static void shifts(int[] all, int i) {
    System.arraycopy(all, 10 * i, all, 10 * i + i % 3, 7);
  }

  void testItemsCopyWithinOneArray() {
    launch("shifts", 35).with(Data.count(0, 350)).needing();
  }

  static Object[] duplicates(int[] ints, double[] doubles, byte[] bytes, Object[] texts, int n) {
    return new Object[] {
      ints.clone(), Arrays.copyOf(ints, n), Arrays.copyOfRange(doubles, 1, n), texts.clone(),
      Arrays.copyOf(bytes, n), Arrays.copyOf(texts, n), Arrays.copyOfRange(texts, 2, n),
      Arrays.copyOf(texts, n, Object[].class)
    };
  }

  void testCloneAndCopyOf() {
    Object[] all = oneOfEachKind();
    for (int n : new int[] {2, 4, 7}) call("duplicates", all[4], all[7], all[1], all[8], n);
    call("duplicates", all[4], all[7], all[1], all[8], 1).throwing();
    call("duplicates", all[4], all[7], all[1], all[8], -1).throwing();
    call("duplicates", all[4], all[7], all[1], new String[1], 3).throwing();
  }

  static class Sheep implements Cloneable {
    final long born = 1996;
    int[] wool = {1};

    Sheep twin() {
      try {
        return (Sheep) super.clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }

  static final class Lamb extends Sheep {
    float weight = 3;
  }

  static final class Goat {
    Object twin(boolean tries) throws CloneNotSupportedException {
      return tries ? super.clone() : this;
    }
  }

  static void clones(Sheep[] flock, int i) {
    flock[i] = flock[i].twin();
  }

  void testObjectClone() {
    launch("clones", 2).with((Object) new Sheep[] {new Sheep(), new Lamb()});
    call("CopyTest.Goat.twin", new Goat(), true).throwing();
  }

  static void compares(long[][] longs, float[][] floats, byte[][] bytes, int[] out, int i) {
    out[4 * i] = Arrays.equals(longs[i], longs[0]) ? 1 : 0;
    out[4 * i + 1] = Arrays.equals(floats[i], floats[0]) ? 1 : 0;
    out[4 * i + 2] = Arrays.equals(bytes[i], bytes[0]) ? 1 : 0;
    out[4 * i + 3] = Arrays.hashCode(longs[i]) + Arrays.hashCode(floats[i])
        + Arrays.hashCode(bytes[i]);
  }

  void testEqualsAndHashCode() {
    float otherNan = Float.intBitsToFloat(0xFFC00001);
    long[][] longs = {{1, 2}, {1, 2}, {1, 3}, null};
    float[][] floats = {{0, Float.NaN}, {0, otherNan}, {-0f, Float.NaN}, {0}};
    byte[][] bytes = {new byte[20], new byte[20], new byte[20], {}};
    bytes[2][19] = 1;
    launch("compares", 4).with(longs, floats, bytes, new int[16]);
  }

  static void fills(short[][] rows, String[][] texts, int i) {
    Arrays.fill(rows[i], (short) -i);
    Arrays.fill(rows[i], 1, i + 1, (short) 9);
    Arrays.fill(texts[i], "full");
    rows[i][0] += (short) Arrays.binarySearch(rows[i], 1, 3, (short) 9);
  }

  void testFill() {
    launch("fills", 4).with(new short[5][4], new String[5][2]);
    launch("fills", 5).with(new short[5][4], new String[5][2]).throwing();
  }
}
