package sunda.engine;

import java.util.ArrayList;
import java.util.List;

/** A source, maps and filters, and a terminal operation, all of which become one kernel. */
public abstract class Pipeline extends Work {
  /**
   * A function whose type is in {@code java.util.function}. It filters if it gives a boolean, and
   * otherwise maps. Only the last may give nothing.
   */
  public record Stage(Class<?> type, Object function) {}

  private final Source source;
  private final List<Stage> stages;
  private final Terminal terminal;

  protected Pipeline(Source source, List<Stage> stages, Terminal terminal) {
    this.source = source;
    this.stages = stages;
    this.terminal = terminal;
  }

  @Override
  final long items() {
    return source.count();
  }

  @Override
  final void identify(Captures captures, List<Class<?>> classes) {
    classes.add(source.kind());
    for (Stage stage : stages) {
      classes.add(stage.type());
      captures.addClasses(stage.function(), classes);
    }
    terminal.identify(captures, classes);
  }

  @Override
  final boolean mayShortCircuit() {
    return terminal instanceof Terminal.AnyMatch;
  }

  @Override
  final boolean isShortCircuited() {
    return terminal instanceof Terminal.AnyMatch match && match.isFound();
  }

  @Override
  final Recipe recipe(long begin, long count) throws Refusal {
    List<Recipe.Step> steps = new ArrayList<>();
    steps.add(source.step(begin));
    for (Stage stage : stages) steps.add(Steps.calling(stage.type(), stage.function()));
    terminal.addStep(begin, steps);
    int[] extent = {(int) Math.min(count, Integer.MAX_VALUE), 1, 1};
    return new Recipe(steps, Recipe.FUSED, terminal.fold(), extent, 0);
  }

  @Override
  final void absorb(Outcome outcome) {
    // A stream may stop at its first match, and so never meet the exception.
    if (isShortCircuited()) return;
    if (outcome.thrown() != null) throw PoolRun.rethrow(outcome.thrown());
    if (outcome.words().length > 0) terminal.absorb(outcome);
  }
}
