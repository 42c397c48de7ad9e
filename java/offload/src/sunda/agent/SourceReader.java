package sunda.agent;

import java.lang.reflect.Field;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.Spliterator;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import sunda.engine.Source;

/** Reads one of the JDK's classes of spliterator: that of a range, an array or an ArrayList. */
class SourceReader {
  private static final class Ignore
      implements Consumer<Object>, IntConsumer, LongConsumer, DoubleConsumer {
    @Override
    public void accept(Object value) {}

    @Override
    public void accept(int value) {}

    @Override
    public void accept(long value) {}

    @Override
    public void accept(double value) {}
  }

  private static final Consumer<Object> IGNORE = new Ignore();

  private final Field position;
  private final Field array;

  private SourceReader(Field position, Field array) {
    this.position = position;
    this.array = array;
  }

  /** Null for any other class. */
  static SourceReader of(Class<?> type) throws NoSuchFieldException {
    return switch (type.getName()) {
      case "java.util.stream.Streams$RangeIntSpliterator",
          "java.util.stream.Streams$RangeLongSpliterator" ->
        new SourceReader(Internals.field(type, "from"), null);
      case "java.util.Spliterators$IntArraySpliterator",
          "java.util.Spliterators$LongArraySpliterator",
          "java.util.Spliterators$DoubleArraySpliterator",
          "java.util.Spliterators$ArraySpliterator" ->
        new SourceReader(Internals.field(type, "index"), Internals.field(type, "array"));
      case "java.util.ArrayList$ArrayListSpliterator" -> new OfList(type);
      default -> null;
    };
  }

  /** {@code count} is the spliterator's exact size. Null leaves the stream to the JDK. */
  Source read(Spliterator<?> spliterator, long count) throws IllegalAccessException {
    long first = position.getLong(spliterator);
    if (array == null)
      return new Source(position.getType(), null, first, count);
    return Source.ofArray(array.get(spliterator), first, count);
  }

  /**
   * Leaves it as the JDK would, once all its {@code count} elements have been taken. That of a list
   * throws {@link ConcurrentModificationException} if the list has changed meanwhile.
   */
  final void exhaust(Spliterator<?> spliterator, long count) throws IllegalAccessException {
    if (isModified(spliterator))
      throw new ConcurrentModificationException();
    // The position after the last element of a closed range may not be a number of its type.
    long last = position.getLong(spliterator) + count - 1;
    if (position.getType() == long.class) {
      position.setLong(spliterator, last);
    } else {
      position.setInt(spliterator, (int) last);
    }
    spliterator.tryAdvance(IGNORE);
  }

  boolean isModified(Spliterator<?> spliterator) throws IllegalAccessException {
    return false;
  }

  private static final class OfList extends SourceReader {
    private final Field list;
    private final Field expectedModCount;
    private final Field modCount;
    private final Field elementData;

    OfList(Class<?> type) throws NoSuchFieldException {
      super(Internals.field(type, "index"), null);
      list = Internals.field(type, "this$0");
      expectedModCount = Internals.field(type, "expectedModCount");
      modCount = Internals.field(AbstractList.class, "modCount");
      elementData = Internals.field(ArrayList.class, "elementData");
    }

    @Override
    Source read(Spliterator<?> spliterator, long count) throws IllegalAccessException {
      Object elements = list.get(spliterator);
      if (elements.getClass() != ArrayList.class || isModified(spliterator))
        return null;
      Object[] data = (Object[]) elementData.get(elements);
      long first = super.position.getLong(spliterator);
      return first + count <= data.length ? Source.ofArray(data, first, count) : null;
    }

    @Override
    boolean isModified(Spliterator<?> spliterator) throws IllegalAccessException {
      return modCount.getInt(list.get(spliterator)) != expectedModCount.getInt(spliterator);
    }
  }
}
