package sunda.engine;

import java.lang.ref.WeakReference;
import java.util.concurrent.locks.LockSupport;

/**
 * One compilation in the background, for which a call is the sample.
 *
 * <p>The call may end first, and the program may then need the memory of its arrays. So they are
 * held weakly until the compiler starts, and where the heap is filling up, not past the call.
 */
final class Compilation implements Runnable {
  /** The compiler may need a class loader's lock that the caller holds. */
  private static final long MAX_WAIT_NANOS = 25_000_000;
  private static final long POLL_NANOS = 200_000;
  private static final int ROOMY_HEAP_DIVISOR = 4;

  private final Kernel kernel;
  private final Engine engine;
  private final WeakReference<Work> sample;
  private final WeakReference<Recipe> turnedDown;
  private volatile boolean hasEnded;
  private volatile boolean hasFailed;

  Compilation(Kernel kernel, Engine engine, Work sample, Recipe turnedDown) {
    this.kernel = kernel;
    this.engine = engine;
    this.sample = new WeakReference<>(sample);
    this.turnedDown = new WeakReference<>(turnedDown);
  }

  boolean hasEnded() {
    return hasEnded;
  }

  boolean hasFailed() {
    return hasFailed;
  }

  @Override
  public void run() {
    boolean hasSucceeded = false;
    try {
      open();
      Work work = sample.get();
      if (work != null)
        kernel.compile(work, turnedDown.get());
      hasSucceeded = true;
    } catch (Refusal refusal) {
      if (!engine.libraries.hasMetExit())
        kernel.noteRefusal(refusal.getMessage());
    } finally {
      hasFailed = !hasSucceeded;
      hasEnded = true;
    }
  }

  private void open() throws Refusal {
    try {
      kernel.device.open();
    } catch (Refusal refusal) {
      kernel.site.nameOf(sample.get());
      throw refusal;
    }
  }

  /** At the end of a call. */
  void letGoOf(Work work) {
    if (hasEnded || sample.get() != work)
      return;
    Runtime jvm = Runtime.getRuntime();
    if (jvm.totalMemory() - jvm.freeMemory() < jvm.maxMemory() / ROOMY_HEAP_DIVISOR)
      return;
    long start = System.nanoTime();
    while (!hasEnded && kernel.device.isOpen() && System.nanoTime() - start < MAX_WAIT_NANOS) {
      LockSupport.parkNanos(POLL_NANOS);
    }
    sample.clear();
    turnedDown.clear();
  }
}
