package sunda;

/** The body of a loop over two indices. */
@FunctionalInterface
public interface IntBiConsumer {
  /**
   * Runs one item.
   *
   * @param x the index that varies fastest
   * @param y the other
   */
  void accept(int x, int y);
}
