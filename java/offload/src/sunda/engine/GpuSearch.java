package sunda.engine;

import java.util.concurrent.atomic.AtomicBoolean;

/** Opens the best GPU in the background, since a driver can take seconds to start. */
final class GpuSearch implements Runnable {
  private final Engine engine;
  private final AtomicBoolean isStarted = new AtomicBoolean();
  // No CompletableFuture: merely loading that class can resize the common pool.
  private volatile Device found;

  GpuSearch(Engine engine) {
    this.engine = engine;
  }

  /** Null if there is none, or none yet. */
  Device poll() {
    if (!isStarted.get() && !isStarted.getAndSet(true)) {
      new Background("Sunda GPU start-up").execute(this);
    }
    return found;
  }

  @Override
  public void run() {
    await();
  }

  /** Null if there is none. */
  Device await() {
    for (String name : new String[] {"cuda", "hsa"}) {
      Device gpu = engine.device(name);
      try {
        gpu.open();
        found = gpu;
        return gpu;
      } catch (Refusal e) {
        engine.explainOnce(e.getMessage());
      }
    }
    return null;
  }
}
