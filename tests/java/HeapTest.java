import java.util.Arrays;

/** Fields, arrays of references, identity and type tests. */
final class HeapTest extends Suite {
  static class Particle {
    boolean alive;
    byte kind;
    char tag;
    short charge;
    int id;
    long age;
    float mass;
    double x;
    Particle next;
    int[] trail;

    Particle(int id) {
      this.id = id;
      mass = id / 3f;
      trail = Data.count(id, id % 4);
    }

    void drift(double[] steps, int i) {
      steps[i] = x + mass * i;
    }
  }

  static final class Ion extends Particle {
    int id = -1; // Hides the other.

    Ion(int id) {
      super(id);
    }
  }

  private static Particle[] particles(int n) {
    Particle[] all = new Particle[n];
    Arrays.setAll(all, i -> i % 3 == 2 ? new Ion(i) : new Particle(i));
    return all;
  }

  static void step(Particle[] all, int i) {
    Particle p = all[i];
    p.alive = !p.alive && p.id % 2 == 0;
    p.kind += 200;
    p.tag -= p.id;
    p.charge -= 20000 * p.id;
    p.age += (long) p.id << 40;
    p.x += p.mass * p.kind + p.tag + p.charge;
    p.mass /= 7;
    if (p instanceof Ion) ((Ion) p).id *= p.id;
  }

  void testFieldsOfEveryKind() {
    launch("step", 77).with((Object) particles(80)).needing();
  }

  void testNullElement() {
    Particle[] all = particles(50);
    all[31] = null;
    launch("step", 50).with((Object) all).throwing().because(Case.Cause.CHECK);
  }

  void testInstanceMethodAsTheKernel() {
    launch("HeapTest.Particle.drift", 20).with(new Particle(7), new double[20]);
    launch("HeapTest.Particle.drift", 20).with(new Ion(8), new double[20]);
  }

  static int calls;
  static long total = 5;
  static Particle latest;
  static final Particle[] POOL = particles(9);

  static long remembers(int which) {
    calls++;
    latest = POOL[which];
    latest.age = total += latest.id;
    return total;
  }

  static void readsPool(float[] out, int i) {
    out[i] = POOL[i % POOL.length].mass + total + (latest == null ? 0 : latest.id);
  }

  void testStaticFields() {
    call("remembers", 4);
    call("remembers", 9).throwing();
    launch("readsPool", 30).with(new float[30]);
  }

  static void rows(long[][] triangle, byte[][][] cube, int i) {
    long[] row = triangle[i];
    for (int k = 1; k < row.length; k++) row[k] += row[k - 1] + i;
    if (cube[i] != null) cube[i][i % 2][1] += (byte) row.length;
  }

  /** Long rows are pinned and short ones are copied. */
  void testJaggedArrays() {
    long[][] triangle = new long[24][];
    Arrays.setAll(triangle, i -> new long[i * i]);
    byte[][][] cube = new byte[24][2][3];
    cube[5] = null;
    launch("rows", 24).with(triangle, cube).needing();
  }

  static void walks(Particle[] all, int[] out, int i) {
    int length = 1;
    for (Particle p = all[i].next; p != null && p != all[i]; p = p.next) length += p.id + 1;
    out[i] = all[i] == all[all.length - 1 - i] ? -length : length;
  }

  void testIdentityAndCycles() {
    Particle[] all = particles(21);
    for (int i = 0; i < 15; i++) all[i].next = all[i / 5 * 5 + (i + 1) % 5];
    for (int i = 15; i < 20; i++) all[i].next = all[i + 1];
    all[3] = all[17];
    launch("walks", 21).with(all, new int[21]);
  }

  static Particle reverses(Particle list) {
    Particle reversed = null;
    while (list != null) {
      Particle rest = list.next;
      list.next = reversed;
      reversed = list;
      list = rest;
    }
    return reversed;
  }

  void testRelinking() {
    Particle[] all = particles(300);
    for (int i = 1; i < 300; i++) all[i - 1].next = all[i];
    call("reverses", all[0]);
    call("reverses", (Object) null);
  }

  static void twoPaths(Particle holder, int[][] rows, int[] direct, int[] out, int i) {
    holder.trail[i] += 1;
    rows[i % rows.length][i] *= 3;
    direct[i] -= 100;
    out[i] = holder.trail[i] + rows[0][i];
  }

  void testTwoPathsToOneArray() {
    for (int n : new int[] {10, 700}) {
      Particle holder = new Particle(0);
      int[] shared = holder.trail = Data.count(1, n), other = Data.count(5, n);
      launch("twoPaths", n).with(holder, new int[][] {other}, new int[n], new int[n]);
      launch("twoPaths", n).with(holder, new int[][] {shared, other}, shared, new int[n]);
      launch("twoPaths", n).with(holder, new int[][] {shared}, other, shared);
    }
  }

  private static Object[] assorted() {
    return new Object[] {
      null, "text", 5, 2.5, new Particle(1), new Ion(2), new int[3], new float[2], new Ion[4],
      new String[1][], new Object(), Case.Cause.CHECK
    };
  }

  static void classifies(Object[] things, int[] out, int i) {
    Object thing = things[i];
    int bits = thing instanceof Particle ? 1 : 0;
    if (thing instanceof Comparable) bits |= 2;
    if (thing instanceof Number) bits |= 4;
    if (thing instanceof Particle[]) bits |= 8;
    if (thing instanceof Cloneable) bits |= 16;
    if (thing instanceof Object[]) bits |= ((Object[]) thing).length << 8;
    if (thing instanceof int[]) ((int[]) thing)[1] = 7;
    if (thing instanceof float[]) ((float[]) thing)[1] = 7;
    out[i] = bits;
  }

  static void casts(Object[] things, int[] out, int i) {
    Particle p = (Particle) things[i];
    out[i] = p == null ? -1 : p.id;
  }

  void testTypeTestsAndCasts() {
    launch("classifies", 12).with(assorted(), new int[12]);
    launch("casts", 3).with(new Object[] {new Ion(4), null, new Particle(5)}, new int[3]);
    launch("casts", 12).with(assorted(), new int[12]).throwing().because(Case.Cause.CHECK);
  }

  private static void bump(Object array, int i) {
    if (array instanceof byte[]) {
      ((byte[]) array)[i]++;
    } else if (array instanceof Object[]) {
      ((Object[]) array)[i] = null;
    } else {
      ((double[]) array)[i] += 0.5;
    }
  }

  static void bumps(Object any, byte[] bytes, double[] doubles, int i) {
    bump(any, i);
    bump(bytes, i);
    bump(new Object[] {doubles}[0], i);
  }

  void testOneReferenceCastToSeveralArrays() {
    for (Object any : new Object[] {new byte[40], new double[40], particles(40), new byte[2000]}) {
      launch("bumps", 40).with(any, new byte[40], new double[40]);
    }
    launch("bumps", 40).with(new int[40], new byte[40], new double[40]).throwing();
  }

  static void stores(Object[] from, Object[] to, int i) {
    to[i] = from[from.length - 1 - i];
  }

  void testArrayStoreChecks() {
    launch("stores", 12).with(assorted(), new Object[12]);
    launch("stores", 12).with(particles(12), new Particle[12]);
    launch("stores", 3).with(new Object[] {1, null, "s"}, new Comparable<?>[3]);
    launch("stores", 12).with(particles(12), new Ion[12]).throwing();
  }

  static final class Flag {
    volatile int seen;
  }

  static void usesVolatile(Flag[] flags, int i) {
    flags[i].seen += i;
  }

  void testVolatileFields() {
    Flag[] flags = {new Flag(), new Flag(), new Flag()};
    launch("usesVolatile", 3).with((Object) flags);
    launch("usesVolatile", 3).with((Object) flags).sharingHeap().refused("volatile field");
  }
}
