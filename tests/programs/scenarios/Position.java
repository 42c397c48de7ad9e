import java.util.function.IntConsumer;

/** Where an item's rare branch is, which decides whether the item can run again from its start. */
enum Position {
  BEFORE_A_STORE {
    @Override
    void stream(long[] results, int period, IntConsumer rare) {
      Stage.indices(results.length).forEach(i -> {
        if (i % period == period - 1) rare.accept(i);
        results[i] = Stage.work(i, ROUNDS);
      });
    }
  },
  AFTER_A_STORE {
    @Override
    void stream(long[] results, int period, IntConsumer rare) {
      Stage.indices(results.length).forEach(i -> {
        results[i] = Stage.work(i, ROUNDS);
        if (i % period == period - 1) rare.accept(i);
      });
    }
  },
  AFTER_AN_ADDITION {
    @Override
    void stream(long[] results, int period, IntConsumer rare) {
      Stage.indices(results.length).forEach(i -> {
        results[i] += Stage.work(i, ROUNDS);
        if (i % period == period - 1) rare.accept(i);
      });
    }
  };

  private static final int ITEMS = 16_384;
  private static final int ROUNDS = 100;

  abstract void stream(long[] results, int period, IntConsumer rare);

  /** Runs a stream in which so many items, evenly spread, take the branch. Checks its results. */
  void run(int rareItems, IntConsumer rare) {
    long[] results = new long[ITEMS];
    stream(results, ITEMS / rareItems, rare);
    for (int i = 0; i < ITEMS; i++) {
      if (results[i] != Stage.work(i, ROUNDS)) throw new AssertionError(this + ": item " + i);
    }
  }
}
