package sunda.engine;

/** A device, which is opened when it is first needed and then stays open. */
final class Device {
  private final Engine engine;
  private final String name;
  private final boolean isGpu;
  private volatile long handle;
  private Refusal absence;

  Device(Engine engine, String name) {
    this.engine = engine;
    this.name = name;
    isGpu = name.startsWith("cuda") || name.startsWith("hsa");
  }

  String name() {
    return name;
  }

  /** A simulator counts. */
  boolean isGpu() {
    return isGpu;
  }

  boolean isOpen() {
    return handle != 0;
  }

  synchronized long open() throws Refusal {
    if (handle != 0)
      return handle;
    if (absence != null)
      throw absence;
    try {
      long session = engine.session();
      if (name.endsWith("-sim")) {
        engine.libraries.load("libsunda_" + name.replace('-', '_') + ".so");
      }
      handle = Native.openDevice(session, name);
      return handle;
    } catch (Refusal e) {
      absence = e;
      throw e;
    }
  }
}
