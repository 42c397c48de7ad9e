package sunda.engine;

import java.util.SplittableRandom;

/** For {@code sunda.shuffle}: chunks of random sizes go to the JVM or a kernel at random. */
record Shuffle(Kernel kernel, SplittableRandom random) implements Policy {
  @Override
  public Kernel kernelToStart(Call call) {
    return below(2) == 0 ? kernel : null;
  }

  @Override
  public void advance(Stretch stretch) {
    long scale = Math.max(stretch.call.work.items() >> 2 + below(10), 2);
    long count = Math.min(1 + below(scale), stretch.remaining());
    Limits limits = kernel.limitsInEarnest(stretch, /* isContested= */ false).withAtMost(count);
    if (below(3) != 0 && stretch.launchOnceCompiled(kernel, limits) != null)
      return;
    if (!stretch.yieldToPool())
      stretch.runOnJvm(count);
  }

  private long below(long bound) {
    synchronized (random) {
      return random.nextLong(bound);
    }
  }
}
