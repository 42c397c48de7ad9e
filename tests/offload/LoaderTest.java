import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Lambdas from other class loaders, under {@code sunda.require}. */
final class LoaderTest {
  /** Each loader has its own, with its own static field. */
  public static final class Plugin implements IntUnaryOperator {
    public static final IntUnaryOperator TWICE = x -> 2 * x;
    private static int scale;

    record Box(int value) {}

    public Plugin() {}

    @Override
    public int applyAsInt(int newScale) {
      scale = newScale;
      Box[] boxes = IntStream.range(0, 100).parallel().mapToObj(Box::new).toArray(Box[]::new);
      return IntStream.range(0, 100)
          .parallel()
          .map(i -> boxes[i].value() * scale + "ab".length())
          .sum();
    }
  }

  private static WeakReference<ClassLoader> runInNewLoader(int scale) throws Exception {
    URL[] jar = {LoaderTest.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader loader = new URLClassLoader(jar, ClassLoader.getPlatformClassLoader())) {
      Object made = loader.loadClass(Plugin.class.getName()).getConstructor().newInstance();
      IntUnaryOperator plugin = (IntUnaryOperator) made;
      Tally tally = Tally.of(() -> Harness.equal(4950 * scale + 200, plugin.applyAsInt(scale)));
      Harness.equal(2L, tally.launches());
      // The program's own lambda, which stays, calls the plugin's.
      IntUnaryOperator inner = (IntUnaryOperator) made.getClass().getField("TWICE").get(null);
      Mode.offloaded(m -> m.range(100).map(i -> inner.applyAsInt(i) + 1).sum());
      return new WeakReference<>(loader);
    }
  }

  static void testKernelsDoNotKeepLoadersAlive() throws Exception {
    for (int scale = 1; scale <= 3; scale++) {
      WeakReference<ClassLoader> loader = runInNewLoader(scale);
      for (int tries = 0; tries < 20 && loader.get() != null; tries++) {
        System.gc();
        Thread.sleep(10);
      }
      Harness.check(loader.get() == null, "the loader is still reachable");
    }
  }
}
