package sunda.engine;

/** Bounds the native memory of kernels, by evicting the one that has gone unused for longest. */
final class CodeCache {
  private static final int CAPACITY = 512;

  private final Code[] slots = new Code[CAPACITY];
  private volatile long additions;

  /** A clock that is cheap to read, and ticks whenever it matters. */
  long now() {
    return additions;
  }

  synchronized void add(Code code) {
    int slot = (int) Math.min(additions, CAPACITY);
    if (slot == CAPACITY) {
      slot = 0;
      for (int i = 1; i < CAPACITY; i++) {
        if (slots[i].lastUse < slots[slot].lastUse)
          slot = i;
      }
      slots[slot].evict();
    }
    code.lastUse = ++additions;
    slots[slot] = code;
  }
}
