package sunda.engine;

import java.lang.ref.Cleaner;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import sunda.OffloadException;

/** What the agent and the explicit API share. A JVM has one. */
public final class Engine {
  // As lambdas, these two would add 20 ms to a program's first launch.
  private static final class FieldOpener implements Predicate<Field> {
    @Override
    public boolean test(Field field) {
      return field.trySetAccessible();
    }
  }

  private record Release(long kernel) implements Runnable {
    @Override
    public void run() {
      Native.release(kernel);
    }
  }

  private static Engine instance;

  final Settings settings;
  final NativeLibraries libraries = new NativeLibraries();
  final GpuSearch gpu = new GpuSearch(this);
  final Scopes scopes = new Scopes();
  private final Report report;
  private final Map<String, Device> devices = new ConcurrentHashMap<>();
  private final Map<String, Target> explicitTargets = new ConcurrentHashMap<>();
  private final Set<String> explained = ConcurrentHashMap.newKeySet();
  private volatile long session;
  private Cleaner cleaner;

  private Engine(Settings settings) {
    this.settings = settings;
    report = settings.report() != null ? new Report(settings.report()) : null;
    if (report != null) Runtime.getRuntime().addShutdownHook(report);
    if (settings.dump() == null) return;
    try {
      Native.startDumps(session(), settings.dump(), Settings.dumpFilter(), Settings.dumpSources());
    } catch (Refusal e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  /** Throws {@link IllegalArgumentException} if the system properties are wrong. */
  public static synchronized Engine instance() {
    if (instance == null) instance = new Engine(Settings.fromSystemProperties());
    return instance;
  }

  /** For the streams of a program that knows nothing of Sunda. */
  public Target newAutomaticTarget(Captures captures) {
    return newTarget(settings.device(), !settings.require(), /* sharesHeap= */ true, captures);
  }

  /** For the explicit API. {@code auto} is as the system properties say. */
  public Target explicitTarget(String name) {
    boolean isNamed = !Settings.checkDevice(name).equals(Settings.AUTO);
    try {
      if (isNamed) device(name).open();
    } catch (Refusal e) {
      throw new OffloadException(e.getMessage());
    }
    if (!explicitTargets.containsKey(name)) {
      explicitTargets.putIfAbsent(
          name,
          newTarget(
              isNamed ? name : settings.device(),
              !isNamed && !settings.require(),
              /* sharesHeap= */ false,
              new Captures(new FieldOpener())));
    }
    return explicitTargets.get(name);
  }

  private Target newTarget(String name, boolean choosesJvm, boolean sharesHeap, Captures captures) {
    boolean isAuto = name.equals(Settings.AUTO);
    Device near = device(isAuto ? "cpu" : name);
    return new Target(this, near, isAuto, choosesJvm, sharesHeap, captures);
  }

  Device device(String name) {
    // The first stream comes here, however short, and a lambda would cost it a millisecond.
    if (!devices.containsKey(name)) devices.putIfAbsent(name, new Device(this, name));
    return devices.get(name);
  }

  /** The first call loads the native library. */
  long session() throws Refusal {
    if (session != 0) return session;
    synchronized (this) {
      libraries.load("libsunda_jni.so");
      if (session == 0) session = Native.connect();
      return session;
    }
  }

  /** Frees a native kernel once its owner is unreachable. */
  synchronized void releaseAfter(Object owner, long kernel) {
    if (cleaner == null) cleaner = Cleaner.create();
    cleaner.register(owner, new Release(kernel));
  }

  Report.Entry newReportEntry(String site, Device device) {
    Report.Entry entry = new Report.Entry(site, device.name());
    if (report != null) report.add(entry);
    return entry;
  }

  /** For what keeps a whole kind of stream on the JVM. */
  public void giveUp(String reason) {
    if (settings.require()) throw new OffloadException(reason);
    explain(reason);
  }

  public boolean isVerbose() {
    return settings.verbose();
  }

  void explain(String text) {
    if (isVerbose()) System.err.println("sunda: " + text);
  }

  /** For a decision that every call would repeat. */
  public void explainOnce(String text) {
    if (isVerbose() && explained.add(text)) explain(text);
  }
}
