package other;

/** Methods that are private to this package, for DispatchTest to override or fail to. */
public class Counted {
  int hidden() {
    return 1;
  }

  public static int hiddenOf(Counted counted) {
    return counted.hidden();
  }

  /** Opens the method to every package. */
  public static class Opened extends Counted {
    @Override
    public int hidden() {
      return 2;
    }
  }
}
