// Holds a device against the JVM, on the static methods of code that others wrote.
//
//   sweep [--device=cpu] [--only='java.lang.Math\.'] [--seed=1] [--verbose] JAR-OR-MODULE...
//
// Sweep.java finds the methods and their arguments, and this file launches them. The status is 1
// for a wrong answer, or if too few methods run on the device.

#include <jni.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "harness/check.h"
#include "harness/java_embedding.h"
#include "java/vm/launcher.h"
#include "runtime/discovery.h"
#include "runtime/external_method.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/substitutions.h"

ABSL_FLAG(std::string, device, "cpu", "Where the methods run");
ABSL_FLAG(std::string, only, "", "A regular expression for the start of p.Class.method(I)V");
ABSL_FLAG(int64_t, seed, 1, "Chooses the arguments");
ABSL_FLAG(uint16_t, items, 384, "How many sets of arguments each method gets");
ABSL_FLAG(uint32_t, steps, 5000, "How many bytecodes a call may take, on average");
ABSL_FLAG(double, share, 95, "The percentage of the methods that must run on the device");
ABSL_FLAG(bool, verbose, false, "Prints what becomes of each method");
ABSL_FLAG(std::string, negate, "", "Plants a fault: Class.method is compiled as a negation");

namespace sunda::java {
namespace {

// A place must throw 16 times, and then a variant leave 16 times, perhaps once to a launch.
constexpr int kMaxLaunches = 40;

// Notes the first thing that the interpreter needs the JVM for, and no device does.
class WatchfulHost final : public JavaHost {
 public:
  explicit WatchfulHost(JavaProgram& program) : JavaHost(program), program_(program) {}

  const std::optional<std::string>& obstacle() const { return obstacle_; }

  bool PrefersToRun(const Method& callee) override {
    if (callee.records_stack_trace) return true;  // A kernel skips it.
    const absl::Status status = program_.Body(callee).status();
    if (!status.ok()) Note(absl::StrCat("calls ", callee.name, ", which ", status.message()));
    return false;
  }

  void MonitorEnter(Value object) override {
    Note("uses a monitor");
    JavaHost::MonitorEnter(object);
  }

 private:
  void Note(std::string obstacle) {
    if (!obstacle_) obstacle_ = std::move(obstacle);
  }

  JavaProgram& program_;
  std::optional<std::string> obstacle_;
};

struct Bench {
  JavaEmbedding& java;
  Program& program;
  std::shared_ptr<Device> device;
  const Method& kernel;
};

// Of Batch.runItem.
enum Parameter : uint8_t { kCall, kColumns, kThrown };

std::vector<int32_t> ItemsThatReturned(const Snapshot& after) {
  const ObjectImage& thrown = after.ObjectOf(after.arguments[kThrown]);
  std::vector<int32_t> items;
  for (int32_t i = 0; std::cmp_less(i, thrown.size()); ++i) {
    if (!thrown[i].is_object()) items.push_back(i);
  }
  return items;
}

// What keeps one of `items` from the device however much the runtime learns.
absl::StatusOr<std::optional<std::string>> FindObstacle(const Bench& bench, const Snapshot& before,
                                                        std::span<const int32_t> items) {
  SUNDA_ASSIGN_OR_RETURN(const OwnedValues arguments, bench.java.Restore(before));
  const std::span<const Value> shared = arguments.values();
  WatchfulHost host(bench.java.program());
  Interpreter interpreter(bench.program, host);
  for (const int32_t item : items) {
    interpreter.Run(bench.kernel,
                    {{shared[kCall], shared[kColumns], shared[kThrown], Value::I32(item)}});
    if (host.obstacle()) break;
  }
  return host.obstacle();
}

std::string WhyItemsLeft(const Outcome& outcome) {
  for (const auto& [cause, text] : {std::pair(ExitCause::kOutOfScratch, "runs out of scratch"),
                                    {ExitCause::kOutOfArena, "runs out of arena"},
                                    {ExitCause::kSpeculation, "fails a speculation"},
                                    {ExitCause::kUninitialized, "meets an uninitialized class"},
                                    {ExitCause::kUnprofiled, "meets an unexpected class"}}) {
    if (outcome.exits_for(cause) != 0) return text;
  }
  return "makes or catches an exception, or polls a volatile field";
}

// Without the position and the callers.
std::string ReasonOf(const absl::Status& refusal) {
  std::string reason(refusal.message().substr(0, refusal.message().find('\n')));
  for (const std::string_view lead : {"cannot offload: ", "every work item "}) {
    if (const size_t at = reason.find(lead); at != std::string::npos) {
      reason.erase(0, at + lead.size());
    }
  }
  return reason;
}

// Launches the items until only those that throw finish on the host, and answers as Sweep.launch.
absl::StatusOr<std::string> Judge(const Bench& bench, std::span<const Value> batch) {
  JavaEmbedding& java = bench.java;
  const Range range = {1, {java.host().Length(batch[kThrown]), 1, 1}};
  const Snapshot before = java.Remember(bench.kernel, batch, "Batch");
  SUNDA_ASSIGN_OR_RETURN(const auto installed,
                         ExternalMethod::Install(bench.program, bench.kernel, bench.device,
                                                 {.dimensions = 1, .verify = true}));
  absl::StatusOr<Outcome> outcome;
  std::optional<std::pair<int, uint64_t>> last_checked;
  for (int launch = 0; launch < kMaxLaunches; ++launch) {
    SUNDA_ASSIGN_OR_RETURN(const OwnedValues arguments, java.Restore(before));
    outcome = installed->Launch(java.host(), arguments.values(), range.extent);
    if (absl::IsUnimplemented(outcome.status()) || absl::IsResourceExhausted(outcome.status())) {
      return "ON_HOST " + ReasonOf(outcome.status());
    }
    SUNDA_RETURN_IF_ERROR(outcome.status());
    if (absl::IsInternal(outcome->interruption)) return outcome->interruption;
    const std::pair course(installed->compilation_count(), outcome->host_items);
    if (std::exchange(last_checked, course) == course) continue;

    const Completion completion = {.exception = outcome->exception};
    const Snapshot after =
        java.Capture(bench.kernel, arguments.values(), &completion, before.scope);
    SUNDA_ASSIGN_OR_RETURN(const Verdict verdict,
                           CheckCall(java, bench.kernel, range, before, after));
    if (verdict.agreement == Verdict::kDifferent) return "WRONG " + verdict.difference;
    const std::vector<int32_t> returned = ItemsThatReturned(after);
    if (std::cmp_less_equal(outcome->host_items + returned.size(), range.extent[0])) {
      return verdict.agreement == Verdict::kSame ? "ON_DEVICE " : "LAST_BITS ";
    }
    if (launch != 0) continue;
    SUNDA_ASSIGN_OR_RETURN(const auto obstacle, FindObstacle(bench, before, returned));
    if (obstacle) return "ON_HOST " + *obstacle;
  }
  return "ON_HOST " + WhyItemsLeft(*outcome);
}

jstring Launch(JNIEnv* /*env*/, jclass /*sweep*/, jlong address, jobject call, jobject columns,
               jobject thrown) {
  const Bench& bench = *std::bit_cast<const Bench*>(address);
  const auto lend = [](jobject object) { return Value{std::bit_cast<uint64_t>(object)}; };
  const absl::StatusOr<std::string> answer =
      Judge(bench, {{lend(call), lend(columns), lend(thrown)}});
  return bench.java.program().symbols().jvm().Decode(
      answer.value_or("WRONG " + answer.status().ToString()));
}

std::vector<std::string> JvmOptions() {
  return {
      "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED",
      "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
      "-XX:+UseSerialGC",
      // Some of HotSpot's intrinsics trust the JDK's callers, and do not check bounds as their
      // bytecode does. The first compiler has only these.
      "-XX:TieredStopAtLevel=1",
      "-XX:+UnlockDiagnosticVMOptions",
      "-XX:-UseCRC32CIntrinsics",
      "-XX:-UseVectorizedMismatchIntrinsic",
      "-XX:DisableIntrinsic=_getCharStringU,_putCharStringU",
      absl::StrCat("-Dsweep.only=", absl::GetFlag(FLAGS_only)),
      absl::StrCat("-Dsweep.seed=", absl::GetFlag(FLAGS_seed)),
      absl::StrCat("-Dsweep.items=", absl::GetFlag(FLAGS_items)),
      absl::StrCat("-Dsweep.steps=", absl::GetFlag(FLAGS_steps)),
      absl::StrCat("-Dsweep.share=", absl::GetFlag(FLAGS_share)),
      absl::StrCat("-Dsweep.verbose=", absl::GetFlag(FLAGS_verbose) ? "true" : "false"),
  };
}

absl::StatusOr<int> Sweep(std::span<char* const> libraries) {
  if (libraries.empty()) return absl::InvalidArgumentError("name a JAR or a module of the JDK");
  SUNDA_ASSIGN_OR_RETURN(std::shared_ptr<Device> device, OpenDevice(absl::GetFlag(FLAGS_device)));
  const std::string folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  SUNDA_ASSIGN_OR_RETURN(
      JavaVM * vm,
      StartJvm(absl::StrCat(folder, "/classes.jar:", folder, "/asm.jar"), JvmOptions()));
  SUNDA_ASSIGN_OR_RETURN(const auto java, JavaEmbedding::Attach(vm));
  SUNDA_ASSIGN_OR_RETURN(const Method* kernel, java->FindEntry("Batch.runItem"));
  SUNDA_ASSIGN_OR_RETURN(const Method* run, java->FindEntry("Sweep.run"));
  Substitutions program(java->program());
  program.Replace(absl::GetFlag(FLAGS_negate), Op::kNeg);
  const Bench bench = {*java, program, std::move(device), *kernel};

  const JNINativeMethod launch = {
      const_cast<char*>("launch"),
      const_cast<char*>("(JLjava/util/function/IntConsumer;[Ljava/lang/Object;"
                        "[Ljava/lang/Throwable;)Ljava/lang/String;"),
      reinterpret_cast<void*>(Launch)};
  java->program().symbols().jvm().env()->RegisterNatives(AsJava(*run).holder->ref, &launch, 1);

  Snapshot call = {.arguments = {{Kind::kI64, {std::bit_cast<uint64_t>(&bench)}}}};
  ObjectImage names = {.type = "java.lang.String[]", .element = Kind::kRef};
  for (const char* name : libraries) {
    names.Append(call.Add({.type = "java.lang.String", .text = name}));
  }
  call.arguments.push_back(call.Add(std::move(names)));
  SUNDA_ASSIGN_OR_RETURN(const OwnedValues arguments, java->Restore(call));
  const Completion status = java->CallReference(*run, arguments.values());
  if (status.threw()) return absl::InternalError(java->DescribeException(status.exception).trace);
  return status.value.i32();
}

}  // namespace
}  // namespace sunda::java

int main(int argc, char** argv) {
  const std::vector<char*> words = absl::ParseCommandLine(argc, argv);
  const absl::StatusOr<int> status = sunda::java::Sweep(std::span(words).subspan(1));
  if (!status.ok()) {
    std::fprintf(stderr, "sweep: %s\n", std::string(status.status().message()).c_str());
  }
  return status.value_or(2);
}
