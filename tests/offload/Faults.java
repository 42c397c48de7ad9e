import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import sunda.OffloadException;
import sunda.Residency;
import sunda.Sunda;

/** The program that faults_test.sh runs. It says of each stream how it ended. */
@SuppressWarnings("try")
public final class Faults {
  private static final int N = 2048;

  private Faults() {}

  public static void main(String[] args) {
    System.out.println(
        Stream.<Function<Mode, int[]>>of(Faults::resident, Faults::sum, Faults::fill)
            .map(Faults::ending)
            .collect(Collectors.joining(" ")));
  }

  private static String ending(Function<Mode, int[]> stream) {
    try {
      int[] actual;
      // In a scope the device gets the whole of each call, so its faults come at known places.
      try (Residency scope = Sunda.auto().keep()) {
        actual = stream.apply(new Mode(true));
      }
      return Arrays.equals(actual, stream.apply(new Mode(false))) ? "right" : "wrong";
    } catch (OffloadException e) {
      return e.getMessage().contains(" failed") ? "reported" : e.toString();
    }
  }

  private static int mix(int seed) {
    int state = seed;
    for (int round = seed & 7; round >= 0; round--) state = state * 1664525 + 1013904223;
    return state;
  }

  private static int[] resident(Mode mode) {
    int[] array = new int[N];
    try (Residency resident = Sunda.auto().keep(array)) {
      for (int step = 0; step < 2; step++) mode.range(N).forEach(i -> array[i] += mix(i));
    }
    return array;
  }

  private static int[] sum(Mode mode) {
    return new int[] {mode.range(N).map(Faults::mix).sum()};
  }

  private static int[] fill(Mode mode) {
    int[] array = new int[N];
    mode.range(N).forEach(i -> array[i] = mix(i));
    return array;
  }
}
