import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/**
 * Measures waits that are this process's own doing. A lap is the lesser of the time that passed
 * and the processor time that the process got, so a busy machine does not lengthen it.
 */
final class Stopwatch {
  private static final OperatingSystemMXBean SYSTEM =
      (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();

  private long wallNanos = System.nanoTime();
  private long processorNanos = SYSTEM.getProcessCpuTime();

  /** The milliseconds since the last lap. */
  double lap() {
    long wall = System.nanoTime() - wallNanos;
    long processor = SYSTEM.getProcessCpuTime() - processorNanos;
    wallNanos += wall;
    processorNanos += processor;
    return Math.min(wall, processor) / 1e6;
  }
}
