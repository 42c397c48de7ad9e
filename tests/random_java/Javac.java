import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles many tests at once into one jar, inside this process. */
final class Javac {
  private final Path library;
  private final List<String> options;
  private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
  private final Map<String, ByteArrayOutputStream> classes = new TreeMap<>();
  private final JavaFileManager files =
      new ForwardingJavaFileManager<>(compiler.getStandardFileManager(null, null, null)) {
        @Override
        public JavaFileObject getJavaFileForOutput(
            Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
          return new SimpleJavaFileObject(URI.create("class:///" + name), kind) {
            @Override
            public OutputStream openOutputStream() {
              return classes.computeIfAbsent(name, key -> new ByteArrayOutputStream());
            }
          };
        }
      };

  /** {@code library} is the jar that the tests build on. */
  Javac(Path library) {
    this.library = library.toAbsolutePath();
    options = List.of("-g", "-Xlint:all", "-proc:none",
        "-Xmaxerrs", "100000", "-Xmaxwarns", "100000",
        "-XDshould-stop.ifError=FLOW", "--class-path", this.library.toString());
  }

  private static final class Source extends SimpleJavaFileObject {
    final String className;
    private final String text;

    Source(String className, String text) {
      super(URI.create("source:///" + className + ".java"), Kind.SOURCE);
      this.className = className;
      this.text = text;
    }

    @Override
    public String getCharContent(boolean ignoreEncodingErrors) {
      return text;
    }
  }

  /** Knows which class is to blame if javac crashes. */
  private static final class Progress implements TaskListener {
    String className;

    @Override
    public void started(TaskEvent event) {
      if (event.getSourceFile() instanceof Source source) className = source.className;
    }
  }

  /**
   * Leaves out each class of which javac has anything to say, since tests/java would not take it.
   *
   * @return by class, the first that it said
   */
  Map<String, String> compile(Map<String, String> sources, Path jar) throws IOException {
    Map<String, String> rejected = new LinkedHashMap<>();
    for (int known = -1; known < rejected.size(); ) {
      known = rejected.size();
      classes.clear();
      if (known == sources.size()) break;
      DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
      List<Source> left = sources.keySet().stream().filter(name -> !rejected.containsKey(name))
          .map(name -> new Source(name, sources.get(name))).toList();
      StringWriter crash = new StringWriter();
      JavacTask task = (JavacTask) compiler.getTask(crash, files, diagnostics, options, null, left);
      Progress progress = new Progress();
      task.setTaskListener(progress);
      if (!task.call() && diagnostics.getDiagnostics().isEmpty()) {
        rejected.put(progress.className, crash.toString());
      }
      for (Diagnostic<? extends JavaFileObject> each : diagnostics.getDiagnostics()) {
        if (!(each.getSource() instanceof Source source)) throw new IOException(each.toString());
        rejected.putIfAbsent(source.className, each.toString());
      }
    }
    write(jar);
    return rejected;
  }

  private void write(Path jar) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, library.toUri().toString());
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
      out.setLevel(0);
      for (Map.Entry<String, ByteArrayOutputStream> each : classes.entrySet()) {
        out.putNextEntry(new JarEntry(each.getKey() + ".class"));
        each.getValue().writeTo(out);
      }
    }
  }
}
