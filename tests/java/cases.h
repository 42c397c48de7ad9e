// Reads the tests that Suite.java and Case.java describe out of the JVM.

#ifndef SUNDA_TESTS_JAVA_CASES_H_
#define SUNDA_TESTS_JAVA_CASES_H_

#include <jni.h>

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "harness/embedding.h"
#include "harness/java_embedding.h"
#include "harness/snapshot.h"

namespace sunda::java {

enum Need : uint8_t { kScratch = 1, kArena = 2, kCalls = 4 };

// Case.java explains the fields. A negative number stands for no demand.
struct Case {
  struct Options {
    int64_t inline_budget = -1;
    bool inlines_everything = false;
    bool shares_heap = false;
    bool matches_math = false;
    uint32_t warm_up_items = 0;
    int64_t forced_exit = -1;

    friend auto operator<=>(const Options&, const Options&) = default;
  };

  std::string name;
  const Method* method = nullptr;
  Range range;
  Snapshot before;  // A checkpoint.
  Options options;
  uint64_t fewest_on_host = 0;
  uint64_t most_on_host = 0;
  int64_t causes = -1;
  int64_t needs = -1;
  int64_t compilations = -1;
  bool throws = false;
  bool ends_anyhow = false;
  bool reloads = false;
  std::string refusal;
  std::string refusal_by_gpu;
  bool is_large = false;
  const JavaClass* redefined = nullptr;
  std::vector<unsigned char> class_file;
};

// `env` is the calling thread's.
absl::StatusOr<std::vector<std::string>> ListTests(JNIEnv* env);
absl::StatusOr<std::vector<Case>> ReadCases(JNIEnv* env, JavaEmbedding& java,
                                            const std::string& test);

}  // namespace sunda::java

#endif  // SUNDA_TESTS_JAVA_CASES_H_
