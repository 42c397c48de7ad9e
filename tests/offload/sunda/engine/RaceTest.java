package sunda.engine;

import java.util.ArrayList;
import java.util.List;

/** The choice among runners, with made-up times. It is the only test that has a GPU to choose. */
final class RaceTest {
  private static final long ITEMS = 1000;
  private static final int NEVER = 99;

  /** Times are in microseconds. The GPU is ready from call {@code gpuFrom} on, counting from 1. */
  private record Machine(long jvm, long near, long nearKernel, long gpu, int gpuFrom) {
    void expect(Race race, String runners) {
      expect(race, /* hasLanes= */ true, runners);
    }

    void expect(Race race, boolean hasLanes, String runners) {
      Race.Times nearTimes = new Race.Times(near * 1000, nearKernel * 1000, hasLanes);
      List<String> chosen = new ArrayList<>();
      while (chosen.size() < runners.split(" ").length) {
        Race.Runner runner = race.next(() -> chosen.size() + 1 >= gpuFrom);
        switch (runner) {
          case JVM -> race.recordJvm(jvm * 1000, ITEMS);
          case NEAR -> race.recordLaunch(runner, nearTimes, ITEMS);
          case GPU -> race.recordLaunch(runner, new Race.Times(gpu * 1000, 0, false), ITEMS);
        }
        chosen.add(runner.name());
      }
      if (!String.join(" ", chosen).equals(runners)) throw new AssertionError(chosen);
    }
  }

  static void testFastestWins() {
    new Machine(9000, 1000, 990, 0, NEVER).expect(Race.sundaFirst(), "NEAR JVM NEAR JVM NEAR NEAR");
    new Machine(900, 1000, 990, 0, NEVER).expect(Race.sundaFirst(), "NEAR JVM NEAR JVM JVM JVM");
    new Machine(9000, 1000, 990, 500, 1).expect(Race.sundaFirst(), "NEAR GPU JVM JVM GPU GPU");
    new Machine(9000, 1000, 990, 5000, 1).expect(Race.sundaFirst(), "NEAR GPU JVM JVM NEAR NEAR");
    new Machine(1, 1000, 990, 500, 1).expect(Race.amongDevices(), "NEAR GPU GPU");
  }

  static void testCallThatWasNoTrialCounts() {
    Race race = Race.sundaFirst();
    race.forgoTrial();
    new Machine(9000, 1000, 990, 0, NEVER).expect(race, "NEAR JVM NEAR NEAR NEAR");
  }

  static void testLateGpuGetsOneTurn() {
    new Machine(9000, 1000, 990, 500, 4).expect(Race.sundaFirst(), "NEAR JVM NEAR GPU GPU GPU");
    new Machine(9000, 1000, 990, 5000, 6)
        .expect(Race.sundaFirst(), "NEAR JVM NEAR JVM NEAR GPU NEAR");
  }

  static void testShortKernelIsNotWorthAGpu() {
    new Machine(900, 50, 45, 1, 1).expect(Race.sundaFirst(), "NEAR JVM NEAR JVM NEAR NEAR");
  }

  static void testLongRunOnTheJvmIsNotRepeated() {
    new Machine(300_000, 1000, 990, 0, NEVER).expect(Race.sundaFirst(), "NEAR JVM NEAR NEAR NEAR");
  }

  static void testKernelWithoutLanesCannotAffordMuchCopying() {
    Machine copying = new Machine(9000, 1000, 600, 0, NEVER);
    copying.expect(Race.jvmFirst(40), /* hasLanes= */ true, "JVM JVM NEAR NEAR NEAR");
    copying.expect(Race.jvmFirst(40), /* hasLanes= */ false, "JVM JVM NEAR NEAR JVM");
    new Machine(9000, 1000, 990, 0, NEVER)
        .expect(Race.sundaFirst(), /* hasLanes= */ false, "NEAR JVM NEAR JVM NEAR");
  }

  static void testColdJvmIsCreditedAgainstCopying() {
    new Machine(2000, 1000, 20, 0, NEVER).expect(Race.jvmFirst(40), "JVM JVM NEAR NEAR JVM JVM");
    new Machine(300_000, 1000, 20, 0, NEVER).expect(Race.jvmFirst(40), "JVM NEAR NEAR NEAR NEAR");
  }

  static void testQuickJvmIsNotChallenged() {
    new Machine(30, 1, 1, 1, 1).expect(Race.jvmFirst(40), "JVM JVM JVM JVM JVM");
    new Machine(100, 900, 9, 1, 1).expect(Race.jvmFirst(40), "JVM JVM NEAR JVM JVM");
  }

  static void testGpuThatFailsIsDropped() {
    Race race = Race.amongDevices();
    Machine machine = new Machine(1, 1000, 990, 500, 1);
    machine.expect(race, "NEAR GPU GPU");
    race.withdrawGpu();
    machine.expect(race, "NEAR NEAR");
  }
}
