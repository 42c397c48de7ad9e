import java.lang.reflect.Field;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import sunda.engine.Engine;

/** What an action added to the report, which these tests are always run with. */
record Tally(
    long launches,
    long items,
    long resumedOnHost,
    long bytesToDevice,
    long bytesFromDevice,
    Set<String> sites,
    String refusal) {

  private static final String[] COUNTS = {
    "launches", "items", "resumedOnHost", "bytesToDevice", "bytesFromDevice"
  };

  static Tally of(Runnable action) {
    Map<Object, long[]> before = new HashMap<>();
    for (Object entry : entries()) before.put(entry, countsOf(entry));
    Map<Object, Object> oldRefusals = new HashMap<>();
    for (Object entry : before.keySet()) oldRefusals.put(entry, read(entry, "refusal"));
    action.run();

    long[] sums = new long[COUNTS.length];
    Set<String> sites = new HashSet<>();
    String refusal = null;
    for (Object entry : entries()) {
      long[] old = before.getOrDefault(entry, new long[COUNTS.length]);
      long[] now = countsOf(entry);
      for (int i = 0; i < sums.length; i++) sums[i] += now[i] - old[i];
      boolean hasNewRefusal = read(entry, "refusal") != oldRefusals.get(entry);
      if (now[0] != old[0] || hasNewRefusal || !before.containsKey(entry)) {
        sites.add((String) read(entry, "site"));
        if (read(entry, "refusal") instanceof String reason) refusal = reason;
      }
    }
    return new Tally(sums[0], sums[1], sums[2], sums[3], sums[4], sites, refusal);
  }

  static int kernelCount() {
    return entries().size();
  }

  private static Collection<?> entries() {
    return (Collection<?>) read(read(Engine.instance(), "report"), "entries");
  }

  private static long[] countsOf(Object entry) {
    long[] counts = new long[COUNTS.length];
    for (int i = 0; i < counts.length; i++) counts[i] = (long) read(entry, COUNTS[i]);
    return counts;
  }

  private static Object read(Object object, String name) {
    try {
      Field field = object.getClass().getDeclaredField(name);
      field.setAccessible(true);
      return field.get(object);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }
}
