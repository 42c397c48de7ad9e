import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;

/** The threads of a generated program. They run at once, and their output is printed in turn. */
final class Jobs {
  interface Body {
    void run(Job job, int call) throws Exception;
  }

  private record Started(String name, Job job, Future<?> task) {}

  private final List<Started> started = new ArrayList<>();
  private final List<Companion> allocators = new ArrayList<>();

  /** Runs the programs that it is given, each after a line with its name. */
  public static void main(String[] programs) throws ReflectiveOperationException {
    for (String program : programs) {
      System.out.println("== " + program);
      Class.forName(program).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
    }
  }

  void start(String name, Executor executor, int calls, Body body) {
    Job job = new Job();
    Threads.Action action =
        () -> {
          for (int call = 0; call < calls; call++) body.run(job, call);
        };
    started.add(new Started(name, job, Threads.start(executor, action)));
  }

  /** Keeps the collector busy, so that it moves what the streams work on. */
  void startAllocating(int arrayBytes) {
    allocators.add(
        new Companion(
            Threads.platform(),
            () -> {
              Companion.allocate(arrayBytes);
              Thread.sleep(1);
            }));
  }

  void finish() throws InterruptedException, ExecutionException {
    for (Started each : started) {
      each.task().get();
      System.out.print(each.name() + "\n" + each.job());
    }
    for (Companion allocator : allocators) allocator.stop();
  }
}
