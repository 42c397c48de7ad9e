// Starts a JVM in this process. Nothing else in this folder cares who started the JVM.

#ifndef SUNDA_JAVA_VM_LAUNCHER_H_
#define SUNDA_JAVA_VM_LAUNCHER_H_

#include <jni.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace sunda::java {

// JAVA_HOME, or else the home of the `java` on PATH.
absl::StatusOr<std::filesystem::path> FindJavaHome();

// Starts the JVM of that home. A process can start only one, and it lives until the process ends.
// Its compilers and collector keep their defaults, and its own messages go to stderr.
//
// `class_path` is as for `java -cp`. `options` are such as "-Xcheck:jni".
absl::StatusOr<JavaVM*> StartJvm(std::string_view class_path,
                                 const std::vector<std::string>& options = {});

}  // namespace sunda::java

#endif  // SUNDA_JAVA_VM_LAUNCHER_H_
