/** Statements that a few of a stream's items run, and that a device cannot, or not by itself. */
final class RareBranches {
  private final Dice dice;
  private final Draft draft;
  private final int items;

  RareBranches(Dice dice, Draft draft, int items) {
    this.dice = dice;
    this.draft = draft;
    this.items = items;
  }

  /** Once in {@code times} a branch, and otherwise nothing. */
  String perhaps(int times) {
    if (!dice.oneIn(times)) return "";
    return dice.<String>choice()
        .or(2, () -> rarely("job.note(\"item \" + i);"))
        .or(2, this::logging)
        .or(2, this::catching)
        .or(1, this::locking)
        .or(1, this::drawingTicket)
        .or(1, () -> rarely("job.note(\"depth \" + Kit.depth(1000 + i % 500));"))
        .or(1, this::blocking)
        .or(1, this::asking)
        .make();
  }

  String blocking() {
    String channel = dice.name("channel");
    draft.before("IntConsumer %s = job.channelTo(Threads.%s());", channel,
        dice.either("platform", "virtual"));
    return rarely(channel + ".accept(i);");
  }

  /** One item writes, tells another thread, and spins until that thread has written back. */
  String asking() {
    String mailbox = dice.name("mailbox");
    draft.before("Kit.Mailbox %1$s = new Kit.Mailbox();\njob.beside(%1$s::answerIfAsked);",
        mailbox);
    draft.print("letter", mailbox + ".letter");
    return branch("i == " + dice.below(items + 1), """
        %1$s.letter = i + 1;
        %1$s.isAsked = true;
        while (!%1$s.isAnswered) {}
        %1$s.letter *= 3;""".formatted(mailbox));
  }

  /** A statement that throws. */
  String throwing() {
    return dice.either(
        "cells[i].value = 1000 / (i - cells[i].index);",
        "cells[i].row[i + 3] = 1;",
        "cells[i].box.value++;",
        "cells[i].value = new int[~i].length;",
        "cells[i].value = Math.addExact(Integer.MAX_VALUE, i + 1);",
        "if (i >= 0) throw new IllegalStateException(\"item \" + i);");
  }

  private String logging() {
    String logger = dice.name("logger");
    draft.before("Logger %s = job.logger();", logger);
    return rarely(logger + ".info(\"item \" + i);");
  }

  private String catching() {
    return rarely("""
        try {
          %s
        } catch (RuntimeException thrown) {
          job.note(Kit.describe(thrown));
        }""".formatted(throwing()));
  }

  private String locking() {
    String guarded = dice.name("guarded");
    draft.before("long[] %s = {0};", guarded);
    draft.print("guarded", guarded + "[0]");
    return rarely("synchronized (%1$s) { %1$s[0] += i + 1; }".formatted(guarded));
  }

  private String drawingTicket() {
    String tickets = dice.name("tickets");
    draft.before("AtomicInteger %s = new AtomicInteger();", tickets);
    return rarely("job.note(\"ticket \" + %s.getAndIncrement());".formatted(tickets));
  }

  private String rarely(String statements) {
    int period = items / dice.between(1, 12) + 2;
    return branch("i %% %d == %d".formatted(period, dice.below(period)), statements);
  }

  private static String branch(String condition, String statements) {
    return "if (" + condition + ") {\n" + statements.indent(2) + "}\n";
  }
}
