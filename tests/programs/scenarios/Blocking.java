import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** An item that blocks holds up no more than it would under {@code java}. */
final class Blocking {
  private static final int PATIENCE_SECONDS = 10;

  private Blocking() {}

  /** Four items wait for each other, which they can do only on four of the pool's workers. */
  @Scenario
  static void inAWidePool() throws Exception {
    for (Position position : Position.values()) {
      for (int call = 0; call < 4 * Stage.scale(); call++) {
        CountDownLatch missing = new CountDownLatch(4);
        Threads.start(Threads.pool(32), () -> position.run(4, i -> meet(missing, position))).get();
      }
    }
  }

  private static void meet(CountDownLatch missing, Position position) {
    missing.countDown();
    try {
      if (missing.await(PATIENCE_SECONDS, TimeUnit.SECONDS)) return;
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
    throw new AssertionError(position + ": an item waited alone");
  }

  /** The receiver needs a carrier, and gets one only if a caller whose item blocks gives its up. */
  @Scenario(firstJdk = 21, options = "-Djdk.virtualThreadScheduler.parallelism=2")
  static void onVirtualThreads() throws Exception {
    Executor virtual = Threads.virtual();
    int callers = 8 * Stage.scale();
    int reportsEach = 16;
    for (Position position : Position.values()) {
      BlockingQueue<Integer> reports = new ArrayBlockingQueue<>(1);
      List<Future<?>> tasks = new ArrayList<>();
      for (int k = 0; k < callers; k++) {
        tasks.add(Threads.start(virtual, () -> position.run(reportsEach, i -> send(reports, i))));
      }
      tasks.add(Threads.start(virtual, () -> {
        for (int k = 0; k < callers * reportsEach; k++) reports.take();
      }));
      for (Future<?> task : tasks) task.get();
      Stage.check(reports.isEmpty(), position + ": an item reported twice");
    }
  }

  private static void send(BlockingQueue<Integer> reports, int item) {
    try {
      if (reports.offer(item, PATIENCE_SECONDS, TimeUnit.SECONDS)) return;
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
    throw new AssertionError("the receiver does not run");
  }
}
