// Names code as the report and the messages do: "Blur.lambda$run$0 (Blur.java:17)".

#ifndef SUNDA_JAVA_OFFLOAD_JNI_SITE_NAMES_H_
#define SUNDA_JAVA_OFFLOAD_JNI_SITE_NAMES_H_

#include <optional>
#include <string>

#include "java/program/java_program.h"

namespace sunda::offload {

std::string Locate(java::JavaProgram& program, const Method& method);

// The program's own method that an object of the class stands for: the one that a lambda's class
// calls, or an ordinary class's implementation of one of `java.util.function`'s methods.
std::optional<std::string> LocateLambda(java::JavaProgram& program, const java::JavaClass& type);

}  // namespace sunda::offload

#endif  // SUNDA_JAVA_OFFLOAD_JNI_SITE_NAMES_H_
