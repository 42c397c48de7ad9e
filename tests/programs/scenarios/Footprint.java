import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;

/** A program that fits under {@code java} fits under Sunda, whatever the size of its data. */
final class Footprint {
  private static final class Spring {
    double position;
    double speed;

    void advance() {
      for (int step = 0; step < 8; step++) {
        speed -= position / 64;
        position += speed / 64;
      }
    }
  }

  private Footprint() {}

  /** The heap has room for one result. In the second stream, one item in 16 leaves the device. */
  @Scenario(heapMegabytes = 260)
  static void largeResult() {
    double[][] table = {{1, 2}, {3, 4}};
    collect(i -> table[i & 1][i >> 1 & 1] + i);
    collect(i -> i % 16 == 0 ? Thread.currentThread().getPriority() * 0 : i);
  }

  private static void collect(IntToDoubleFunction function) {
    System.gc();
    double[] result = Stage.indices(20_000_000 * Stage.scale()).mapToDouble(function).toArray();
    for (int i = 0; i < result.length; i += 1009) Stage.equal(function.applyAsDouble(i), result[i]);
  }

  @Scenario(heapMegabytes = 220, options = "-XX:+ExitOnOutOfMemoryError")
  static void manyObjects() {
    int count = 3_000_000 * Stage.scale();
    List<Spring> springs = new ArrayList<>(count);
    for (int k = 0; k < count; k++) springs.add(new Spring());
    Spring model = new Spring();
    model.position = 1;
    for (Spring spring : springs) spring.position = 1;
    for (int call = 0; call < 2; call++) {
      springs.parallelStream().forEach(spring -> spring.advance());
      model.advance();
    }
    Stage.check(springs.stream().allMatch(spring -> spring.position == model.position), "a spring");
  }

  /** Nearly every query is a new combination of lambdas' classes, and so a site of its own. */
  @Scenario(heapMegabytes = 32)
  static void manySites() {
    SplittableRandom random = new SplittableRandom(1);
    int[] values = random.ints(2000, 0, 1000).toArray();
    for (int request = 0; request < 3000 * Stage.scale(); request++) {
      IntPredicate query = condition(random);
      for (int k = 0; k < 6; k++) {
        query = random.nextBoolean()
            ? query.and(condition(random))
            : query.or(condition(random).negate());
      }
      long count = Arrays.stream(values).parallel().filter(query).count();
      if (request % 16 == 0) Stage.equal(Arrays.stream(values).filter(query).count(), count);
    }
  }

  private static IntPredicate condition(SplittableRandom random) {
    int operand = random.nextInt(1, 1000);
    return switch (random.nextInt(5)) {
      case 0 -> value -> value < operand;
      case 1 -> value -> value % operand < 3;
      case 2 -> value -> (value & operand) == 0;
      case 3 -> value -> value / 7 != operand;
      default -> value -> value * value > operand;
    };
  }
}
