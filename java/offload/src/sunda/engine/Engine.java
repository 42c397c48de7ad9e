package sunda.engine;

import java.lang.reflect.Field;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import sunda.OffloadException;

/** What the agent and the explicit API share. A JVM has one. */
public final class Engine {
  // As a lambda, this would add 20 ms to a program's first launch.
  private static final class FieldOpener implements Predicate<Field> {
    @Override
    public boolean test(Field field) {
      return field.trySetAccessible();
    }
  }

  private static Engine instance;

  final Settings settings;
  final NativeLibraries libraries = new NativeLibraries();
  final GpuSearch gpu = new GpuSearch(this);
  final Scopes scopes = new Scopes();
  final Background background = new Background("Sunda compiler");
  final CodeCache codeCache = new CodeCache();
  /** The workers of {@code cpu} serve one launch at a time. */
  final AtomicInteger parallelLaunches = new AtomicInteger();

  private final Report report;
  private final Map<String, Device> devices = new ConcurrentHashMap<>();
  private final Map<String, Target> explicitTargets = new ConcurrentHashMap<>();
  private final Set<String> explained = ConcurrentHashMap.newKeySet();
  private volatile long session;

  private Engine(Settings settings) {
    this.settings = settings;
    report = settings.report() != null ? new Report(settings.report()) : null;
    if (report != null)
      Runtime.getRuntime().addShutdownHook(report);
    if (settings.dump() == null)
      return;
    try {
      Native.startDumps(session(), settings.dump(), Settings.dumpFilter(), Settings.dumpSources());
    } catch (Refusal e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  /** Throws {@link IllegalArgumentException} if the system properties are wrong. */
  public static synchronized Engine instance() {
    if (instance == null)
      instance = new Engine(Settings.fromSystemProperties());
    return instance;
  }

  /** For the streams of a program that knows nothing of Sunda. */
  public Target newAutomaticTarget(Captures captures) {
    return new Target(this, null, captures);
  }

  /** For the explicit API. {@code auto} is as the system properties say. */
  public Target explicitTarget(String name) {
    boolean isNamed = !Settings.checkDevice(name).equals(Settings.AUTO);
    try {
      if (isNamed)
        device(name).open();
    } catch (Refusal e) {
      throw new OffloadException(e.getMessage());
    }
    if (!explicitTargets.containsKey(name)) {
      Captures captures = new Captures(new FieldOpener());
      explicitTargets.putIfAbsent(name, new Target(this, isNamed ? name : null, captures));
    }
    return explicitTargets.get(name);
  }

  Device device(String name) {
    // The first stream comes here, however short, and a lambda would cost it a millisecond.
    if (!devices.containsKey(name))
      devices.putIfAbsent(name, new Device(this, name));
    return devices.get(name);
  }

  /** The first call loads the native library. */
  long session() throws Refusal {
    if (session != 0)
      return session;
    synchronized (this) {
      libraries.load("libsunda_jni.so");
      if (session == 0)
        session = Native.connect();
      return session;
    }
  }

  boolean isReported() {
    return report != null;
  }

  Report.Entry newReportEntry(String site, Device device) {
    Report.Entry entry = new Report.Entry(site, device.name());
    if (report != null)
      report.add(entry);
    return entry;
  }

  /** For what keeps a whole kind of stream on the JVM. */
  public void giveUp(String reason) {
    if (settings.require())
      throw new OffloadException(reason);
    explain(reason);
  }

  public boolean isVerbose() {
    return settings.verbose();
  }

  void explain(String text) {
    if (isVerbose())
      System.err.println("sunda: " + text);
  }

  /** For a decision that every call would repeat. */
  public void explainOnce(String text) {
    if (isVerbose() && explained.add(text))
      explain(text);
  }
}
