#include "benchmarks/workloads/workload.h"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "base/external_tool.h"
#include "base/status.h"
#include "java/program/java_program.h"
#include "java/vm/launcher.h"
#include "runtime/external_method.h"

namespace sunda::bench {
namespace {

constexpr char kJar[] = "benchmarks/workloads/workloads.jar";

absl::Status TakeException(java::JavaEmbedding& java, Value exception) {
  const std::string summary = java.DescribeException(exception).summary;
  java.host().Release(exception);
  return absl::AbortedError(summary);
}

std::string_view GetterOf(Kind argument) {
  switch (argument) {
    case Kind::kI32: return "Workload.intArgument";
    case Kind::kF32: return "Workload.floatArgument";
    default: return "Workload.arrayArgument";
  }
}

// That which has the kernel, and that which makes its data.
std::pair<const char*, const char*> ClassesOf(std::string_view kernel) {
  if (std::ranges::count(kCoreKernels, kernel) != 0) return {"Kernels.", "Workloads."};
  if (std::ranges::count(kKernelNames, kernel) == 0) return {"ObjectKernels.", "Workloads."};
  return {"EverydayKernels.", "EverydayWorkloads."};
}

}  // namespace

absl::StatusOr<std::unique_ptr<java::JavaEmbedding>> StartWorkloadJvm() {
  SUNDA_ASSIGN_OR_RETURN(JavaVM* const vm, java::StartJvm(kJar));
  return java::JavaEmbedding::Attach(vm);
}

absl::StatusOr<std::string> JavaCommand() {
  SUNDA_ASSIGN_OR_RETURN(const std::filesystem::path home, java::FindJavaHome());
  return std::filesystem::absolute(home / "bin/java");
}

Workload::Workload(java::JavaEmbedding& java, std::string_view name, Size size)
    : java_(java), name_(name), size_(size), object_(java.host()), arguments_(java.host()) {}

absl::StatusOr<std::unique_ptr<Workload>> Workload::Create(java::JavaEmbedding& java,
                                                           std::string_view kernel, Size size) {
  std::unique_ptr<Workload> w(new Workload(java, kernel, size));
  const auto [kernels, data] = ClassesOf(kernel);
  SUNDA_ASSIGN_OR_RETURN(w->kernel_, java.FindEntry(kernels + std::string(kernel)));
  SUNDA_ASSIGN_OR_RETURN(w->run_stream_, java.FindEntry("Workload.runStream"));

  const Value is_small[] = {Value::Bool(size == Size::kSmall)};
  SUNDA_ASSIGN_OR_RETURN(const Value object, w->CallJava(data + std::string(kernel), is_small));
  w->object_.Add(Kind::kRef, object);
  SUNDA_ASSIGN_OR_RETURN(const Value items, w->CallJava("Workload.items", w->object_.values()));
  w->items_ = items.i32();

  for (uint32_t i = 0; i + 1 < w->kernel_->parameters.size(); ++i) {
    const Kind kind = w->kernel_->parameters[i].kind;
    const Value which[] = {object, Value::I32(i)};
    SUNDA_ASSIGN_OR_RETURN(const Value argument, w->CallJava(GetterOf(kind), which));
    w->arguments_.Add(kind, argument);
    if (kind == Kind::kI32) w->integer_arguments_.push_back(i);
  }
  return w;
}

Runner Workload::OnJvm() {
  return [this] { return CallJava(*run_stream_, object_.values()).status(); };
}

absl::StatusOr<Seconds> Workload::TimeOnOwnJvm() {
  SUNDA_ASSIGN_OR_RETURN(const std::string java, JavaCommand());
  SUNDA_ASSIGN_OR_RETURN(const ToolFolder folder, ToolFolder::Create());
  SUNDA_ASSIGN_OR_RETURN(const std::string output,
                         folder.Run({java, "-cp", std::filesystem::absolute(kJar), "LoneStream",
                                     ClassesOf(name_).second + std::string(name_),
                                     size_ == Size::kSmall ? "small" : "full"}));
  int64_t nanoseconds = 0;
  if (!absl::SimpleAtoi(output, &nanoseconds)) {
    return absl::InternalError("LoneStream printed: " + output);
  }
  return std::chrono::nanoseconds(nanoseconds);
}

absl::StatusOr<Runner> Workload::OnDevice(std::shared_ptr<Device> device) {
  SUNDA_ASSIGN_OR_RETURN(
      const std::shared_ptr<ExternalMethod> method,
      ExternalMethod::Install(java_.program(), *kernel_, std::move(device), {.dimensions = 1}));
  return [this, method]() -> absl::Status {
    SUNDA_ASSIGN_OR_RETURN(const Outcome outcome,
                           method->Launch(java_.host(), arguments(), {items_, 1, 1}));
    return outcome.threw() ? TakeException(java_, outcome.exception) : outcome.interruption;
  };
}

absl::Status Workload::WithRawData(const std::function<absl::Status(const RawData&)>& use) {
  Host& host = java_.host();
  OwnedValues rows(host);
  std::vector<PinnedArray> pinned;
  std::vector<size_t> ends;  // In `pinned`, by argument.
  const auto pin = [&](Value array) {
    pinned.push_back({array, host.ElementKind(array), host.Length(array), /*writes=*/true});
  };
  for (size_t i = 0; i < arguments().size(); ++i) {
    const Value argument = arguments()[i];
    if (kernel_->parameters[i].element == Kind::kRef) {
      for (int32_t row = 0, count = host.Length(argument); row < count; ++row) {
        rows.Add(Kind::kRef, host.LoadReference(argument, row));
        pin(rows.values().back());
      }
    } else if (kernel_->parameters[i].element != Kind::kVoid) {
      pin(argument);
    }
    ends.push_back(pinned.size());
  }
  SUNDA_RETURN_IF_ERROR(host.Pin(pinned));

  RawData raw;
  std::vector<void*> addresses;
  for (const PinnedArray& array : pinned) {
    raw.arrays.push_back({array.elements, array.bytes()});
    addresses.push_back(array.elements);
  }
  for (size_t i = 0, begin = 0; i < ends.size(); begin = ends[i++]) {
    if (begin == ends[i]) {
      raw.arguments.push_back(arguments()[i].bits);
    } else if (kernel_->parameters[i].element != Kind::kRef) {
      raw.arguments.push_back(std::bit_cast<uint64_t>(addresses[begin]));
      raw.arrays[begin].argument = i;
    } else {
      raw.arguments.push_back(std::bit_cast<uint64_t>(&addresses[begin]));
      raw.arrays.push_back(
          {static_cast<void*>(&addresses[begin]), (ends[i] - begin) * sizeof(void*), i, begin});
    }
  }
  absl::Status status = use(raw);
  host.Unpin(pinned);
  return status;
}

absl::Status Workload::Check(const Runner& run) {
  SUNDA_RETURN_IF_ERROR(CallJava("Workload.spoilOutputs", object_.values()).status());
  SUNDA_RETURN_IF_ERROR(run());
  return CallJava("Workload.checkOutputs", object_.values()).status();
}

absl::StatusOr<CompilationResult> Workload::Compile(const Target& target) {
  const Launch sample = {arguments(), {items_, 1, 1}, &java_.host()};
  java::UntranslatedProgram program(java_.program());
  return sunda::Compile(
      program, *kernel_, target,
      {.dimensions = 1, .sample = &sample, .constant_arguments = integer_arguments_});
}

absl::StatusOr<Seconds> Workload::TimeCompilation(const Target& target) {
  return Time([&] { return Compile(target).status(); });
}

absl::StatusOr<Value> Workload::CallJava(std::string_view method,
                                         std::span<const Value> arguments) {
  SUNDA_ASSIGN_OR_RETURN(const Method* const found, java_.FindEntry(method));
  return CallJava(*found, arguments);
}

absl::StatusOr<Value> Workload::CallJava(const Method& method, std::span<const Value> arguments) {
  const Completion completion = java_.CallReference(method, arguments);
  if (completion.threw()) return TakeException(java_, completion.exception);
  return completion.value;
}

}  // namespace sunda::bench
