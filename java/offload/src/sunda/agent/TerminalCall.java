package sunda.agent;

import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A call of a terminal operation, as {@link StreamPatcher} packs it: name, stream, arguments. */
record TerminalCall(Object[] packed) {
  private static final int FIRST_ARGUMENT = 2;

  String name() {
    return (String) packed[0];
  }

  Object stream() {
    return packed[1];
  }

  int argumentCount() {
    return packed.length - FIRST_ARGUMENT;
  }

  /** The last argument. */
  Object function() {
    return packed[packed.length - 1];
  }

  /** Of a {@code reduce} that has two arguments. */
  Object identity() {
    return packed[FIRST_ARGUMENT];
  }

  /** The type of the stream's elements. */
  Class<?> element() {
    if (stream() instanceof IntStream)
      return int.class;
    if (stream() instanceof LongStream)
      return long.class;
    return stream() instanceof DoubleStream ? double.class : Object.class;
  }
}
