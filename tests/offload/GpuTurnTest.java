import java.util.Arrays;

/** With the simulator in the place of NVIDIA's driver, so that {@code auto} finds a slow GPU. */
final class GpuTurnTest {
  static void testGpuIsTriedWarmAndLoses() {
    int[] out = new int[1 << 12];
    Runnable call =
        () ->
            Arrays.parallelSetAll(
                out,
                i -> {
                  int x = i;
                  for (int k = 0; k < 400; k++) x = x * x + k;
                  return x;
                });
    call.run();
    int[] expected = out.clone();
    // Only a GPU copies arrays. Its first launch is not judged.
    for (int launch = 0; launch < 2; launch++) {
      PolicyTest.eventually(call, tally -> tally.bytesFromDevice() > 0);
      Harness.equal(expected, out);
    }
    PolicyTest.eventually(call, tally -> tally.bytesFromDevice() == 0);
  }
}
