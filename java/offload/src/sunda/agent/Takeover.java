package sunda.agent;

import java.util.function.Function;
import sunda.engine.Engine;

/** What the patched terminal operations call. It puts off all set-up until the first one does. */
final class Takeover implements Function<Object[], Object> {
  private volatile Function<Object[], Object> streams;

  @Override
  public Object apply(Object[] call) {
    // One may be installed at any time, and would judge Sunda's frames and not only the program's.
    if (Agent.hasSecurityManager())
      return call;
    return (streams != null ? streams : start()).apply(call);
  }

  private synchronized Function<Object[], Object> start() {
    try {
      if (streams == null)
        streams = new ParallelStreams(Engine.instance());
    } catch (LinkageError e) {
      Engine.instance().giveUp("Sunda does not know the streams of this JDK: " + e);
      streams = Function.<Object[]>identity()::apply;
    }
    return streams;
  }
}
