package sunda.engine;

import java.util.concurrent.atomic.AtomicBoolean;

/** Opens the best GPU in the background, since a driver can take seconds to start. */
final class GpuSearch {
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
      Thread thread = new Thread(null, this::await, "Sunda GPU start-up", 0, false);
      thread.setContextClassLoader(null);
      // A process that exits while its driver starts may crash.
      thread.setDaemon(false);
      thread.start();
    }
    return found;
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
