package sunda.engine;

/** Decides who runs each chunk of one call. Several threads may ask at once. */
interface Policy {
  Policy JVM_ONLY = new Policy() {
    @Override
    public Kernel kernelToStart(Call call) {
      return null;
    }

    @Override
    public void advance(Stretch stretch) {
      stretch.runOnJvm(stretch.remaining());
    }
  };

  /** The kernel that should get the whole call at once, if that may be; or null. */
  Kernel kernelToStart(Call call);

  /** Runs some of the stretch's items, or has it yield to the pool. */
  void advance(Stretch stretch);

  /** After the last item, unless one has thrown or matched. */
  default void finish(Call call) {}

  /** Gives all that it can to one kernel. */
  record Insistent(Kernel kernel) implements Policy {
    @Override
    public Kernel kernelToStart(Call call) {
      return kernel;
    }

    @Override
    public void advance(Stretch stretch) {
      Limits limits = kernel.limitsInEarnest(stretch, /* isContested= */ false);
      if (stretch.launchOnceCompiled(kernel, limits) == null && !stretch.yieldToPool()) {
        stretch.runOnJvm(stretch.remaining());
      }
    }
  }
}
