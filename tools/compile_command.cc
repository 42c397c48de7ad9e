#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "compiler/compiler.h"
#include "compiler/listing.h"
#include "harness/java_embedding.h"
#include "runtime/forwarding_program.h"
#include "tools/commands.h"
#include "tools/files.h"

namespace sunda::tools {
namespace {

using std::chrono::nanoseconds;
using std::chrono::steady_clock;

// Compiling runs no initializer, but the code of interest is what follows once they have all run.
class AsIfInitialized final : public ForwardingProgram {
 public:
  using ForwardingProgram::ForwardingProgram;

  bool IsInitialized(const Class& /*type*/) override { return true; }
};

// Times a compilation from bytecode in hand. A phase asks for graphs as it goes, so what
// translating them took moves to a row of its own, and what the JVM took is left out.
class TimeTable {
 public:
  // `bytecode` is null for a program that has none.
  TimeTable(const java::UntranslatedProgram* bytecode, CompileOptions& options)
      : bytecode_(bytecode) {
    options.time_phases = true;
    options.after_phase = [this](std::string_view phase, const StructuredGraph&) {
      const nanoseconds so_far = translation_time() + jvm_time();
      if (so_far > attributed_) waits_.push_back({phase, so_far - attributed_});
      attributed_ = so_far;
    };
    if (!options.observer) return;
    options.observer = [this, dump = options.observer](const Trace& trace) {
      const steady_clock::time_point before = steady_clock::now();
      absl::Status status = dump(trace);
      start_ += steady_clock::now() - before;  // Writing a dump is no part of compiling.
      return status;
    };
  }

  std::string Finish(std::vector<PhaseTime> rows) const {
    const nanoseconds total = steady_clock::now() - start_ - jvm_time();
    auto wait = waits_.begin();
    for (PhaseTime& row : rows) {
      if (wait != waits_.end() && wait->name == row.name) row.time -= (wait++)->time;
    }
    if (bytecode_ != nullptr) rows.insert(rows.begin(), {"translate", translation_time()});

    std::string table;
    for (const PhaseTime& row : rows) {
      absl::StrAppendFormat(&table, "%-28s %9.1f us\n", std::string(row.name),
                            static_cast<double>(row.time.count()) / 1000);
    }
    absl::StrAppendFormat(&table, "total %d us\n",
                          std::chrono::ceil<std::chrono::microseconds>(total).count());
    return table;
  }

 private:
  nanoseconds translation_time() const {
    return bytecode_ != nullptr ? bytecode_->translation_time() : nanoseconds();
  }
  nanoseconds jvm_time() const {
    return bytecode_ != nullptr ? bytecode_->jvm_time() : nanoseconds();
  }

  const java::UntranslatedProgram* bytecode_;
  std::vector<PhaseTime> waits_;
  nanoseconds attributed_{};
  steady_clock::time_point start_ = steady_clock::now();
};

}  // namespace

absl::Status CompileCommand(const Flags& flags, Embedding& embedding) {
  SUNDA_ASSIGN_OR_RETURN(const Target target, TargetNamed(flags.target));
  SUNDA_ASSIGN_OR_RETURN(const Method* method, embedding.FindMethod(flags.method));
  std::optional<java::UntranslatedProgram> bytecode;
  if (!flags.sir_file) bytecode.emplace(static_cast<java::JavaEmbedding&>(embedding).program());
  AsIfInitialized program(bytecode ? *bytecode : embedding.program());

  CompileOptions options = {.dimensions = flags.dimensions};
  if (flags.dump) {
    SUNDA_ASSIGN_OR_RETURN(options.observer, OpenDump(*flags.dump));
  }
  std::optional<TimeTable> table;
  if (flags.time) table.emplace(bytecode ? &*bytecode : nullptr, options);
  SUNDA_ASSIGN_OR_RETURN(const CompilationResult result,
                         Compile(program, *method, target, options));
  if (table) std::fputs(table->Finish(result.phase_times).c_str(), stderr);

  const std::string text = ListCode(result, target);
  return flags.output ? WriteFile(*flags.output, text) : WriteStandardOutput(STDOUT_FILENO, text);
}

}  // namespace sunda::tools
