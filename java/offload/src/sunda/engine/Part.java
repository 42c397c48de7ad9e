package sunda.engine;

/** The result of consecutive items, to which one thread adds chunk after chunk. */
public abstract class Part {
  Part() {}

  /** Runs the items from {@code begin} up to {@code end}, of which there is at least one. */
  abstract void runOnJvm(long begin, long end);

  /** Takes the words of a launch that has some. */
  void absorb(Outcome outcome) {}

  /** Takes a buffer's values, which are those of the items from {@code item} on that have one. */
  void absorb(Object values, int from, int to, long item) {
    throw new UnsupportedOperationException();
  }

  /** Takes the result of the items that follow. */
  void append(Part next) {}

  /** What the call returns, once this has had all the items. */
  public Object result() {
    return null;
  }
}
