import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A static method that gets JVMs of its own, and passes if it returns. It runs once under plain
 * {@code sunda java}, and once with kernels forced on it.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface Scenario {
  /** The option that forces kernels on it. */
  String forcedBy() default "-Dsunda.require";

  /** Whether the report must then show that they finished some items. */
  boolean runsKernels() default true;

  /** For the JVM. */
  String[] options() default {};

  /**
   * If positive, the heap has this size times {@link Stage#scale}, and the process may need only a
   * bounded amount of memory more than under plain {@code java}.
   */
  int heapMegabytes() default 0;

  int firstJdk() default 17;

  int lastJdk() default Integer.MAX_VALUE;
}
