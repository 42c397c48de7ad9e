package sunda.engine;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Set;

/**
 * Loads the shared libraries that the jar carries.
 *
 * <p>Each is copied to a new folder that only this user can enter, and deleted as soon as it is
 * mapped. None has a search path, since anyone could make that folder again. Instead, what a
 * library needs is loaded before it, and the dynamic linker knows that by its name.
 */
final class NativeLibraries {
  private static final String FOLDER = "/sunda/linux-amd64/";
  private static final int BUFFER_BYTES = 120 << 10;

  private final Set<String> loaded = new HashSet<>();
  private volatile boolean isExiting;

  /** Whether the JVM has begun to exit during a load, which then fails. */
  boolean hasMetExit() {
    return isExiting;
  }

  synchronized void load(String library) throws Refusal {
    if (loaded.contains(library))
      return;
    try {
      Thread guard = new CleanExit();
      boolean isGuarded = setHook(guard, true);
      try {
        unpackAndLoad(library);
      } finally {
        if (isGuarded)
          setHook(guard, false);
      }
    } catch (IOException | UnsatisfiedLinkError | RuntimeException e) {
      if (isExiting)
        throw new Refusal("the JVM is exiting");
      throw new Refusal(
          "cannot load Sunda's native library, which needs Linux on x86-64 and a java.io.tmpdir "
          + "that it can write to and run code from: " + e);
    }
  }

  private void unpackAndLoad(String library) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    Path folder = newPrivateFolder();
    try {
      for (String each : loadOrderOf(library)) {
        if (!loaded.contains(each))
          loadThrough(new File(folder.toFile(), each), buffer);
        loaded.add(each);
      }
    } finally {
      Files.delete(folder);
    }
  }

  /** Returns false if the JVM has begun to exit. */
  private boolean setHook(Thread hook, boolean isWanted) throws IOException {
    try {
      if (isWanted) {
        Runtime.getRuntime().addShutdownHook(hook);
      } else {
        Runtime.getRuntime().removeShutdownHook(hook);
      }
      return true;
    } catch (IllegalStateException e) {
      isExiting = true;
      if (isWanted)
        checkNotExiting();
      return false;
    }
  }

  /** The JVM waits for a hook of the program's, but not for a daemon. */
  private void checkNotExiting() throws IOException {
    if (isExiting && Thread.currentThread().isDaemon())
      throw new IOException("the JVM is exiting");
  }

  /** Keeps an exit from leaving the folder behind. */
  private final class CleanExit extends Thread {
    CleanExit() {
      super("Sunda unpacking");
    }

    @Override
    public void run() {
      isExiting = true;
      synchronized (NativeLibraries.this) {
        // The load has ended.
      }
    }
  }

  // Files.createTempDirectory would start the security providers, which takes longer than all this.
  private static Path newPrivateFolder() throws IOException {
    String name = "sunda-" + Long.toHexString(System.nanoTime());
    return Files.createDirectory(
        Path.of(System.getProperty("java.io.tmpdir"), name).toAbsolutePath(),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  private static String[] loadOrderOf(String library) throws IOException {
    try (InputStream list = open(library + ".order")) {
      return new String(list.readAllBytes(), StandardCharsets.UTF_8).split("\n");
    }
  }

  // Files.copy would load dozens of classes, and move 8 KiB at a time in the JVM's interpreter.
  private void loadThrough(File file, byte[] buffer) throws IOException {
    try {
      try (InputStream from = open(file.getName()); OutputStream to = new FileOutputStream(file)) {
        for (int count; (count = from.read(buffer)) > 0;) {
          checkNotExiting();
          to.write(buffer, 0, count);
        }
      }
      System.load(file.getPath());
    } finally {
      file.delete();
    }
  }

  private static InputStream open(String name) throws IOException {
    // Class.getResourceAsStream would search every module of the JDK first.
    InputStream bytes = NativeLibraries.class.getModule().getResourceAsStream(FOLDER + name);
    if (bytes == null)
      throw new FileNotFoundException(FOLDER + name + " is not in the jar");
    return bytes;
  }
}
