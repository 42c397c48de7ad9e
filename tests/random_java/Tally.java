import java.util.EnumMap;
import java.util.Map;

/** What became of the programs on one device, and of their items. */
final class Tally {
  /** A test of the host's interpreter alone would pass with less. */
  private static final double LEAST_SHARE_ON_DEVICE = 0.75;

  /** By chance, every item of a program may throw. */
  private static final int PROGRAMS_PER_REFUSAL = 100;

  private final String device;
  private final Map<Runner.Ending, Long> endings = new EnumMap<>(Runner.Ending.class);
  private final Map<Case.Cause, Long> exits = new EnumMap<>(Case.Cause.class);
  private long programs;
  private long whollyOnDevice;
  private long whollyOnHost;
  private long items;
  private long hostItems;

  Tally(String device) {
    this.device = device;
  }

  void add(Runner.Result result) {
    programs++;
    endings.merge(result.ending(), 1L, Long::sum);
    if (result.ending() != Runner.Ending.AGREES) return;
    Runner.Items counted = result.items();
    items += counted.started();
    hostItems += counted.onHost();
    if (counted.onHost() == 0) whollyOnDevice++;
    if (counted.onHost() == counted.started()) whollyOnHost++;
    counted.exits().forEach((cause, count) -> exits.merge(cause, count, Long::sum));
  }

  boolean passes() {
    long refused = endings.getOrDefault(Runner.Ending.REFUSED, 0L);
    return agreeing() + refused == programs && (refused - 1) * PROGRAMS_PER_REFUSAL < programs
        && (!compiles() || shareOnDevice() >= LEAST_SHARE_ON_DEVICE);
  }

  @Override
  public String toString() {
    String text = String.format("%s: %d programs %s", device, programs, endings);
    if (!compiles()) return text;
    return text + String.format("""

          %d ran wholly on the device, %d had some items finish on the host, and %d had all
          %.1f%% of %d items finished on the device, and %.0f%% must; exits %s\
        """, whollyOnDevice, agreeing() - whollyOnDevice - whollyOnHost, whollyOnHost,
        100 * shareOnDevice(), items, 100 * LEAST_SHARE_ON_DEVICE, exits);
  }

  private long agreeing() {
    return endings.getOrDefault(Runner.Ending.AGREES, 0L);
  }

  private boolean compiles() {
    return !device.equals("interp");
  }

  private double shareOnDevice() {
    return (double) (items - hostItems) / Math.max(items, 1);
  }
}
