package sunda.engine;

import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Runs tasks one after another, on a daemon thread that lives only while there are some. An
 * executor of the JDK's would take milliseconds to load, on the thread of a call.
 */
final class Background implements Runnable {
  private static final long STACK_BYTES = 4 << 20;

  private final String name;
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private volatile boolean isRunning;

  Background(String name) {
    this.name = name;
  }

  boolean isBusy() {
    return isRunning;
  }

  synchronized void execute(Runnable task) {
    tasks.add(task);
    if (isRunning)
      return;
    // The program may count or interrupt the threads of its own groups.
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null) group = group.getParent();
    Thread thread = new Thread(group, this, name, STACK_BYTES, /* inheritThreadLocals= */ false);
    thread.setContextClassLoader(null);
    thread.setDaemon(true);
    try {
      thread.start();
      isRunning = true;
    } catch (OutOfMemoryError e) {
      // The system has no thread to spare. The JVM goes on with the work meanwhile.
    }
  }

  @Override
  public void run() {
    for (Runnable task; (task = nextTask()) != null;) {
      try {
        task.run();
      } catch (Throwable e) {
        // The program's own handler must not hear of it, and loses only time.
        Engine.instance().explain(name + " failed: " + e);
      }
    }
  }

  private synchronized Runnable nextTask() {
    isRunning = !tasks.isEmpty();
    return tasks.poll();
  }
}
