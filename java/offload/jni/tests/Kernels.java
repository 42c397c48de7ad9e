import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.logging.Logger;

/** What callers_test.cc searches. A method's name says whether there is something to find. */
final class Kernels {
  static int initializersRun;

  private Kernels() {}

  interface Facade {
    void warn(String text);
  }

  static final class Quiet implements Facade {
    @Override
    public void warn(String text) {}
  }

  static final class Loud implements Facade {
    @Override
    public void warn(String text) {
      Thread.dumpStack();
    }
  }

  static final class Late {
    static final int LIMIT = ++initializersRun;

    static int limit() {
      return LIMIT;
    }
  }

  record Pair(int x, String y) {}

  static int initializersRun() {
    return initializersRun;
  }

  static void finePrinting(int i) {
    System.out.println("item " + i + new Pair(i, "y"));
  }

  static void fineThrowing(Object o) {
    try {
      throw new IllegalStateException(o.getClass().getName());
    } catch (IllegalStateException e) {
      System.err.println(e.getMessage());
    }
  }

  static void fineBlocking(List<Integer> list, BlockingQueue<Integer> queue)
      throws InterruptedException {
    list.add(queue.take());
    list.sort((a, b) -> b - a);
    Thread.sleep(1);
  }

  static int fineRecursion(int i) {
    return i == 0 ? Late.limit() : fineRecursion(i - 1);
  }

  static Object foundReflection(Field field) throws IllegalAccessException {
    return field.get(null);
  }

  static Object foundForName() throws ClassNotFoundException {
    return Class.forName("Kernels");
  }

  static void foundLoggingInHandler(Logger log, int[] a) {
    try {
      a[0]++;
    } catch (RuntimeException e) {
      log.info("failed");
    }
  }

  static void foundSystemLogger(System.Logger log) {
    log.log(System.Logger.Level.INFO, "text");
  }

  static Object foundInCallee() {
    return walk();
  }

  static Object walk() {
    return StackWalker.getInstance().getCallerClass();
  }

  static Supplier<Object> foundInLambda() {
    return () -> Thread.currentThread().getStackTrace();
  }

  static Supplier<Object> foundMethodReference() {
    return MethodHandles::lookup;
  }

  static void foundFacade(Facade facade) {
    facade.warn("text");
  }

  static void foundCallback(IntConsumer onError) {
    onError.accept(1);
  }
}
