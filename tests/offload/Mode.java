import java.util.function.Function;
import java.util.stream.BaseStream;
import java.util.stream.IntStream;

/** Lets a test write a stream once, and hold its parallel outcome against its sequential one. */
record Mode(boolean isParallel) {
  <S extends BaseStream<?, S>> S of(S stream) {
    return isParallel ? stream.parallel() : stream.sequential();
  }

  IntStream range(int count) {
    return of(IntStream.range(0, count));
  }

  static Tally compare(Function<Mode, Object> stream) {
    Object expected = Harness.outcome(() -> stream.apply(new Mode(false)));
    return Tally.of(
        () -> Harness.equal(expected, Harness.outcome(() -> stream.apply(new Mode(true)))));
  }

  /** It must be one launch, in which no item leaves the device. */
  static Tally offloaded(Function<Mode, Object> stream) {
    Tally tally = compare(stream);
    Harness.check(tally.launches() == 1 && tally.resumedOnHost() == 0, tally);
    return tally;
  }

  static void untouched(Function<Mode, Object> stream) {
    Tally tally = compare(stream);
    Harness.check(tally.sites().isEmpty(), tally);
  }
}
