import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** The threads from which a program calls its streams. None keeps the JVM alive. */
final class Threads {
  interface Action {
    void run() throws Exception;
  }

  private Threads() {}

  static Executor platform() {
    return action -> {
      Thread thread = new Thread(action);
      thread.setDaemon(true);
      thread.start();
    };
  }

  /** Platform threads, on a JDK that has no others. */
  static Executor virtual() {
    if (Runtime.version().feature() < 21) return platform();
    try {
      return (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  /** A worker of a new pool, which then runs the action's streams. */
  static Executor pool(int parallelism) {
    return action -> {
      ForkJoinPool pool = new ForkJoinPool(parallelism);
      pool.execute(
          () -> {
            action.run();
            pool.shutdown();
          });
    };
  }

  /** Unlike a pool's own task, this one is never run by the thread that waits for it. */
  static Future<?> start(Executor executor, Action action) {
    FutureTask<?> task =
        new FutureTask<>(
            () -> {
              action.run();
              return null;
            });
    executor.execute(task);
    return task;
  }
}
