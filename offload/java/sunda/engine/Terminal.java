package sunda.engine;

import java.lang.reflect.Array;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.function.LongBinaryOperator;
import sunda.engine.Recipe.Fold;
import sunda.engine.Recipe.Step;

/**
 * The end of a pipeline, with its result so far. Launches and then the JVM add to that in the order
 * of their elements. An element's type is {@code int}, {@code long}, {@code double} or {@code
 * Object}.
 */
public abstract class Terminal {
  private Terminal() {}

  void identify(Captures captures, List<Class<?>> classes) {
    classes.add(getClass());
  }

  /** Adds the kernel's last step, if it has one, for a launch that starts at item {@code begin}. */
  void addStep(long begin, List<Step> steps) throws Refusal {}

  Fold fold() {
    return Fold.NONE;
  }

  /** Takes a reduction's words. */
  void absorb(Outcome outcome) {}

  /** The last stage is the action. */
  public static final class ForEach extends Terminal {
    public ForEach() {}
  }

  /** The last stage is the predicate. */
  public static final class AnyMatch extends Terminal {
    private final int[] flag = new int[1];

    public AnyMatch() {}

    public boolean isFound() {
      return flag[0] != 0;
    }

    @Override
    void addStep(long begin, List<Step> steps) {
      steps.add(new Step(Steps.named("raise", int[].class), flag));
    }
  }

  /** No stage filters. */
  public static final class ToArray extends Terminal {
    private final Class<?> element;
    private final int length;
    private final IntFunction<?> generator;
    private Object array;

    /** {@code generator} is null for primitives. Only a device's turn calls it. */
    public ToArray(Class<?> element, int length, IntFunction<?> generator) {
      this.element = element;
      this.length = length;
      this.generator = generator;
    }

    public Object array() {
      return array;
    }

    @Override
    void addStep(long begin, List<Step> steps) throws Refusal {
      if (array == null) {
        array = generator != null ? generator.apply(length) : Array.newInstance(element, length);
      }
      if (array == null || Array.getLength(array) != length) {
        throw new Refusal("the generator given to toArray does not make an array of that length");
      }
      steps.add(new Step(Steps.named("store", element.arrayType()), array, (int) begin));
    }
  }

  public static final class Reduce extends Terminal {
    private final Class<?> element;
    private final Object operator;
    private boolean hasValue;
    private Object value;

    public Reduce(Class<?> element, Object operator) {
      this.element = element;
      this.operator = operator;
    }

    public boolean hasValue() {
      return hasValue;
    }

    public Object value() {
      return value;
    }

    public void add(Object next) {
      value = hasValue ? apply(value, next) : next;
      hasValue = true;
    }

    /** The result, with {@code identity} in front of all the values. */
    public Object after(Object identity) {
      return hasValue ? apply(identity, value) : identity;
    }

    @SuppressWarnings("unchecked")
    private Object apply(Object x, Object y) {
      if (element == int.class) return ((IntBinaryOperator) operator).applyAsInt((int) x, (int) y);
      if (element == long.class) {
        return ((LongBinaryOperator) operator).applyAsLong((long) x, (long) y);
      }
      if (element == double.class) {
        return ((DoubleBinaryOperator) operator).applyAsDouble((double) x, (double) y);
      }
      return ((BinaryOperator<Object>) operator).apply(x, y);
    }

    private Class<?> operatorType() {
      if (element == int.class) return IntBinaryOperator.class;
      if (element == long.class) return LongBinaryOperator.class;
      return element == double.class ? DoubleBinaryOperator.class : BinaryOperator.class;
    }

    @Override
    void identify(Captures captures, List<Class<?>> classes) {
      super.identify(captures, classes);
      captures.addClasses(operator, classes);
    }

    @Override
    void addStep(long begin, List<Step> steps) {
      steps.add(Steps.calling(operatorType(), operator));
    }

    @Override
    Fold fold() {
      return Fold.OPERATOR;
    }

    @Override
    void absorb(Outcome outcome) {
      add(outcome.valueAs(element));
    }
  }

  public static final class Count extends Terminal {
    private long count;

    public Count() {}

    public long count() {
      return count;
    }

    @Override
    Fold fold() {
      return Fold.COUNT;
    }

    @Override
    void absorb(Outcome outcome) {
      count += (int) outcome.words()[0];
    }
  }

  /** A count and a sum, which wraps for integers and is compensated for doubles. */
  public static final class Sum extends Terminal {
    private final boolean isOfDoubles;
    private long count;
    private long integers;
    private double rounded;
    private double error;

    public Sum(Class<?> element) {
      isOfDoubles = element == double.class;
    }

    public long count() {
      return count;
    }

    public double sum() {
      if (!isOfDoubles) return integers;
      // Once there is an infinity the error is NaN, and means nothing.
      return Double.isFinite(error) ? rounded + error : rounded;
    }

    public void addIntegers(long moreCount, long sum) {
      count += moreCount;
      integers += sum;
    }

    /** Knuth's two-sum, as in the kernel. */
    public void addDoubles(long moreCount, double sum, double itsError) {
      count += moreCount;
      double total = rounded + sum;
      double taken = total - rounded;
      error += itsError + ((rounded - (total - taken)) + (sum - taken));
      rounded = total;
    }

    @Override
    Fold fold() {
      return isOfDoubles ? Fold.DOUBLE_SUM : Fold.INTEGER_SUM;
    }

    @Override
    void absorb(Outcome outcome) {
      long[] words = outcome.words();
      if (isOfDoubles) {
        addDoubles(
            (int) words[0], Double.longBitsToDouble(words[1]), Double.longBitsToDouble(words[2]));
      } else {
        addIntegers((int) words[0], words[1]);
      }
    }
  }
}
