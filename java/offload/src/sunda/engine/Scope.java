package sunda.engine;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The arrays that one thread keeps on one device. See java/offload/jni/scope_host.h. */
public final class Scope {
  final Device device;
  private final Scopes scopes;
  private final Scope outer;
  private final List<Object> arrays = new ArrayList<>();
  private long handle;
  private Report.Entry lastUser;
  private boolean isClosed;

  Scope(Scopes scopes, Scope outer, Device device, Object[] kept) {
    this.scopes = scopes;
    this.outer = outer;
    this.device = device;
    for (Object array : kept) {
      Class<?> element = array.getClass().componentType();
      if (element == null || !element.isPrimitive()) {
        throw new IllegalArgumentException(
            "only arrays of primitives can be kept, not a " + array.getClass().getSimpleName());
      }
    }
    Collections.addAll(arrays, kept);
    if (outer == null)
      return;
    outer.bringHome();
    if (outer.device == device)
      arrays.addAll(outer.arrays);
  }

  /** {@code user} is charged for the next download. */
  long handleFor(long session, Report.Entry user) throws Refusal {
    if (handle == 0)
      handle = Native.openScope(session, device.open(), arrays.toArray());
    lastUser = user;
    return handle;
  }

  void bringHome() {
    if (handle != 0)
      lastUser.addDownload(Native.bringHome(handle));
  }

  public void sync() {
    checkInnermost();
    bringHome();
  }

  public void close() {
    if (isClosed)
      return;
    checkInnermost();
    isClosed = true;
    scopes.close(outer);
    try {
      bringHome();
    } finally {
      if (handle != 0)
        Native.closeScope(handle);
    }
  }

  private void checkInnermost() {
    if (scopes.current() != this) {
      throw new IllegalStateException("this is not the innermost residency scope of this thread");
    }
  }
}
