package sunda;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongBinaryOperator;
import sunda.engine.Engine;
import sunda.engine.Grid;
import sunda.engine.InstalledMethod;
import sunda.engine.Loops;
import sunda.engine.Stage;
import sunda.engine.Target;

/**
 * Parallel loops and reductions whose bodies are ordinary lambdas.
 *
 * <pre>{@code
 * Sunda sunda = Sunda.auto();
 * sunda.forEach(n, i -> y[i] += a * x[i]);
 * double dot = sunda.reduceToDouble(n, i -> x[i] * y[i], 0, Double::sum);
 * }</pre>
 *
 * <p>The results are Java's, bit for bit. Only on a GPU that is named, or with the system property
 * {@code sunda.relaxed}, may the last bit of {@code Math.exp}, {@code pow}, {@code sin} and the
 * like differ. What cannot be compiled runs in the caller's fork-join pool. Wherever they run:
 *
 * <ul>
 *   <li>Each item runs exactly once, and items may run at the same time.
 *   <li>If items throw, the caller gets the exception of the lowest. Every lower item has
 *       completed, a higher one has either finished or never started, and none is still running.
 *   <li>Another thread's writes to other elements and fields survive, and no atomic update is lost.
 * </ul>
 *
 * <p>Any number of threads may use one instance. A negative size is an {@link
 * IllegalArgumentException}, and a null function or array a {@link NullPointerException}.
 */
public final class Sunda {
  private final Target target;

  private Sunda(String device) {
    target = Engine.instance().explicitTarget(device);
  }

  /**
   * Runs each lambda where it turns out to be fastest: on the JVM, on {@code cpu} or on a GPU. The
   * system properties {@code sunda.device} and {@code sunda.require} narrow the choice.
   *
   * @return an instance that chooses
   */
  public static Sunda auto() {
    return new Sunda("auto");
  }

  /**
   * Runs all that can be compiled on one device, whatever its size.
   *
   * <p>Items may read volatile fields and use an atomic's old value. But the device works on
   * copies, so they cannot talk to another thread that way: if one updates the same variable
   * meanwhile, the call throws {@link OffloadException}.
   *
   * @param device a name that {@code sunda devices} lists, such as {@code cuda} or {@code cpu}
   * @return an instance for that device
   * @throws IllegalArgumentException if there is no such name
   * @throws OffloadException if this machine does not have the device
   */
  public static Sunda on(String device) {
    return new Sunda(requireNonNull(device));
  }

  /**
   * Runs an item for each index from 0 up to {@code count}.
   *
   * @param count the number of items
   * @param body runs one
   */
  public void forEach(int count, IntConsumer body) {
    target.run(Loops.overRange(count, requireNonNull(body)));
  }

  /**
   * Runs an item for each point of a rectangle. Items are ordered by y, and then x.
   *
   * @param width the range of x
   * @param height the range of y
   * @param body runs one
   */
  public void forEach(int width, int height, IntBiConsumer body) {
    target.run(Grid.of(width, height, requireNonNull(body)));
  }

  /**
   * Runs an item for each point of a box. Items are ordered by z, then y, and then x.
   *
   * @param width the range of x
   * @param height the range of y
   * @param depth the range of z
   * @param body runs one
   */
  public void forEach(int width, int height, int depth, IntTriConsumer body) {
    target.run(Grid.of(width, height, depth, requireNonNull(body)));
  }

  /**
   * Runs an item for each element of an array.
   *
   * @param <T> the type of the elements
   * @param array the elements
   * @param body runs one
   */
  public <T> void forEach(T[] array, Consumer<? super T> body) {
    target.run(Loops.overArray(array, requireNonNull(body)));
  }

  /**
   * Runs an item for each element that a list has at the time of the call.
   *
   * @param <T> the type of the elements
   * @param list the elements
   * @param body runs one
   */
  @SuppressWarnings("unchecked")
  public <T> void forEach(List<T> list, Consumer<? super T> body) {
    forEach((T[]) list.toArray(), body);
  }

  /**
   * Computes {@code identity op map(0) op map(1) op ...}, grouped in any way.
   *
   * @param count the number of items
   * @param map gives an item's value
   * @param identity the result if there is no item
   * @param op is associative, and need not be commutative
   * @return the result
   */
  public int reduceToInt(int count, IntUnaryOperator map, int identity, IntBinaryOperator op) {
    return (int) fold(count, IntUnaryOperator.class, map, int.class, identity, op);
  }

  /**
   * As {@link #reduceToInt}.
   *
   * @param count the number of items
   * @param map gives an item's value
   * @param identity the result if there is no item
   * @param op is associative, and need not be commutative
   * @return the result
   */
  public long reduceToLong(int count, IntToLongFunction map, long identity, LongBinaryOperator op) {
    return (long) fold(count, IntToLongFunction.class, map, long.class, identity, op);
  }

  /**
   * As {@link #reduceToInt}. The rounding of a sum depends on the count and on the parallelism of
   * the pool, but not on where it runs unless that is relaxed.
   *
   * @param count the number of items
   * @param map gives an item's value
   * @param identity the result if there is no item
   * @param op is associative, and need not be commutative
   * @return the result
   */
  public double reduceToDouble(
      int count, IntToDoubleFunction map, double identity, DoubleBinaryOperator op) {
    return (double) fold(count, IntToDoubleFunction.class, map, double.class, identity, op);
  }

  /**
   * As {@link #reduceToInt}.
   *
   * @param <T> the type of the values
   * @param count the number of items
   * @param map gives an item's value
   * @param identity the result if there is no item
   * @param op is associative, and need not be commutative
   * @return the result
   */
  @SuppressWarnings("unchecked")
  public <T> T reduce(int count, IntFunction<? extends T> map, T identity, BinaryOperator<T> op) {
    return (T) fold(count, IntFunction.class, map, Object.class, identity, op);
  }

  private Object fold(
      int count, Class<?> mapType, Object map, Class<?> element, Object identity, Object op) {
    Stage stage = new Stage(mapType, requireNonNull(map));
    return target.run(Loops.reduce(count, stage, element, identity, requireNonNull(op)));
  }

  /**
   * Installs a static method, so that it is called through an interface like any other.
   *
   * <pre>{@code
   * static void saxpy(float a, float[] x, float[] y, int i) { y[i] += a * x[i]; }
   * interface Saxpy { void run(float a, float[] x, float[] y, int count); }
   *
   * sunda.install(Saxpy.class, Kernels.class, "saxpy", 1).run(2, x, y, x.length);
   * }</pre>
   *
   * @param <T> the interface
   * @param type has one abstract method, with the static method's parameters and result
   * @param holder the class that declares the static method
   * @param name the static method's
   * @param dimensions how many of its last parameters are an item's indices, x first. The caller
   *     passes their ranges instead. With none, a call runs the method once and gives its result.
   * @return the method. It keeps its compiled code, so keep it rather than install again.
   * @throws IllegalArgumentException if there is no such method, or the dimensions do not fit it
   */
  public <T> T install(Class<T> type, Class<?> holder, String name, int dimensions) {
    return InstalledMethod.install(target, type, holder, name, dimensions);
  }

  /**
   * Keeps arrays on the device until the result is closed, so that launches need not copy them.
   *
   * <pre>{@code
   * try (Residency resident = sunda.keep(grid, next)) {
   *   for (int step = 0; step < steps; step++) { ... sunda.forEach(...) ... }
   * }
   * }</pre>
   *
   * <p>Meanwhile this thread's launches and offloaded streams use the device's copies, and {@link
   * #auto} chooses that device. Any other code must leave the arrays alone, except between {@link
   * Residency#sync} and the next launch.
   *
   * @param arrays arrays of primitives
   * @return the scope
   * @throws IllegalArgumentException if one is something else
   */
  public Residency keep(Object... arrays) {
    return new Residency(target.keep(arrays));
  }
}
