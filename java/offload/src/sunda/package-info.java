/**
 * Runs ordinary Java lambdas and methods on a GPU or on SIMD lanes. Start at {@link sunda.Sunda}.
 *
 * <p>Parallel streams need none of this: {@code java -javaagent:sunda.jar} takes them over.
 */
package sunda;
