import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * What one thread of a generated program prints, and the threads that keep its stream company. What
 * is printed does not depend on how the threads interleave.
 */
final class Job {
  private final StringBuilder output = new StringBuilder();
  private final Queue<String> notes = new ConcurrentLinkedQueue<>();
  private final List<Companion> companions = new ArrayList<>();

  /** For any thread. Notes are printed in sorted order. */
  void note(String text) {
    notes.add(text);
  }

  /** It notes each message with the method that it takes to have logged it. */
  Logger logger() {
    Logger logger = Logger.getAnonymousLogger();
    logger.setUseParentHandlers(false);
    logger.addHandler(
        new Handler() {
          @Override
          public void publish(LogRecord entry) {
            note(entry.getMessage() + " in " + entry.getSourceClassName() + "."
                + entry.getSourceMethodName());
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        });
    return logger;
  }

  /** Repeats the step on another thread until {@link #settle}. */
  void beside(Threads.Action step) {
    companions.add(new Companion(Threads.platform(), step));
  }

  /** Sends a number to a thread that notes it, through a queue that is often full. */
  IntConsumer channelTo(Executor receiver) {
    BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(1);
    companions.add(
        new Companion(
            receiver,
            () -> {
              Integer number = queue.poll(1, TimeUnit.MILLISECONDS);
              if (number != null) note("received " + number);
            }));
    return number -> {
      try {
        queue.put(number);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    };
  }

  /** Another thread reads each result as soon as it is announced. Returns what that thread read. */
  long[] consume(int count, IntPredicate isAnnounced, IntToLongFunction result) {
    long[] seen = new long[count];
    int[] awaited = Kit.indices(count);
    int[] left = {count};
    beside(
        () -> {
          // Downwards, since the results that are written last are the likeliest to be late.
          for (int k = left[0] - 1; k >= 0; k--) {
            int i = awaited[k];
            if (!isAnnounced.test(i)) continue;
            seen[i] = result.applyAsLong(i);
            awaited[k] = awaited[--left[0]];
          }
        });
    return seen;
  }

  /** Ends the other threads, and prints the notes. */
  void settle() throws InterruptedException, ExecutionException {
    for (Companion companion : companions) companion.stop();
    companions.clear();
    notes.stream().sorted().forEach(note -> print("note", note));
    notes.clear();
  }

  /** An array is printed as its hash. */
  void print(String label, Object value) {
    boolean isArray = value.getClass().isArray();
    Object text = isArray ? "#" + Arrays.deepHashCode(new Object[] {value}) : value;
    output.append("  ").append(label).append(": ").append(text).append('\n');
  }

  @Override
  public String toString() {
    return output.toString();
  }
}
