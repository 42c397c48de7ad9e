package sunda.engine;

import java.lang.reflect.Method;
import java.util.List;

/** What one call is to do: numbered items, any chunk of which the JVM or a kernel can run. */
public abstract class Work {
  /** How the values of a kernel's items get into the call's result. */
  enum Delivery {
    /** The kernel stores or folds them, and their order cannot matter. */
    UNORDERED,
    /** It folds them in order, but in groups of its own. */
    REGROUPED,
    /** It leaves them in a {@link Buffer}, and the JVM folds them. */
    BUFFERED
  }

  Work() {}

  abstract long items();

  /** Adds the classes that tell its kernel from the others of its {@link Target}. */
  abstract void identify(Captures captures, List<Class<?>> classes);

  Site siteIn(Target target) {
    return target.sites.siteOf(target.classesOf(this));
  }

  /** The program's method that it is known by, unless it is known by its lambdas. */
  Method namesake() {
    return null;
  }

  /** How many leaves a parallel stream on this thread would aim at. */
  protected int leafTarget() {
    return Pool.leafTarget();
  }

  /** Where a parallel stream would cut these items, of which there are at least two. */
  long split(long begin, long end) {
    return begin + (end - begin) / 2;
  }

  /** Whether a result may make the other items needless. */
  boolean mayShortCircuit() {
    return false;
  }

  /** Where such a result has been met, or {@code Long.MAX_VALUE}. */
  long decidingItem() {
    return Long.MAX_VALUE;
  }

  /** Whether a launch copies objects for each of its items, and only for those. */
  boolean isSliced() {
    return false;
  }

  /** The same for all the calls of a site. */
  Delivery delivery(Target target) throws Refusal {
    return Delivery.UNORDERED;
  }

  /** Whether the result is the same however the items are divided into parts. */
  boolean maySplitAnywhere(Delivery delivery) {
    return true;
  }

  /**
   * A launch of at most {@code count} items from {@code begin} on, and at least one. {@code spare}
   * is the buffer of an earlier one, or null.
   */
  abstract Recipe recipe(Delivery delivery, long begin, long count, Buffer spare);

  /** The result of no items. */
  abstract Part newPart();
}
