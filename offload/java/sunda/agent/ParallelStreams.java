package sunda.agent;

import java.lang.reflect.Field;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Optional;
import java.util.Spliterator;
import java.util.function.Function;
import java.util.function.Predicate;
import sunda.engine.Captures;
import sunda.engine.Engine;
import sunda.engine.Pipeline;
import sunda.engine.SiteNames;
import sunda.engine.Source;
import sunda.engine.Target;
import sunda.engine.Terminal;

/**
 * Offers the engine each parallel stream that can be one kernel.
 *
 * <p>The JVM's share of the work is always run by the stream itself. To time it, or to give it the
 * items that a launch did not start, the terminal operation is called again and let through.
 */
final class ParallelStreams implements Function<Object[], Object> {
  private final Engine engine;
  private final Target target;
  private final StreamReader streams = new StreamReader();
  private final Dismissals dismissals;
  private final ClassValue<Optional<SourceReader>> sources;
  private final ThreadLocal<Object> letThrough = new ThreadLocal<>();

  ParallelStreams(Engine engine) {
    this.engine = engine;
    sources =
        new ClassValue<>() {
          @Override
          protected Optional<SourceReader> computeValue(Class<?> type) {
            try {
              return Optional.ofNullable(SourceReader.of(type));
            } catch (NoSuchFieldException e) {
              engine.giveUp("Sunda does not know this JDK's " + type.getName() + ": " + e);
              return Optional.empty();
            }
          }
        };
    Predicate<Field> opener =
        new Predicate<>() {
          @Override
          public boolean test(Field field) {
            Internals.open(field);
            return true;
          }
        };
    Captures captures = new Captures(opener);
    dismissals = new Dismissals(streams, captures);
    target = engine.newAutomaticTarget(captures);
  }

  /** Gives the operation's result, or {@code packed} itself if the JDK is to run it. */
  @Override
  public Object apply(Object[] packed) {
    try {
      return run(new TerminalCall(packed));
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }

  private Object run(TerminalCall call) throws IllegalAccessException {
    Spliterator<?> spliterator = streams.spliteratorOf(call.stream());
    SourceReader reader =
        spliterator == null ? null : sources.get(spliterator.getClass()).orElse(null);
    long count = reader != null ? spliterator.getExactSizeIfKnown() : -1;
    if (count < 0) return leave(call, "its source is no range, array or ArrayList");
    if (target.isTooSmall(count)) return leave(call, "it is too short to gain");
    if (dismissals.covers(call, spliterator.getClass(), count) && !target.keepsArrays()) {
      return call.packed();
    }
    if (letThrough.get() == call.stream()) return call.packed();
    return offer(call, spliterator, reader, count);
  }

  private Object offer(
      TerminalCall call, Spliterator<?> spliterator, SourceReader reader, long count)
      throws IllegalAccessException {
    List<Pipeline.Stage> stages = streams.stagesOf(call.stream());
    if (stages == null) return leave(call, "it has an operation other than a map or a filter");
    Terminal terminal = Endings.terminalOf(call, stages, count);
    if (terminal == null) return leave(call, "this form of its terminal operation is not fused");
    Source source = reader.read(spliterator, count);
    if (source == null) return leave(call, "its list is of a subclass, or has been modified");

    StreamWork work = new StreamWork(source, stages, terminal, call, reader, spliterator);
    boolean isTaken = true;
    try {
      isTaken = target.offer(work);
    } finally {
      if (isTaken) streams.markConsumed(call.stream());
    }
    if (work.isDismissed()) dismissals.add(call, spliterator.getClass(), count);
    if (!isTaken) return call.packed();
    if (work.hasResult) return work.result;
    if (reader.isModified(spliterator)) throw new ConcurrentModificationException();
    return Endings.resultOf(call, terminal);
  }

  private Object leave(TerminalCall call, String reason) {
    target.bringArraysHome();
    if (engine.isVerbose() && letThrough.get() != call.stream()) {
      engine.explainOnce(SiteNames.ofCaller() + ": the stream is left to the JVM: " + reason);
    }
    return call.packed();
  }

  private final class StreamWork extends Pipeline {
    private final Terminal terminal;
    private final TerminalCall call;
    private final SourceReader reader;
    private final Spliterator<?> spliterator;
    private boolean hasResult;
    private Object result;

    StreamWork(
        Source source,
        List<Stage> stages,
        Terminal terminal,
        TerminalCall call,
        SourceReader reader,
        Spliterator<?> spliterator) {
      super(source, stages, terminal);
      this.terminal = terminal;
      this.call = call;
      this.reader = reader;
      this.spliterator = spliterator;
    }

    @Override
    protected void runOnJvm(long begin) {
      letThrough.set(call.stream());
      try {
        reader.skip(spliterator, begin);
        if (begin == 0) {
          result = call.repeat();
        } else if (terminal instanceof Terminal.Sum sum) {
          call.addTo(sum);
          result = Endings.resultOf(call, sum);
        } else {
          result = Endings.joined(call, terminal, begin, call.repeat());
        }
        hasResult = true;
      } catch (IllegalAccessException e) {
        throw new AssertionError(e);
      } finally {
        letThrough.set(null);
      }
    }
  }
}
