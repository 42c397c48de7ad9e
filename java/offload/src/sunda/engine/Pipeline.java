package sunda.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.BaseStream;

/**
 * A source, maps and filters, and a terminal operation. They become one kernel, and the JVM runs a
 * chunk as a sequential stream of the same operations.
 */
public class Pipeline extends Work {
  /** An index is an int, so a longer source is launched as several ranges of this length. */
  private static final long RANGE = 1 << 30;

  private final Source source;
  private final List<Stage> stages;
  private final Terminal terminal;

  public Pipeline(Source source, List<Stage> stages, Terminal terminal) {
    this.source = source;
    this.stages = stages;
    this.terminal = terminal;
  }

  public static boolean hasFilter(List<Stage> stages) {
    for (Stage stage : stages) {
      if (stage.isFilter())
        return true;
    }
    return false;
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
    classes.add(terminal.getClass());
    if (terminal.function != null)
      captures.addClasses(terminal.function, classes);
  }

  @Override
  final long split(long begin, long end) {
    return source.split(begin, end);
  }

  @Override
  final boolean mayShortCircuit() {
    return terminal instanceof AnyMatch;
  }

  @Override
  final long decidingItem() {
    return terminal instanceof AnyMatch match ? match.matchedItem() : Long.MAX_VALUE;
  }

  @Override
  final boolean isSliced() {
    return source.isSliced();
  }

  @Override
  final Delivery delivery(Target target) throws Refusal {
    return terminal.delivery(target);
  }

  @Override
  final boolean maySplitAnywhere(Delivery delivery) {
    return terminal.maySplitAnywhere(delivery);
  }

  @Override
  final Recipe recipe(Delivery delivery, long begin, long count, Buffer spare) {
    // Where it can, a launch has the range of the whole call, so that one variant suits all chunks.
    boolean isPiece = isSliced() || delivery == Delivery.BUFFERED;
    long origin = isPiece ? begin : begin / RANGE * RANGE;
    int extent = (int) (isPiece ? count : Math.min(items() - origin, RANGE));

    List<Recipe.Step> steps = new ArrayList<>();
    steps.add(source.step(origin, extent));
    for (Stage stage : stages) steps.add(Steps.calling(stage.type(), stage.function()));
    Buffer buffer = null;
    if (delivery == Delivery.BUFFERED) {
      if (mayShortCircuit())
        terminal.addSteps(origin, steps);
      buffer = Buffer.of(terminal.element, extent, mayShortCircuit() || hasFilter(stages), spare);
      steps.add(buffer.step());
    } else {
      terminal.addSteps(origin, steps);
    }
    return new Recipe(steps, Recipe.FUSED, buffer != null ? Recipe.Fold.BUFFER : terminal.fold(),
        new int[] {extent, 1, 1}, origin, begin - origin, Math.min(count, origin + extent - begin),
        buffer);
  }

  @Override
  final Part newPart() {
    Terminal.Accumulator part = terminal.newAccumulator();
    part.pipeline = this;
    return part;
  }

  final BaseStream<?, ?> stream(long begin, long end) {
    BaseStream<?, ?> stream = source.stream(begin, end);
    for (int i = 0; i < stages.size(); i++) stream = stages.get(i).appendTo(stream);
    return stream;
  }
}
