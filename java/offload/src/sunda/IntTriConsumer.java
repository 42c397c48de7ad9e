package sunda;

/** The body of a loop over three indices. */
@FunctionalInterface
public interface IntTriConsumer {
  /**
   * Runs one item.
   *
   * @param x the index that varies fastest
   * @param y the next
   * @param z the index that varies slowest
   */
  void accept(int x, int y, int z);
}
