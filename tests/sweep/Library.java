import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The classes of some JARs and JDK modules, and a loader that keeps them from the sweep's. */
final class Library {
  final SortedSet<String> classNames = new TreeSet<>();
  final ClassLoader loader;

  Library(String... jarsAndModules) throws IOException {
    List<URL> jars = new ArrayList<>();
    for (String name : jarsAndModules) {
      Optional<ModuleReference> module = ModuleFinder.ofSystem().find(name);
      if (module.isPresent()) {
        try (ModuleReader reader = module.get().open()) {
          addClasses(reader.list());
        }
        continue;
      }
      if (!Files.isRegularFile(Path.of(name))) {
        throw new IOException(name + " is neither a file nor a module of the JDK");
      }
      try (ZipFile jar = new ZipFile(name)) {
        addClasses(jar.stream().map(ZipEntry::getName));
      } catch (IOException e) {
        throw new IOException(name + " is not a JAR: " + e.getMessage(), e);
      }
      jars.add(Path.of(name).toUri().toURL());
    }
    loader = new URLClassLoader(jars.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
  }

  /** A hyphen marks what is no class: module-info, package-info and META-INF. */
  private void addClasses(Stream<String> files) {
    files
        .filter(file -> file.matches("[^.-]+\\.class"))
        .map(file -> file.substring(0, file.length() - ".class".length()).replace('/', '.'))
        .forEach(classNames::add);
  }
}
