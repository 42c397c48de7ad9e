/** Conditions, early returns and switches. */
final class BranchTest extends Suite {
  private static boolean note(int[] log, int i, int bit) {
    log[i] = 8 * log[i] + bit + 1;
    return (i >> bit & 1) != 0;
  }

  static void chains(int[] log, int[] out, int i) {
    boolean a = (i & 1) != 0, b = (i & 2) != 0, c = (i & 4) != 0, d = (i & 8) != 0;
    int result = 0;
    if (a && b || c && d) result |= 1;
    if ((a || b) && (c || d)) result |= 2;
    if (!(a && (b || !c)) || d && a) result |= 4;
    else result |= 8;
    if (a ? b || c : c && !d) result |= 16;
    if (a ^ b & c | d) result |= 32;
    if (note(log, i, 0) && note(log, i, 1) || note(log, i, 2) && !note(log, i, 3)) result |= 64;
    out[i] = result;
  }

  void testShortCircuitChains() {
    launch("chains", 37).with(new int[37], new int[37]);
  }

  /** What a condition guards must not run ahead of it. */
  static void guarded(int[] a, int[] absent, int[] out, int i) {
    if (i > 0 && i <= a.length && a[i - 1] != 0 && 100 / a[i - 1] > 10) out[i] = 1;
    if (absent != null && absent[i] > 0) out[i] = 2;
    if (absent == null || absent.length == 0) out[i] += 4;
  }

  void testGuardedAccesses() {
    launch("guarded", 50).with(Data.count(-5, 20), null, new int[50]);
    launch("guarded", 50).with(new int[0], Data.count(-25, 50), new int[50]);
  }

  private static int firstAbove(int[] a, int limit) {
    if (limit < 0) return -2;
    for (int k = 0; k < a.length; k++) {
      if (a[k] > limit) return k;
    }
    return -1;
  }

  private static void mark(int[] out, int i) {
    if (i % 3 == 0) return;
    out[i] += 1000;
    if (i % 3 == 1) return;
    out[i] += 10000;
  }

  static void earlyReturns(int[] a, int[] out, int i) {
    out[i] = 10 * firstAbove(a, i - 3) + firstAbove(a, 40 - i);
    mark(out, i);
    if (i % 7 == 0) return;
    out[i]++;
  }

  void testInlinedEarlyReturns() {
    launch("earlyReturns", 67).with(Data.randomInts(19, 50), new int[67]);
  }

  @SuppressWarnings("fallthrough")
  private static int dense(int key) {
    int result = 0;
    switch (key) {
      case -2:
        result += 1;
      case -1:
        result += 2;
        break;
      case 0:
      case 1:
      case 2:
        return 50;
      default:
        result += 100;
      case 4:
        result += 4;
        break;
      case 5:
      case 7:
        result = key * key;
    }
    return result;
  }

  private static int sparse(int key) {
    switch (key) {
      case Integer.MIN_VALUE: return 1;
      case Integer.MIN_VALUE + 1: return 2;
      case -129: return 3;
      case 31:
      case 32: return 4;
      case 64: return 5;
      case 65536: return 6;
      case Integer.MAX_VALUE: return 7;
      default: return 8;
    }
  }

  private static int degenerate(int key) {
    switch (key) {
      default: key++;
    }
    switch (key) {
      case 4: return -1;
      default: return key;
    }
  }

  static void switches(int[] keys, int[] out, int i) {
    out[3 * i] = dense(i - 5);
    out[3 * i + 1] = sparse(keys[i]);
    out[3 * i + 2] = degenerate(keys[i]);
  }

  void testSwitches() {
    launch("switches", Data.INTS.length).with(Data.INTS, new int[3 * Data.INTS.length]);
    for (int key : Data.INTS) call("sparse", key);
  }

  static void machine(int[] program, int[] out, int i) {
    int value = i;
    run:
    for (int pc = i % 4; pc < program.length; pc++) {
      switch (program[pc]) {
        case 0:
          value += 7;
          break;
        case 1:
          if (value % 2 == 0) continue;
          value *= 3;
          break;
        case 2:
          pc += value & 1;
          continue;
        case 3:
          if (value % 5 == 0) break run;
          break;
        default:
          value ^= pc;
      }
      value++;
    }
    out[i] = value;
  }

  void testSwitchInALoop() {
    launch("machine", 71).with(Data.randomInts(40, 5), new int[71]);
  }

  static void pickArray(int[] even, int[] odd, int i) {
    int[] mine = i % 2 == 0 ? even : odd;
    mine[i] += mine.length + (mine == even ? 100 : 0) + (even != odd ? 1000 : 0);
  }

  void testArrayPickedByABranch() {
    int[] both = Data.count(0, 21);
    launch("pickArray", 21).with(Data.count(0, 21), Data.count(50, 30));
    launch("pickArray", 21).with(both, both);
  }
}
