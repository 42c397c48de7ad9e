import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Counts the methods by fate and by cause. */
final class Report {
  /** The names of the methods, by fate and then by cause. */
  private final Map<Finding.Fate, Map<String, List<String>>> methods =
      new EnumMap<>(Finding.Fate.class);

  private long calls;

  void add(String method, Finding finding) {
    methods
        .computeIfAbsent(finding.fate(), fate -> new TreeMap<>())
        .computeIfAbsent(finding.cause(), cause -> new ArrayList<>())
        .add(method);
    calls += finding.calls();
  }

  int count(Finding.Fate... fates) {
    int count = 0;
    for (Finding.Fate fate : fates) {
      count += methods.getOrDefault(fate, Map.of()).values().stream().mapToInt(List::size).sum();
    }
    return count;
  }

  private int onDevice() {
    return count(Finding.Fate.ON_DEVICE, Finding.Fate.LAST_BITS);
  }

  private int judged() {
    return onDevice() + count(Finding.Fate.ON_HOST, Finding.Fate.WRONG);
  }

  /** In percent, of the methods that are safe to call and returned. NaN if there are none. */
  double share() {
    return 100.0 * onDevice() / judged();
  }

  void print() {
    methods.forEach(
        (fate, causes) -> {
          System.out.printf("%6d %s%n", count(fate), fate.meaning);
          causes.entrySet().stream()
              .filter(cause -> !cause.getKey().isEmpty() && fate != Finding.Fate.WRONG)
              .sorted(Comparator.comparing(cause -> -cause.getValue().size()))
              .forEach(
                  cause ->
                      System.out.printf(
                          "%12d %s, as %s%n",
                          cause.getValue().size(), cause.getKey(), cause.getValue().get(0)));
        });
    System.out.printf(
        Locale.ROOT,
        "%d of %d methods (%.1f%%) run on the device; %d wrong answers in %d calls%n",
        onDevice(),
        judged(),
        share(),
        count(Finding.Fate.WRONG),
        calls);
  }
}
