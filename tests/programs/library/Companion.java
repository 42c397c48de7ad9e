import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;

/** A thread that repeats a step while others work, and takes it once more when they are done. */
final class Companion {
  static volatile Object garbage;

  private final Future<?> task;
  private volatile boolean isStopped;

  Companion(Executor executor, Threads.Action step) {
    task =
        Threads.start(
            executor,
            () -> {
              for (; !isStopped; Thread.yield()) step.run();
              step.run();
            });
  }

  /** Makes a megabyte of garbage, in arrays of this size. */
  static void allocate(int arrayBytes) {
    for (int bytes = 0; bytes < 1 << 20; bytes += arrayBytes) garbage = new byte[arrayBytes];
  }

  /** Passes on what a step threw. */
  void stop() throws InterruptedException, ExecutionException {
    isStopped = true;
    task.get();
  }
}
