// Any bytes are either refused, with the place, or are a class whose methods are each refused or
// translated to a valid graph.
//
// Nothing here may count on the JVM's verifier. The file that java/vm reads is what other agents
// make of a class, and only its pool and its bytecodes are held to what the JVM runs: no one has
// verified its exception tables, frame sizes and attributes. The one thing that the translator
// takes on trust is which sort of array a reference is.

#include <random>
#include <span>
#include <vector>

#include "absl/strings/match.h"
#include "base/status.h"
#include "graph/verifier.h"
#include "java/frontend/class_file.h"
#include "java/frontend/null_message.h"
#include "java/frontend/tests/unlinked_resolver.h"
#include "java/frontend/translator.h"
#include "tests/fuzz/fuzzing.h"

namespace sunda::jvm {
namespace {

void CheckOutcome(const absl::Status& status) {
  if (status.ok() || absl::IsUnimplemented(status) || absl::IsResourceExhausted(status)) return;
  Require(absl::IsInvalidArgument(status) && absl::StrContains(status.message(), " at byte"),
          "an error names the place", status.ToString());
}

absl::Status TranslateMethod(const ClassFile& file, const MemberInfo& member) {
  SUNDA_ASSIGN_OR_RETURN(const Code code, file.CodeOf(member));
  UnlinkedResolver resolver(file.pool());
  const bool is_static = (member.flags & kAccStatic) != 0;
  const Method* method = resolver.NewMethod(member.descriptor, !is_static);
  if (method == nullptr) return absl::OkStatus();  // A signature comes from the JVM.
  SUNDA_ASSIGN_OR_RETURN(const StructuredGraph graph,
                         Translate(*method, file.pool(), code, resolver));

  const absl::Status verdict = Verify(graph);
  Require(verdict.ok() || absl::StrContains(verdict.message(), "array") ||
              absl::StrContains(verdict.message(), "NewArray"),
          "the graph is valid", verdict.message());

  // Each message takes a pass over the method, so one will do.
  for (NodeId id = graph.node_count(); id-- > 0;) {
    if (graph[id].op != Op::kCheck || graph[id].trap().trap != Trap::kNullPointer) continue;
    const std::string message =
        NullPointerMessage(*method, is_static, file.pool(), code, graph[id].trap().tag);
    Require(message.starts_with("Cannot "), "a null check has its message", message);
    break;
  }
  return absl::OkStatus();
}

// The bytecodes and exception table of one of its methods, or nothing.
std::span<uint8_t> PickCode(std::span<uint8_t> bytes, std::minstd_rand& random) {
  std::vector<uint8_t> copy(bytes.begin(), bytes.end());
  const uint8_t* const start = copy.data();
  const absl::StatusOr<ClassFile> file = ClassFile::Parse(std::move(copy));
  if (!file.ok() || file->methods().empty()) return {};
  const MemberInfo& method = file->methods()[random() % file->methods().size()];
  const absl::StatusOr<Code> code = file->CodeOf(method);
  if (!code.ok()) return {};
  // The exception table follows the bytecodes and its own length.
  const size_t size = code->bytecodes.size() +
                      (code->handlers.empty() ? 0 : 2 + sizeof(Handler) * code->handlers.size());
  return bytes.subspan(code->bytecodes.data() - start, size);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::StatusOr<ClassFile> file = ClassFile::Parse({data, data + size});
  CheckOutcome(file.status());
  if (!file.ok()) return 0;
  for (const MemberInfo& method : file->methods()) CheckOutcome(TranslateMethod(*file, method));
  return 0;
}

// Most of a class is its pool, and most changes of length make it unreadable. So three mutations in
// four go to one method's code, in place.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  std::minstd_rand random(seed);
  const std::span<uint8_t> code =
      random() % 4 == 0 ? std::span<uint8_t>() : PickCode({data, size}, random);
  if (code.empty()) return LLVMFuzzerMutate(data, size, max_size);
  LLVMFuzzerMutate(code.data(), code.size(), code.size());
  return size;
}

}  // namespace sunda::jvm
