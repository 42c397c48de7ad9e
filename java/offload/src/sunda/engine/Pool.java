package sunda.engine;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;

/** The fork-join pool in which the current thread's parallel streams run. */
final class Pool {
  private static final int LEAVES_PER_WORKER = 4;
  private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();
  private static final int COMMON_WORKERS = ForkJoinPool.getCommonPoolParallelism();
  // The common pool claims a worker even when it was told to have none.
  private static final int COMMON_THREADS =
      "0".equals(System.getProperty("java.util.concurrent.ForkJoinPool.common.parallelism"))
      ? 1
      : COMMON_WORKERS + 1;

  private Pool() {}

  /** How many of a stream's threads can run at once. */
  static int threads() {
    return Math.min(size(), PROCESSORS);
  }

  /** If so, a program may count on its items not to race. */
  static boolean hasOneThread() {
    return size() == 1;
  }

  private static int size() {
    ForkJoinPool pool = ForkJoinTask.getPool();
    return pool != null ? pool.getParallelism() : COMMON_THREADS;
  }

  static int workers() {
    ForkJoinPool pool = ForkJoinTask.getPool();
    return pool != null ? pool.getParallelism() : COMMON_WORKERS;
  }

  static int leafTarget() {
    return LEAVES_PER_WORKER * workers();
  }

  /** One that blocks below a native frame would hold on to its carrier. */
  static boolean isVirtualThread() {
    return Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread");
  }
}
