import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** All the chance in one program, and its mix of features. */
final class Dice {
  private final SplittableRandom random;
  private final Map<Feature, Integer> weights = new EnumMap<>(Feature.class);
  private int names;

  Dice(long seed) {
    random = new SplittableRandom(seed);
    for (Feature feature : Feature.values()) {
      weights.put(feature, below(100) < feature.percent ? between(1, 4) : 0);
    }
  }

  /** From 1 to 4, or 0 if the program lacks the feature. */
  int weight(Feature feature) {
    return weights.get(feature);
  }

  boolean has(Feature feature) {
    return weight(feature) > 0;
  }

  /** True once in {@code times}, if the feature has its greatest weight. */
  boolean sometimes(Feature feature, int times) {
    return below(4 * times) < weight(feature);
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  int between(int lowest, int highest) {
    return random.nextInt(lowest, highest + 1);
  }

  boolean oneIn(int times) {
    return below(times) == 0;
  }

  /** Null if there is none. */
  <T> T among(List<T> options) {
    return options.isEmpty() ? null : options.get(below(options.size()));
  }

  /** The same, but later ones are likelier. */
  <T> T amongRecent(List<T> options) {
    int size = options.size();
    return size == 0 ? null : options.get(Math.max(below(size), below(size)));
  }

  String either(String... options) {
    return among(List.of(options));
  }

  <T> List<T> several(int fewest, int most, Supplier<T> each) {
    return new ArrayList<>(Stream.generate(each).limit(between(fewest, most)).toList());
  }

  /** Unique in the program. */
  String name(String stem) {
    return stem + ++names;
  }

  <T> Choice<T> choice() {
    return new Choice<>();
  }

  /** Weighted ways to make something. One that gives null does not apply, so another is tried. */
  final class Choice<T> {
    private record Way<T>(int weight, Supplier<T> make) {}

    private final List<Way<T>> ways = new ArrayList<>();

    Choice<T> or(int weight, Supplier<T> make) {
      if (weight > 0) ways.add(new Way<>(weight, make));
      return this;
    }

    Choice<T> or(Feature feature, int factor, Supplier<T> make) {
      return or(factor * weight(feature), make);
    }

    /** Null if no way applies. */
    T find() {
      while (!ways.isEmpty()) {
        int point = below(ways.stream().mapToInt(Way::weight).sum());
        int index = 0;
        while ((point -= ways.get(index).weight()) >= 0) index++;
        T made = ways.remove(index).make().get();
        if (made != null) return made;
      }
      return null;
    }

    T make() {
      return Objects.requireNonNull(find());
    }
  }
}
