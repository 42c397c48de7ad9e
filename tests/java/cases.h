// Reads the tests that Suite.java and Case.java describe out of the JVM.

#ifndef SUNDA_TESTS_JAVA_CASES_H_
#define SUNDA_TESTS_JAVA_CASES_H_

#include <jni.h>

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "embed/embedding.h"
#include "embed/java/java_embedding.h"
#include "embed/snapshot.h"

namespace sunda::java {

// Case.java explains the fields.
struct Case {
  std::string name;
  const Method* method = nullptr;
  Range range;
  Snapshot arguments;
  uint64_t fewest_on_host = 0;
  uint64_t most_on_host = 0;
  bool throws = false;
  bool reloads = false;
  std::string refusal;
};

// `env` is the calling thread's.
absl::StatusOr<std::vector<std::string>> ListTests(JNIEnv* env);
absl::StatusOr<std::vector<Case>> ReadCases(JNIEnv* env, JavaEmbedding& java,
                                            const std::string& test);

}  // namespace sunda::java

#endif  // SUNDA_TESTS_JAVA_CASES_H_
