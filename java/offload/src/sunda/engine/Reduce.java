package sunda.engine;

import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import sunda.engine.Work.Delivery;

/**
 * Folds the elements with the program's operator.
 *
 * <p>An operator on floats is not associative, and a program's "identity" need not be one. So each
 * leaf folds from left to right as the JDK's would, unless the operator is seen not to care.
 */
public final class Reduce extends Terminal {
  /** What becomes of the identity, and what the result is. */
  public enum Form {
    /** {@code reduce(operator)}: there is none, and the result is an optional. */
    OPTIONAL,
    /** {@code reduce(identity, operator)}: each leaf starts with it. */
    IDENTITY_IN_EACH_LEAF,
    /** It comes once, in front of all the elements. */
    IDENTITY_ONCE
  }

  private final Form form;
  private final Object identity;

  public Reduce(Class<?> element, Object operator, Form form, Object identity) {
    super(element, operator);
    this.form = form;
    this.identity = identity;
  }

  private Recipe.Step operatorStep() {
    Class<?> type = choose(IntBinaryOperator.class, LongBinaryOperator.class,
        DoubleBinaryOperator.class, BinaryOperator.class);
    return Steps.calling(type, function);
  }

  @Override
  Delivery delivery(Target target) throws Refusal {
    if (Native.isOrderFree(target.engine.session(), operatorStep().method(), function)) {
      return Delivery.UNORDERED;
    }
    return target.isRelaxed ? Delivery.REGROUPED : Delivery.BUFFERED;
  }

  @Override
  boolean maySplitAnywhere(Delivery delivery) {
    if (delivery != Delivery.UNORDERED)
      return delivery == Delivery.REGROUPED;
    // The operator is one instruction, so nobody can tell that it is called.
    return form != Form.IDENTITY_IN_EACH_LEAF || apply(identity, identity).equals(identity);
  }

  @Override
  void addSteps(long origin, List<Recipe.Step> steps) {
    steps.add(operatorStep());
  }

  @Override
  Recipe.Fold fold() {
    return Recipe.Fold.OPERATOR;
  }

  @Override
  Accumulator newAccumulator() {
    return new Folder();
  }

  @SuppressWarnings("unchecked")
  private Object apply(Object x, Object y) {
    if (element == int.class)
      return ((IntBinaryOperator) function).applyAsInt((int) x, (int) y);
    if (element == long.class) {
      return ((LongBinaryOperator) function).applyAsLong((long) x, (long) y);
    }
    if (element == double.class) {
      return ((DoubleBinaryOperator) function).applyAsDouble((double) x, (double) y);
    }
    return ((BinaryOperator<Object>) function).apply(x, y);
  }

  private final class Folder extends Collecting {
    private boolean hasValue = form == Form.IDENTITY_IN_EACH_LEAF;
    private Object value = identity;

    @Override
    void drain(BaseStream<?, ?> stream, long item) {
      if (stream instanceof IntStream ints) {
        IntBinaryOperator operator = (IntBinaryOperator) function;
        if (hasValue) {
          value = ints.reduce((int) value, operator);
        } else {
          ints.reduce(operator).ifPresent(this::add);
        }
      } else if (stream instanceof LongStream longs) {
        LongBinaryOperator operator = (LongBinaryOperator) function;
        if (hasValue) {
          value = longs.reduce((long) value, operator);
        } else {
          longs.reduce(operator).ifPresent(this::add);
        }
      } else if (stream instanceof DoubleStream doubles) {
        DoubleBinaryOperator operator = (DoubleBinaryOperator) function;
        if (hasValue) {
          value = doubles.reduce((double) value, operator);
        } else {
          doubles.reduce(operator).ifPresent(this::add);
        }
      } else {
        drainObjects((Stream<?>) stream, item);
      }
    }

    @SuppressWarnings("unchecked")
    private void drainObjects(Stream<?> stream, long item) {
      if (hasValue) {
        value = ((Stream<Object>) stream).reduce(value, (BinaryOperator<Object>) function);
      } else {
        // An Optional could not hold a null that comes before the last value.
        super.drain(stream, item);
      }
    }

    @Override
    public void accept(Object unused, Object next) {
      add(next);
    }

    private void add(Object next) {
      value = hasValue ? apply(value, next) : next;
      hasValue = true;
    }

    @Override
    void absorb(Outcome outcome) {
      add(outcome.valueAs(element));
    }

    @Override
    void append(Part next) {
      if (((Folder) next).hasValue)
        add(((Folder) next).value);
    }

    @Override
    public Object result() {
      return switch (form) {
        case OPTIONAL -> optional();
        case IDENTITY_IN_EACH_LEAF -> value;
        case IDENTITY_ONCE -> hasValue ? apply(identity, value) : identity;
      };
    }

    private Object optional() {
      if (element == int.class)
        return hasValue ? OptionalInt.of((int) value) : OptionalInt.empty();
      if (element == long.class) {
        return hasValue ? OptionalLong.of((long) value) : OptionalLong.empty();
      }
      if (element == Object.class)
        return hasValue ? Optional.of(value) : Optional.empty();
      return hasValue ? OptionalDouble.of((double) value) : OptionalDouble.empty();
    }
  }
}
