import static org.objectweb.asm.Opcodes.ACC_NATIVE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.objectweb.asm.tree.MethodNode;
import rehearsal.Classes;
import rehearsal.Rehearsal;
import rehearsal.Stop;

/**
 * Holds a device against the JVM, on each static method whose parameters are primitives or arrays
 * of them. main.cc starts it, and explains the options.
 */
final class Sweep {
  private static final Pattern ELIGIBLE = Pattern.compile("\\((\\[*[ZBCSIJFD])*\\).*");

  /** Which item a difference is in, by any of the ways from the kernel's arguments to a column. */
  private static final Pattern ITEM =
      Pattern.compile("argument (?:1\\.\\w+|2\\[\\d+]|3)\\[(\\d+)]");

  /** A call may take this many times the average of steps that its method is allowed. */
  private static final int STEPS_OF_A_LONG_CALL = 20;

  private final long device;
  private final long seed = Long.getLong("sweep.seed");
  private final int items = Integer.getInteger("sweep.items");
  private final long steps = Long.getLong("sweep.steps");
  private final Library library;
  private final Classes classes;
  private final Rehearsal rehearsal;

  private Sweep(long device, Library library) {
    this.device = device;
    this.library = library;
    classes = new Classes(library.loader);
    rehearsal = new Rehearsal(classes);
  }

  /** Gives the name of a {@link Finding.Fate}, a space and the detail. */
  private static native String launch(
      long device, IntConsumer call, Object[] columns, Throwable[] thrown);

  /** Gives the exit status. */
  static int run(long device, String[] jarsAndModules) throws ReflectiveOperationException {
    Report report;
    try {
      Pattern only = Pattern.compile(System.getProperty("sweep.only"));
      report = new Sweep(device, new Library(jarsAndModules)).sweep(only);
    } catch (IOException | PatternSyntaxException e) {
      System.err.println("sweep: " + e.getMessage());
      return 2;
    } catch (UncheckedIOException e) {
      System.err.println("sweep: " + e.getCause().getMessage());
      return 2;
    }
    report.print();
    double wanted = Double.parseDouble(System.getProperty("sweep.share"));
    if (report.share() >= wanted) return report.count(Finding.Fate.WRONG) == 0 ? 0 : 1;
    System.out.println("that is short of " + wanted + "%");
    return 1;
  }

  private Report sweep(Pattern only) throws ReflectiveOperationException {
    boolean isVerbose = Boolean.getBoolean("sweep.verbose");
    Report report = new Report();
    for (String holder : library.classNames) {
      // The class is not read if no name that starts with its own can match.
      var start = only.matcher(holder + ".");
      if (!start.lookingAt() && !start.hitEnd()) continue;
      for (MethodNode code : classes.fileOf(holder).methods) {
        String name = holder + "." + code.name + code.desc;
        if (!isEligible(code) || !only.matcher(name).lookingAt()) continue;
        if (isVerbose) System.out.print(name + " "); // It is the last word of a crash.
        Finding finding = judge(holder, code);
        report.add(name, finding);
        if (finding.fate() == Finding.Fate.WRONG && !isVerbose) System.out.print(name + " ");
        if (finding.fate() == Finding.Fate.WRONG || isVerbose) {
          System.out.println((finding.fate() + " " + finding.detail()).strip());
        }
      }
    }
    return report;
  }

  private static boolean isEligible(MethodNode code) {
    return (code.access & ACC_STATIC) != 0
        && !code.name.equals("<clinit>")
        && ELIGIBLE.matcher(code.desc).matches();
  }

  private Finding judge(String holder, MethodNode code) throws ReflectiveOperationException {
    if ((code.access & ACC_NATIVE) != 0) return new Finding(Finding.Fate.NATIVE, "", 0);
    String parameters = code.desc.substring(0, code.desc.indexOf(')')) + ")V";
    Class<?>[] types = MethodType.fromMethodDescriptorString(parameters, null).parameterArray();
    Method method;
    try {
      method = Class.forName(holder, false, library.loader).getDeclaredMethod(code.name, types);
    } catch (LinkageError | ClassNotFoundException e) {
      return new Finding(Finding.Fate.SKIPPED, "does not link: " + e, 0);
    }
    try {
      return judge(method, new Inputs(types, code, seed));
    } catch (Stop e) {
      return new Finding(Finding.Fate.SKIPPED, e.getMessage(), 0);
    }
  }

  private Finding judge(Method method, Inputs inputs) throws ReflectiveOperationException {
    BitSet returns = new BitSet();
    List<Integer> numbers = rehearse(method, inputs, returns);
    if (numbers.isEmpty()) return new Finding(Finding.Fate.SKIPPED, "takes too many steps", 0);

    // This initializes the classes, too.
    Class<?> caller = Batch.callerOf(method);
    Batch onJvm = new Batch(caller, method, numbers.stream().map(inputs::make).toList());
    for (int i = 0; i < numbers.size(); i++) {
      Batch.runItem(onJvm.call, onJvm.columns, onJvm.thrown, i);
      if (returns.get(i) != (onJvm.thrown[i] == null)) {
        throw new AssertionError("the rehearsal of " + method + " was wrong", onJvm.thrown[i]);
      }
    }

    Finding finding = compare(caller, method, inputs, numbers);
    if (finding.fate() != Finding.Fate.WRONG && returns.isEmpty()) {
      return new Finding(Finding.Fate.NEVER_RETURNS, "", numbers.size());
    }
    if (finding.fate() != Finding.Fate.ON_HOST || returns.cardinality() == numbers.size()) {
      return finding;
    }
    // A kernel that keeps some exceptions, as the batch's does, leaves all of them to the host.
    return compare(caller, method, inputs, returns.stream().mapToObj(numbers::get).toList());
  }

  private Finding compare(Class<?> caller, Method method, Inputs inputs, List<Integer> numbers)
      throws ReflectiveOperationException {
    Batch batch = new Batch(caller, method, numbers.stream().map(inputs::make).toList());
    String[] answer = launch(device, batch.call, batch.columns, batch.thrown).split(" ", 2);
    Finding.Fate fate = Finding.Fate.valueOf(answer[0]);
    if (fate == Finding.Fate.LAST_BITS && method.getDeclaringClass() == StrictMath.class) {
      return new Finding(Finding.Fate.WRONG, "differs in its last bits", numbers.size());
    }
    Matcher item = ITEM.matcher(answer[1]);
    if (item.lookingAt()) {
      int number = numbers.get(Integer.parseInt(item.group(1)));
      answer[1] += ", for the arguments " + Arrays.deepToString(inputs.make(number));
    }
    return new Finding(fate, answer[1], numbers.size());
  }

  /** Gives the numbers of the inputs that are safe, and notes by position which calls return. */
  private List<Integer> rehearse(Method method, Inputs inputs, BitSet returns) {
    List<Integer> numbers = new ArrayList<>();
    long budget = steps * items;
    for (int number = 0; number < items; number++) {
      long allowed = budget > 0 ? STEPS_OF_A_LONG_CALL * steps : steps;
      try {
        returns.set(numbers.size(), rehearsal.returns(method, inputs.make(number), allowed));
        numbers.add(number);
      } catch (Stop e) {
        if (!e.blamesArguments) throw e;
      }
      budget -= allowed - Math.max(rehearsal.stepsLeft(), 0);
    }
    return numbers;
  }
}
