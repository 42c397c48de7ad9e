package sunda.engine;

import java.io.FileWriter;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import sunda.shaded.gson.JsonWriter;

/** The file that {@code sunda.report} names. It is written when the JVM exits. */
final class Report extends Thread {
  /** One site on one device. It holds no class, so it may outlive them. */
  static final class Entry {
    private final String site;
    private final String device;
    private String refusal;
    private long launches;
    private long items;
    private long resumedOnHost;
    private long compileNanos;
    private long copyNanos;
    private long kernelNanos;
    private long bytesToDevice;
    private long bytesFromDevice;

    Entry(String site, String device) {
      this.site = site;
      this.device = device;
    }

    synchronized void add(Outcome outcome, boolean startsLaunch) {
      if (startsLaunch)
        launches++;
      items += outcome.items();
      resumedOnHost += outcome.hostItems() + outcome.handedBack().length;
      copyNanos += outcome.copyNanos();
      kernelNanos += outcome.kernelNanos();
      bytesToDevice += outcome.bytesToDevice();
      bytesFromDevice += outcome.bytesFromDevice();
    }

    synchronized void addCompilation(long nanos) {
      compileNanos += nanos;
    }

    synchronized void addDownload(long bytes) {
      bytesFromDevice += bytes;
    }

    synchronized void refuse(String reason) {
      refusal = reason;
    }

    private synchronized void writeTo(JsonWriter json) throws IOException {
      json.beginObject();
      json.name("site").value(site);
      json.name("device").value(device);
      json.name("launches").value(launches);
      json.name("items").value(items);
      json.name("resumed_on_host").value(resumedOnHost);
      json.name("refusal").value(refusal);
      json.name("compile_ms").value(compileNanos / 1e6);
      json.name("copy_ms").value(copyNanos / 1e6);
      json.name("kernel_ms").value(kernelNanos / 1e6);
      json.name("bytes_to_device").value(bytesToDevice);
      json.name("bytes_from_device").value(bytesFromDevice);
      json.endObject();
    }
  }

  private final Writer file;
  private final Queue<Entry> entries = new ConcurrentLinkedQueue<>();

  /** Opens the file now, so that a bad name does not cost the user a whole run. */
  Report(String name) {
    super("Sunda report");
    try {
      file = new FileWriter(name, StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new IllegalArgumentException(complaint(e), e);
    }
  }

  void add(Entry entry) {
    entries.add(entry);
  }

  @Override
  public void run() {
    try (file) {
      JsonWriter json = new JsonWriter(file);
      json.setIndent("  ");
      json.beginArray();
      for (Entry entry : entries) entry.writeTo(json);
      json.endArray();
      file.write('\n');
    } catch (IOException e) {
      System.err.println("sunda: " + complaint(e));
    }
  }

  private static String complaint(IOException e) {
    return "cannot write the report: " + e.getMessage();
  }
}
