package sunda;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.zip.ZipFile;

/** The classes of the system class loader, by the names that a user types. */
final class ClassPath {
  private static final int MAX_FILES_VISITED = 20_000;
  private static final int MAX_CANDIDATES = 20;

  private ClassPath() {}

  /** Loads "p.Outer.Inner", "p.Outer$Inner" or "p/Outer$Inner". Null if there is no such class. */
  static Class<?> find(String typed) {
    for (String name : binaryNames(typed)) {
      try {
        return Class.forName(name, false, ClassLoader.getSystemClassLoader());
      } catch (ClassNotFoundException e) {
        // It may be nested more deeply.
      }
    }
    return null;
  }

  /** The file that {@link #find} would load. Null if there is none, or if it is the JDK's. */
  static URL locate(String typed) {
    for (String name : binaryNames(typed)) {
      URL url = ClassLoader.getSystemResource(name.replace('.', '/') + ".class");
      if (url != null)
        return url.getProtocol().equals("jrt") ? null : url;
    }
    return null;
  }

  /** Such as "/classes/p/A.class" or "/lib/a.jar!/p/A.class". */
  static String pathOf(URL url) throws URISyntaxException {
    return url.toURI().getSchemeSpecificPart().replaceFirst("^file:", "");
  }

  static byte[] read(URL url) throws IOException {
    try (InputStream in = url.openStream()) {
      return in.readAllBytes();
    }
  }

  /** The class as a new class loader defines it. */
  static Class<?> reload(Class<?> type) throws IOException, ClassNotFoundException {
    List<URL> urls = new ArrayList<>();
    for (File entry : entries()) urls.add(entry.getCanonicalFile().toURI().toURL());
    ClassLoader jdk = ClassLoader.getPlatformClassLoader();
    return Class.forName(type.getName(), false, new URLClassLoader(urls.toArray(new URL[0]), jdk));
  }

  /** Says that the class is missing, which entries are at fault, and what else there is. */
  static String explainMissing(String typed) {
    StringBuilder text = new StringBuilder("there is no class " + typed + " on the class path");
    List<String> files = new ArrayList<>();
    for (File entry : entries()) {
      if (entry.isDirectory()) {
        listFolder(entry, files);
      } else if (!entry.exists()) {
        boolean isWildcard = entry.getName().equals("*");
        text.append("\n  " + entry + (isWildcard ? " matches no jar" : " does not exist"));
      } else {
        try (ZipFile jar = new ZipFile(entry)) {
          jar.stream().forEach(file -> files.add(file.getName()));
        } catch (IOException e) {
          text.append("\n  " + entry + " is neither a folder nor a jar: " + e.getMessage());
        }
      }
    }

    String wanted = simpleName(typed);
    List<String> classes =
        files.stream()
            .filter(file -> file.endsWith(".class") && !file.contains("-"))
            .map(file -> file.substring(0, file.length() - ".class".length()).replace('/', '.'))
            .distinct()
            .sorted(Comparator.comparing((String name) -> - likeness(simpleName(name), wanted))
                    .thenComparing(Comparator.naturalOrder()))
            .toList();
    text.append(classes.isEmpty() ? "\nthe class path holds no classes" : "\ncandidates:");
    classes.stream().limit(MAX_CANDIDATES).forEach(name -> text.append("\n  " + name));
    if (classes.size() > MAX_CANDIDATES)
      text.append("\n  and more");
    return text.toString();
  }

  /** For "p.A.B": that, "p.A$B" and "p$A$B". */
  private static List<String> binaryNames(String typed) {
    StringBuilder name = new StringBuilder(typed.replace('/', '.'));
    List<String> names = new ArrayList<>(List.of(name.toString()));
    for (int dot = name.lastIndexOf("."); dot >= 0; dot = name.lastIndexOf(".")) {
      name.setCharAt(dot, '$');
      names.add(name.toString());
    }
    return names;
  }

  private static List<File> entries() {
    List<File> entries = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      entries.add(new File(entry.isEmpty() ? "." : entry));
    }
    return entries;
  }

  /** Breadth first and only so far, since the folder may be a whole home directory. */
  private static void listFolder(File root, List<String> files) {
    Deque<String> folders = new ArrayDeque<>(List.of(""));
    for (int visited = 0; !folders.isEmpty() && visited < MAX_FILES_VISITED;) {
      String folder = folders.remove();
      String[] names = new File(root, folder).list();
      for (String name : names == null ? new String[0] : names) {
        visited++;
        if (name.contains(".")) {
          files.add(folder + name);
        } else {
          folders.add(folder + name + "/");
        }
      }
    }
  }

  private static String simpleName(String name) {
    return name.replaceAll(".*[./$]", "").toLowerCase(Locale.ROOT);
  }

  /** How many pairs of adjacent letters in {@code wanted} are in {@code name} too. */
  private static int likeness(String name, String wanted) {
    int shared = name.equals(wanted) ? 1 : 0;
    for (int i = 0; i + 2 <= wanted.length(); i++) {
      if (name.contains(wanted.substring(i, i + 2)))
        shared++;
    }
    return shared;
  }
}
