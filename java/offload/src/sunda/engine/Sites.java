package sunda.engine;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A cache from a list of classes to their {@link Site}.
 *
 * <p>A program that composes functions has no end of such lists, so a new site takes the place of
 * one that is seldom used. Classes are known by number, so that none is kept alive.
 */
final class Sites {
  private static final int SETS = 256;
  private static final int WAYS = 8;
  /** A site that has earned a kernel outlasts this many new ones in its set without being used. */
  private static final int CREDIT_WITH_KERNEL = 1024;

  private static final class Numbers extends ClassValue<Long> {
    private final AtomicLong count = new AtomicLong();

    @Override
    protected Long computeValue(Class<?> type) {
      return count.incrementAndGet();
    }
  }

  private static final class Entry {
    final long[] key;
    final Site site;
    /** How many sites have come to its set since it was last used. */
    int age;

    Entry(long[] key, Site site) {
      this.key = key;
      this.site = site;
    }

    int staleness() {
      return site.hasKernels() ? age - CREDIT_WITH_KERNEL : age;
    }
  }

  private static final Numbers NUMBERS = new Numbers();

  private final Target target;
  private final Entry[] entries = new Entry[SETS * WAYS];

  Sites(Target target) {
    this.target = target;
  }

  Site siteOf(List<Class<?>> classes) {
    long[] key = new long[classes.size()];
    long hash = 0;
    for (int i = 0; i < key.length; i++) {
      key[i] = NUMBERS.get(classes.get(i));
      hash = (Long.rotateLeft(hash, 5) + key[i]) * 0x9E3779B97F4A7C15L;
    }
    int set = ((int) (hash >>> Integer.SIZE) & SETS - 1) * WAYS;
    Site known = find(set, key);
    return known != null ? known : add(set, key);
  }

  private Site find(int set, long[] key) {
    for (int way = set; way < set + WAYS; way++) {
      Entry entry = entries[way];
      if (entry == null || !Arrays.equals(entry.key, key))
        continue;
      if (entry.age != 0)
        entry.age = 0;
      return entry.site;
    }
    return null;
  }

  private synchronized Site add(int set, long[] key) {
    Site known = find(set, key);
    if (known != null)
      return known;
    int victim = set;
    for (int way = set; way < set + WAYS; way++) {
      if (entries[way] == null) {
        victim = way;
        break;
      }
      entries[way].age++;
      if (entries[way].staleness() > entries[victim].staleness())
        victim = way;
    }
    entries[victim] = new Entry(key, new Site(target));
    return entries[victim].site;
  }
}
