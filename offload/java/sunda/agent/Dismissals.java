package sunda.agent;

import sunda.engine.Captures;
import sunda.engine.Target;

/**
 * The streams that have been left to the JVM for good. Finding a stream's site takes a fifth as
 * long as a short stream runs, so they are known here by a hash of their classes. Two that shared
 * one would both stay on the JVM, which is never wrong.
 */
final class Dismissals {
  private static final int SLOTS = 1024;

  /** The hashes are equal unless a lambda has captured another, which is slower to look for. */
  private record Dismissal(long shallowHash, long deepHash, long mostItems) {}

  private final Dismissal[] table = new Dismissal[SLOTS];
  private final StreamReader streams;
  private final Captures captures;

  Dismissals(StreamReader streams, Captures captures) {
    this.streams = streams;
    this.captures = captures;
  }

  boolean covers(TerminalCall call, Class<?> source, long items) throws IllegalAccessException {
    long hash = hashOf(call, source, items, /* isDeep= */ false);
    Dismissal known = table[(int) hash & SLOTS - 1];
    if (known == null || known.shallowHash != hash || items > known.mostItems) return false;
    return known.deepHash == hash || known.deepHash == hashOf(call, source, items, true);
  }

  /** That covers the smaller calls of the same size class too. */
  void add(TerminalCall call, Class<?> source, long items) throws IllegalAccessException {
    long hash = hashOf(call, source, items, /* isDeep= */ false);
    table[(int) hash & SLOTS - 1] = new Dismissal(hash, hashOf(call, source, items, true), items);
  }

  private long hashOf(TerminalCall call, Class<?> source, long items, boolean isDeep)
      throws IllegalAccessException {
    long hash = mix(source.hashCode(), Target.sizeClassOf(items));
    hash = mix(hash, call.name().hashCode() + call.argumentCount());
    if (call.argumentCount() > 0) hash = mix(hash, hashOf(call.function(), isDeep));
    for (Object at = call.stream(), next; (next = streams.upstreamOf(at)) != null; at = next) {
      hash = mix(mix(hash, at.getClass().hashCode()), hashOf(streams.functionOf(at), isDeep));
    }
    return hash;
  }

  private int hashOf(Object function, boolean isDeep) {
    if (function == null) return 0;
    return isDeep ? captures.hashOfClasses(function) : function.getClass().hashCode();
  }

  private static long mix(long hash, int part) {
    return Long.rotateLeft(hash * 0x9E3779B97F4A7C15L, Integer.SIZE) + part;
  }
}
