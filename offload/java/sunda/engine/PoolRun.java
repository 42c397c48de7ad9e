package sunda.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Runs items in the caller's fork-join pool, with the guarantees of a launch: the caller gets the
 * exception of the lowest item that throws, all lower ones have completed, and none still runs.
 */
final class PoolRun<R> {
  @FunctionalInterface
  interface Chunk<R> {
    /** Runs the items from {@code begin} up to {@code end}, of which there is at least one. */
    R run(long begin, long end);
  }

  private static final class CommonPool {
    // It claims a thread even when it was told to have none.
    static final int THREADS =
        "0".equals(System.getProperty("java.util.concurrent.ForkJoinPool.common.parallelism"))
            ? 1
            : ForkJoinPool.getCommonPoolParallelism() + 1;
  }

  private static final int CHUNKS_PER_THREAD = 8;

  private final Chunk<R> body;
  private final long begin;
  private final long end;
  private final long chunkSize;
  private final List<R> results = new ArrayList<>();
  private final Throwable[] thrown;
  private final AtomicInteger next = new AtomicInteger();

  private PoolRun(long begin, long end, int threads, Chunk<R> body) {
    this.body = body;
    this.begin = begin;
    this.end = end;
    chunkSize = (end - begin - 1) / (threads * CHUNKS_PER_THREAD) + 1;
    thrown = new Throwable[(int) ((end - begin - 1) / chunkSize + 1)];
    while (results.size() < thrown.length) results.add(null);
  }

  /** The results of the chunks, in order. There is at least one item. */
  static <R> List<R> inChunks(long begin, long end, Chunk<R> body) {
    int threads = parallelism();
    PoolRun<R> run = new PoolRun<>(begin, end, threads, body);
    List<ForkJoinTask<?>> tasks = new ArrayList<>();
    while (tasks.size() < Math.min(threads, run.thrown.length)) {
      tasks.add(ForkJoinTask.adapt(run::takeChunks));
    }
    ForkJoinTask.invokeAll(tasks);
    for (Throwable each : run.thrown) {
      if (each != null) throw rethrow(each);
    }
    return run.results;
  }

  /** How many threads a parallel stream would have here. */
  static int parallelism() {
    ForkJoinPool pool = ForkJoinTask.getPool();
    return pool != null ? pool.getParallelism() : CommonPool.THREADS;
  }

  /** Throws even a checked exception, as a lambda can. */
  @SuppressWarnings("unchecked")
  static <T extends Throwable> RuntimeException rethrow(Throwable exception) throws T {
    throw (T) exception;
  }

  private void takeChunks() {
    for (int chunk; (chunk = next.getAndIncrement()) < thrown.length; ) {
      long first = begin + chunk * chunkSize;
      try {
        results.set(chunk, body.run(first, first + Math.min(chunkSize, end - first)));
      } catch (Throwable e) {
        thrown[chunk] = e;
        next.set(thrown.length);
      }
    }
  }
}
