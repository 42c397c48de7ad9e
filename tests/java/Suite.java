import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/**
 * The base of the conformance tests. In a class whose name ends in "Test", each method whose name
 * starts with "test" is a test. It lists calls and launches of the class's methods:
 *
 * <pre>
 * static void twice(int[] a, int i) { a[i] *= 2; }
 *
 * void testTwice() { launch("twice", 3).with(new int[] {1, 2, 3}); }
 * </pre>
 */
abstract class Suite {
  private final List<Case> cases = new ArrayList<>();

  /** On a device, the item finishes on the host from here. */
  static void forceDeopt() {}

  /** A name with a dot is that of a method in another class. */
  final Case launch(String method, int... range) {
    Case added =
        new Case(method.contains(".") ? method : getClass().getName() + "." + method, range);
    cases.add(added);
    return added;
  }

  final Case call(String method, Object... arguments) {
    return launch(method).with(arguments);
  }

  /** Each test in the jar that is the class path, as "Class.method". */
  static String[] testNames() throws IOException, ClassNotFoundException {
    List<String> names = new ArrayList<>();
    try (JarFile jar = new JarFile(System.getProperty("java.class.path"))) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (!entry.getName().endsWith(".class")) continue;
        String name = entry.getName().replace(".class", "").replace('/', '.');
        initialize(name);
        if (!name.endsWith("Test")) continue;
        for (Method method : Class.forName(name).getDeclaredMethods()) {
          if (method.getName().startsWith("test")) names.add(name + "." + method.getName());
        }
      }
    }
    Collections.sort(names);
    return names.toArray(new String[0]);
  }

  static Case[] casesOf(String test) throws ReflectiveOperationException {
    String[] parts = test.split("\\.");
    Suite suite = (Suite) Class.forName(parts[0]).getDeclaredConstructor().newInstance();
    suite.getClass().getDeclaredMethod(parts[1]).invoke(suite);
    return suite.cases.toArray(new Case[0]);
  }

  /** Otherwise an item would leave to do it, on whichever device came first. */
  private static void initialize(String name) throws ClassNotFoundException {
    try {
      Class.forName(name);
    } catch (ExceptionInInitializerError e) {
      // It is for a case that reloads.
    }
  }
}
