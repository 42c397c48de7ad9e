import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;

/** The JDK's atomic classes. No launch here has a result that depends on the order of its items. */
final class AtomicTest extends Suite {
  static final AtomicLong TOTAL = new AtomicLong(1L << 40);

  static void counts(int[] keys, AtomicInteger odd, AtomicIntegerArray bins, AtomicLongArray sums,
      LongAdder adder, int i) {
    if (keys[i] % 2 == 1) odd.incrementAndGet();
    bins.getAndIncrement(keys[i]);
    sums.addAndGet(keys[i] % 3, (long) i << 30);
    TOTAL.getAndAdd(-keys[i]);
    adder.add(i);
    adder.increment();
  }

  private Case counting(int[] keys, int bins) {
    return launch("counts", keys.length)
        .with(keys, new AtomicInteger(5), new AtomicIntegerArray(bins), new AtomicLongArray(3),
            new LongAdder());
  }

  /** An add whose old value is unused is exact towards other threads too. */
  void testAdds() {
    counting(Data.randomInts(20_000, 10), 10).needing();
    counting(Data.randomInts(3000, 999), 999).sharingHeap();
  }

  void testIndexOutOfBounds() {
    counting(new int[] {10}, 10).throwing();
    counting(new int[] {-2}, 10).throwing();
  }

  static void takesTickets(AtomicInteger next, boolean[] taken, int i) {
    taken[next.getAndIncrement()] = true;
  }

  void testOldValues() {
    launch("takesTickets", 5000).with(new AtomicInteger(3), new boolean[5010]);
    launch("takesTickets", 5).with(new AtomicInteger(), new boolean[5]).sharingHeap()
        .refused("atomic");
  }

  static void contends(int[] values, AtomicInteger largest, AtomicLongArray products,
      AtomicIntegerArray claimed, AtomicLong winners, int i) {
    largest.accumulateAndGet(values[i], Math::max);
    long seen;
    do {
      seen = products.get(i % 2);
    } while (!products.compareAndSet(i % 2, seen, seen * (values[i] | 1)));
    if (claimed.getAndSet(values[i] % 50, 1) == 0) winners.incrementAndGet();
  }

  void testCompareAndSetLoops() {
    launch("contends", 2000)
        .with(Data.randomInts(2000, 1 << 20), new AtomicInteger(),
            new AtomicLongArray(new long[] {1, 3}), new AtomicIntegerArray(50), new AtomicLong());
  }

  static void announces(long[][] rows, AtomicIntegerArray ready, AtomicLongArray tickets,
      AtomicReferenceArray<Object> owners, AtomicLong finished, int i) {
    rows[i][0] = tickets.getAndAdd(7 * i, i) + i;
    owners.compareAndSet(i, null, rows[i]);
    ready.set(3 * i, i % 3);
    finished.incrementAndGet();
  }

  static void reports(AtomicLong started, long[][] rows, AtomicIntegerArray results,
      AtomicIntegerArray bins, AtomicInteger latest, int i) {
    started.incrementAndGet();
    rows[i][0] = i;
    results.set(i, i * i % 3);
    bins.incrementAndGet(i * i % bins.length());
    latest.getAndSet(0);
  }

  /** Beside other writes, even a large array is copied, so that its updates can come last. */
  void testUpdatesBesidePlainWrites() {
    int n = 6000;
    launch("announces", n)
        .with(new long[n][1], new AtomicIntegerArray(Data.randomInts(3 * n, 3)),
            new AtomicLongArray(7 * n), new AtomicReferenceArray<>(n), new AtomicLong());
    launch("reports", n)
        .with(new AtomicLong(), new long[n][1], new AtomicIntegerArray(Data.randomInts(n + 9, 3)),
            new AtomicIntegerArray(Data.randomInts(50_000, 9)), new AtomicInteger(4))
        .sharingHeap();
  }

  static long[] everyOperation(AtomicInteger a, AtomicLong b, AtomicIntegerArray c,
      AtomicLongArray d) {
    a.set(Integer.MAX_VALUE);
    b.lazySet(-1);
    c.set(1, 4);
    d.lazySet(0, 1L << 50);
    return new long[] {
      a.incrementAndGet(), a.getAndDecrement(), a.getAndSet(3), a.compareAndSet(2, 9) ? 1 : 0,
      a.compareAndSet(3, 8) ? 1 : 0, a.updateAndGet(x -> x * x), a.addAndGet(-70), a.get(),
      b.getAndAdd(1L << 35), b.decrementAndGet(), b.getAndSet(7), b.compareAndSet(7, 6) ? 1 : 0,
      c.decrementAndGet(1), c.getAndAdd(0, 5), c.compareAndSet(0, 5, 6) ? 1 : 0, c.get(0),
      d.getAndSet(0, 2), d.incrementAndGet(1), d.compareAndSet(1, 5, 6) ? 1 : 0, d.length()
    };
  }

  void testEveryOperation() {
    call("everyOperation", new AtomicInteger(), new AtomicLong(), new AtomicIntegerArray(2),
        new AtomicLongArray(2));
  }

  static Object swaps(AtomicReference<Object> one, AtomicReferenceArray<Object> many,
      Object known) {
    int[] fresh = {1};
    Object old = one.getAndSet(fresh);
    many.set(0, old);
    many.compareAndSet(1, null, known);
    many.compareAndSet(1, fresh, "never");
    one.compareAndSet(fresh, many.getAndSet(2, fresh));
    return many.get(1);
  }

  void testReferences() {
    call("swaps", new AtomicReference<>("first"), new AtomicReferenceArray<>(3), new long[2]);
  }

  static void countsAlone(int[] out, int i) {
    AtomicInteger own = new AtomicInteger(i);
    for (int k = 0; k < i; k++) own.addAndGet(k);
    out[i] = own.get();
  }

  void testAtomicThatOnlyItsItemSees() {
    launch("countsAlone", 20).with(new int[20]).sharingHeap();
  }

  static void waitsForHost(AtomicInteger go, AtomicInteger done, int i) {
    while (go.get() == 0) {}
    done.incrementAndGet();
  }

  static void waitsForElement(AtomicIntegerArray go, AtomicIntegerArray done, int i) {
    while (go.get(0) == 0) {}
    done.incrementAndGet(0);
  }

  /** A copy would never change, whatever the kernel does to other objects of the class. */
  void testLoopThatMayWaitForTheHostRunsThere() {
    launch("waitsForHost", 4).with(new AtomicInteger(1), new AtomicInteger()).refused("volatile");
    launch("waitsForElement", 4)
        .with(new AtomicIntegerArray(new int[] {1}), new AtomicIntegerArray(1))
        .refused("AtomicIntegerArray.get");
  }
}
