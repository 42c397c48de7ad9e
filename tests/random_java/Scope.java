import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** What the code at some point may use and do. */
final class Scope {
  /** The index of the work item, where it is known. */
  static final Variable ITEM = new Variable("i", Type.INT, Variable.Use.CONSTANT);

  final List<Variable> variables = new ArrayList<>();

  /** The break and continue statements that are valid here. */
  final List<String> jumps = new ArrayList<>();

  /** Writes the method's return statement. Null inside a switch expression. */
  Function<Scope, Code> returns;

  /** The int that other values are hashed into, so that they are not dead. */
  String sum;

  /** How often code here may be repeated. A loop divides it by its trips. */
  int allowance;

  /** How many more levels of blocks there may be. */
  int nesting;

  boolean isInTry;

  /** The counter that indexes the inputs, in a loop along them. Or null. */
  String row;

  Scope inner() {
    Scope inner = new Scope();
    inner.variables.addAll(variables);
    inner.jumps.addAll(jumps);
    inner.returns = returns;
    inner.sum = sum;
    inner.allowance = allowance;
    inner.nesting = nesting - 1;
    inner.isInTry = isInTry;
    inner.row = row;
    return inner;
  }

  Scope with(Variable variable) {
    variables.add(variable);
    return this;
  }

  Scope withJumps(String... statements) {
    jumps.addAll(List.of(statements));
    return this;
  }

  List<Variable> where(Predicate<Variable> test) {
    return variables.stream().filter(test).toList();
  }

  boolean hasItem() {
    return variables.contains(ITEM);
  }
}
