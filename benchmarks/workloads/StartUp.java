import java.util.stream.IntStream;

/** A process that has no stream, one that is too short to compile, or one that is just compiled. */
public final class StartUp {
  private StartUp() {}

  public static void main(String[] args) {
    if (args[0].equals("noStream")) return;
    int[] squares = new int[args[0].equals("tinyStream") ? 100 : 100_000];
    IntStream.range(0, squares.length).parallel().forEach(i -> squares[i] = i * i);
  }
}
