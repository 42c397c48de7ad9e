package sunda.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import sunda.engine.Contest.Runner;

/** The standings, with made-up times. */
public final class ContestTest {
  private static final long MILLISECOND = 1_000_000;

  private ContestTest() {}

  private static void check(boolean holds, Object context) {
    if (!holds)
      throw new AssertionError(context);
  }

  /** A site whose chunks take a millisecond on the JVM. */
  private static final class Simulation {
    final Contest contest = new Contest(Runner.JVM);
    /** Of a chunk, by runner. */
    final double[] costs = {1, 1, Double.NaN};
    double spent;
    double onJvmAlone;

    void run(int chunks) {
      for (int i = 0; i < chunks; i++) {
        for (Runner runner : Runner.values()) {
          if (!Double.isNaN(costs[runner.ordinal()]))
            duel(runner);
        }
        take(contest.leader(), 1);
      }
    }

    private void duel(Runner challenger) {
      Runner leader = contest.beginDuel(challenger);
      if (leader == null)
        return;
      double chunks = (double) contest.chunkNanos() / MILLISECOND;
      double excess = take(challenger, chunks) - take(leader, chunks);
      contest.recordMargin(costs[leader.ordinal()] / costs[challenger.ordinal()]);
      if (excess < 0) {
        contest.recordVictory(challenger);
      } else {
        contest.recordDefeat(challenger, (long) excess);
      }
      contest.endDuel();
    }

    private double take(Runner runner, double chunks) {
      double nanos = costs[runner.ordinal()] * chunks * MILLISECOND;
      contest.recordLaunch((long) nanos);
      spent += nanos;
      onJvmAlone += costs[0] * chunks * MILLISECOND;
      return nanos;
    }
  }

  static void testTheFasterRunnerGetsNearlyAll() {
    for (double kernel : new double[] {0.02, 0.3, 0.9, 1.1, 4, 100}) {
      Simulation site = new Simulation();
      site.costs[1] = kernel;
      site.run(20_000);
      double best = Math.min(kernel, 1) * site.onJvmAlone;
      check(site.spent < 1.03 * best + 30 * MILLISECOND, kernel + ": " + site.spent / best);
    }
  }

  static void testOnlyCloseDuelsGrowLonger() {
    Contest contest = new Contest(Runner.JVM);
    long shortest = contest.chunkNanos();
    for (double speedUp : new double[] {0.1, 10, Double.NaN}) contest.recordMargin(speedUp);
    check(contest.chunkNanos() == shortest, contest.chunkNanos());
    for (int duel = 0; duel < 9; duel++) contest.recordMargin(0.9);
    check(contest.chunkNanos() == 2 * MILLISECOND, contest.chunkNanos());
    for (int duel = 0; duel < 3; duel++) contest.recordMargin(0.1);
    check(contest.chunkNanos() == shortest, contest.chunkNanos());
  }

  static void testNoChangeOfDataMakesItSlower() {
    SplittableRandom random = new SplittableRandom(1);
    for (int history = 0; history < 200; history++) {
      Simulation site = new Simulation();
      site.costs[1] = 0.2;
      site.run(200 + random.nextInt(2000));
      check(site.contest.leader() == Runner.NEAR, history);
      site.costs[1] = 1 + 20 * random.nextDouble();
      site.run(random.nextInt(2000));
      check(site.spent < 1.05 * site.onJvmAlone + 50 * MILLISECOND, history);
    }
  }

  static void testALoserComesBack() {
    Simulation site = new Simulation();
    site.costs[1] = 3;
    site.run(10_000);
    check(site.contest.leader() == Runner.JVM, "the slower one leads");
    site.costs[1] = 0.2;
    site.run(3000);
    check(site.contest.leader() == Runner.NEAR, "the kernel had no retry");
  }

  static void testALateGpuGetsItsTurn() {
    Simulation site = new Simulation();
    site.costs[1] = 3;
    site.run(5000);
    site.costs[2] = 0.1;
    site.run(2);
    check(site.contest.leader() == Runner.GPU, site.contest.leader());
    site.contest.recordRefusal(Runner.GPU, 0, Runner.JVM);
    check(site.contest.leader() == Runner.JVM && !site.contest.isDue(Runner.GPU), "it still leads");
  }

  static void testJvmGetsAWholeCallWhenTheDuelsMayMislead() {
    Audit audit = new Audit();
    for (double cost : new double[] {5, 30, 5, 30}) audit.recordKernelCall(cost, 10);
    check(!audit.begin(0), "one slow call is enough");
    audit.recordKernelCall(40, 10);
    check(audit.begin(0) && !audit.begin(0), "not one call");
    check(audit.recordJvmCall(20, 1000, 0) > 0, "the slower kernel has won");

    for (int call = 0; call < 2; call++) audit.recordKernelCall(30, 10);
    check(audit.begin(0) && audit.recordJvmCall(90, 1000, 0) < 0, "the faster kernel has lost");
    for (int call = 0; call < 2; call++) audit.recordKernelCall(30, 10);
    check(!audit.begin(30 * 60_000) && audit.begin(40 * 60_000), "the retry is not rare");
  }

  static void testOneLuckyChunkDecidesNothing() {
    Contest contest = new Contest(Runner.JVM);
    List<Boolean> takesLead = new ArrayList<>();
    takesLead.add(contest.recordVictory(Runner.NEAR));
    contest.recordDefeat(Runner.NEAR, 0);
    takesLead.add(contest.recordVictory(Runner.NEAR));
    takesLead.add(contest.recordVictory(Runner.NEAR));
    check(takesLead.equals(List.of(false, false, true)), takesLead);
  }
}
