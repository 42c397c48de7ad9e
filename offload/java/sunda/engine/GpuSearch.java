package sunda.engine;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Opens the best GPU in the background, since a driver can take seconds to start. */
final class GpuSearch {
  private final Engine engine;
  private final AtomicBoolean isStarted = new AtomicBoolean();
  private final CompletableFuture<Device> found = new CompletableFuture<>();

  GpuSearch(Engine engine) {
    this.engine = engine;
  }

  /** Null if there is none, or none yet. */
  Device poll() {
    if (isStarted.compareAndSet(false, true)) {
      Thread thread = new Thread(null, this::search, "Sunda GPU start-up", 0, false);
      thread.setContextClassLoader(null);
      // No daemon: a process that exits while its driver starts may crash.
      thread.setDaemon(false);
      thread.start();
    }
    return found.getNow(null);
  }

  /** Null if there is none. */
  Device await() {
    poll();
    return found.join();
  }

  private void search() {
    try {
      for (String name : new String[] {"cuda", "hsa"}) {
        try {
          engine.device(name).open();
          found.complete(engine.device(name));
          return;
        } catch (Refusal e) {
          engine.explain(e.getMessage());
        }
      }
    } finally {
      found.complete(null);
    }
  }
}
