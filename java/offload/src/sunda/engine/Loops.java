package sunda.engine;

import java.util.List;

/** The explicit API's one-dimensional work, as pipelines. */
public final class Loops {
  private Loops() {}

  public static Work overRange(int count, Object body) {
    return new Pipeline(range(count), List.of(), new ForEach(int.class, body));
  }

  public static Work overArray(Object[] array, Object body) {
    Source source = Source.ofArray(array, 0, array.length);
    return new Pipeline(source, List.of(), new ForEach(Object.class, body));
  }

  /** {@code map} gives values of the type {@code element}. */
  public static Work reduce(int count, Stage map, Class<?> element, Object identity, Object op) {
    Terminal fold = new Reduce(element, op, Reduce.Form.IDENTITY_ONCE, identity);
    return new Pipeline(range(count), List.of(map), fold);
  }

  private static Source range(int count) {
    return new Source(int.class, null, 0, Grid.checkSize(count));
  }
}
