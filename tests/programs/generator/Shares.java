import java.util.EnumMap;
import java.util.Map;

/** The share of the items that kernels ran. Outputs that agree show nothing if it is small. */
final class Shares {
  /** Half of the chunks go to the JVM, and so do the streams that a device cannot run exactly. */
  private static final int LEAST_PERCENT = 10;

  private final Map<JobWriter.Kind, Long> items = new EnumMap<>(JobWriter.Kind.class);
  private final Map<JobWriter.Kind, Long> kernelItems = new EnumMap<>(JobWriter.Kind.class);

  void add(Program program, Jvm.Run run) {
    program.items().forEach((kind, count) -> {
      if (kind == JobWriter.Kind.STOP) return;
      String sites = program.name() + ".lambda$" + kind.stem();
      items.merge(kind, count, Long::sum);
      run.kernelItems().forEach((site, finished) -> {
        if (site.startsWith(sites)) kernelItems.merge(kind, finished, Long::sum);
      });
    });
  }

  boolean areFair() {
    return items.keySet().stream().allMatch(kind -> percentOf(kind) >= LEAST_PERCENT);
  }

  private long percentOf(JobWriter.Kind kind) {
    return 100 * kernelItems.getOrDefault(kind, 0L) / Math.max(1, items.get(kind));
  }

  @Override
  public String toString() {
    return String.join(", ",
        items.keySet().stream().map(kind -> kind.stem() + " " + percentOf(kind) + "%").toList());
  }
}
