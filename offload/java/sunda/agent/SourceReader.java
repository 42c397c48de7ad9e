package sunda.agent;

import java.lang.reflect.Field;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Spliterator;
import sunda.engine.Source;

/** Reads one of the JDK's classes of spliterator: that of a range, an array or an ArrayList. */
class SourceReader {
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
    if (array == null) return new Source(position.getType(), null, first, count);
    return Source.ofArray(array.get(spliterator), first, count);
  }

  /** Drops its first elements, which are not all. */
  final void skip(Spliterator<?> spliterator, long count) throws IllegalAccessException {
    long next = position.getLong(spliterator) + count;
    if (position.getType() == long.class) {
      position.setLong(spliterator, next);
    } else {
      position.setInt(spliterator, (int) next);
    }
  }

  /** Whether the JDK would throw {@link java.util.ConcurrentModificationException}. */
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
      if (elements.getClass() != ArrayList.class || isModified(spliterator)) return null;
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
