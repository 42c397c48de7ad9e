package sunda.agent;

import sunda.engine.Captures;
import sunda.engine.Contest;
import sunda.engine.Target;

/**
 * Spares short streams that the JVM runs the search for their site, which would add a fifth to
 * their time. They are known here by a hash of their classes. Two that shared one would both be
 * left to the JVM, which is never wrong.
 */
final class Shortcuts {
  private static final int SLOTS = 1024;

  /** The hashes are equal unless a lambda has captured another, which is slower to look for. */
  private record Shortcut(long shallowHash, long deepHash, Contest contest) {}

  private final Shortcut[] table = new Shortcut[SLOTS];
  private final StreamReader streams;
  private final Captures captures;

  Shortcuts(StreamReader streams, Captures captures) {
    this.streams = streams;
    this.captures = captures;
  }

  /** As {@link Contest#waives}. */
  boolean waives(TerminalCall call, Class<?> source, long items) throws IllegalAccessException {
    long hash = hashOf(call, source, items, /* isDeep= */ false);
    Shortcut known = table[(int) hash & SLOTS - 1];
    if (known == null || known.shallowHash != hash)
      return false;
    boolean isIt = known.deepHash == hash || known.deepHash == hashOf(call, source, items, true);
    return isIt && known.contest.waives(items);
  }

  void add(TerminalCall call, Class<?> source, long items, Contest contest)
      throws IllegalAccessException {
    long hash = hashOf(call, source, items, /* isDeep= */ false);
    table[(int) hash & SLOTS - 1] = new Shortcut(hash, hashOf(call, source, items, true), contest);
  }

  private long hashOf(TerminalCall call, Class<?> source, long items, boolean isDeep)
      throws IllegalAccessException {
    long hash = mix(source.hashCode(), Target.sizeClassOf(items));
    hash = mix(hash, call.name().hashCode() + call.argumentCount());
    if (call.argumentCount() > 0)
      hash = mix(hash, hashOf(call.function(), isDeep));
    for (Object at = call.stream(), next; (next = streams.upstreamOf(at)) != null; at = next) {
      hash = mix(mix(hash, at.getClass().hashCode()), hashOf(streams.functionOf(at), isDeep));
    }
    return hash;
  }

  private int hashOf(Object function, boolean isDeep) {
    if (function == null)
      return 0;
    return isDeep ? captures.hashOfClasses(function) : function.getClass().hashCode();
  }

  private static long mix(long hash, int part) {
    return Long.rotateLeft(hash * 0x9E3779B97F4A7C15L, Integer.SIZE) + part;
  }
}
