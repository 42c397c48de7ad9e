package sunda.agent;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
import java.util.Spliterator;
import java.util.concurrent.ForkJoinTask;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import sunda.engine.Captures;
import sunda.engine.Contest;
import sunda.engine.Engine;
import sunda.engine.Pipeline;
import sunda.engine.Site;
import sunda.engine.SiteNames;
import sunda.engine.Source;
import sunda.engine.Stage;
import sunda.engine.Target;
import sunda.engine.Terminal;

/** Gives the engine each parallel stream that can be one kernel. */
final class ParallelStreams implements Function<Object[], Object> {
  private final Engine engine;
  private final Target target;
  private final StreamReader streams = new StreamReader();
  private final Shortcuts shortcuts;
  private final ClassValue<Optional<SourceReader>> sources;

  ParallelStreams(Engine engine) {
    this.engine = engine;
    sources = new ClassValue<>() {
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
    Predicate<Field> opener = new Predicate<>() {
      @Override
      public boolean test(Field field) {
        Internals.open(field);
        return true;
      }
    };
    Captures captures = new Captures(opener);
    shortcuts = new Shortcuts(streams, captures);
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
    if (count < 0)
      return leave(call, "its source is no range, array or ArrayList");
    String obstacle = target.whyOnJvm(count);
    if (obstacle != null)
      return leave(call, obstacle);
    if (!target.keepsArrays() && shortcuts.waives(call, spliterator.getClass(), count)) {
      return call.packed();
    }
    return offer(call, spliterator, reader, count);
  }

  private Object offer(TerminalCall call, Spliterator<?> spliterator, SourceReader reader,
      long count) throws IllegalAccessException {
    List<Stage> stages = streams.stagesOf(call.stream());
    if (stages == null)
      return leave(call, "it has an operation other than a map or a filter");
    if (!Endings.isFused(call, stages, count)) {
      return leave(call, "this form of its terminal operation is not fused");
    }
    Source source = reader.read(spliterator, count);
    if (source == null)
      return leave(call, "its list is of a subclass, or has been modified");
    Object array = null;
    if (call.name().equals("toArray")) {
      array = Endings.newArray(call, (int) count);
      if (array == null || Array.getLength(array) != count) {
        return ((Stream<?>) call.stream()).toArray(new Endings.Generated((Object[]) array));
      }
    }

    Pipeline work = new StreamWork(source, stages, Endings.terminalOf(call, array));
    Site site = target.siteOf(work);
    streams.markConsumed(call.stream());
    Object result = site.run(work).result();
    reader.exhaust(spliterator, count);
    Contest contest = site.contestFor(count);
    if (contest.isShortOnJvm(count))
      shortcuts.add(call, spliterator.getClass(), count, contest);
    return result;
  }

  private Object leave(TerminalCall call, String reason) {
    target.bringArraysHome();
    if (engine.isVerbose()) {
      engine.explainOnce(SiteNames.ofCaller() + ": the stream is left to the JVM: " + reason);
    }
    return call.packed();
  }

  private static final class StreamWork extends Pipeline {
    StreamWork(Source source, List<Stage> stages, Terminal terminal) {
      super(source, stages, terminal);
    }

    @Override
    protected int leafTarget() {
      return ForkJoinTask.inForkJoinPool() ? super.leafTarget() : StreamReader.COMMON_LEAF_TARGET;
    }
  }
}
