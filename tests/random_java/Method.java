import java.util.List;

/**
 * The signature of a generated method or constructor. All are declared before any body is written.
 * A body calls only what costs more than nothing and no more than its allowance, and a method costs
 * more than its own allowance, so there are no cycles but those that the generator writes itself.
 *
 * @param name for a constructor, with "new"
 * @param receiver null if it is static
 * @param allowance of its body, as in {@link Scope#allowance}
 */
record Method(String name, Type receiver, List<Variable> parameters, Type result, int allowance) {
  /** The name of the parameter that ends a recursion. It has a bound, and comes first. */
  static final String DEPTH = "depth";

  boolean isRecursive() {
    return !parameters.isEmpty() && parameters.get(0).name().equals(DEPTH);
  }

  int cost() {
    return allowance * (isRecursive() ? 16 : 2);
  }
}
