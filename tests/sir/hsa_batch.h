// An HSA device that loads the first kernels of many trials as one module. Starting the assembler
// and the finalizer takes longer than a small kernel does.

#ifndef SUNDA_TESTS_SIR_HSA_BATCH_H_
#define SUNDA_TESTS_SIR_HSA_BATCH_H_

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "base/status.h"
#include "runtime/hsa/hsa_device.h"
#include "tests/sir/trial.h"

namespace sunda::sir {

class HsaBatch final : public Device, public std::enable_shared_from_this<HsaBatch> {
 public:
  explicit HsaBatch(std::shared_ptr<hsa::ModuleLoader> device) : device_(std::move(device)) {}

  // Compiles each trial now. When it is run it compiles to the same text, and finds that loaded.
  absl::Status Preload(std::span<const Trial> trials) {
    loaded_.clear();
    noted_.emplace();
    for (const Trial& trial : trials) {
      trial.Install(shared_from_this()).Observe(trial.invocations[0]).IgnoreError();
    }
    const std::vector<Source> sources = *std::exchange(noted_, std::nullopt);
    if (sources.empty()) return absl::OkStatus();

    std::string module;
    std::vector<std::string> entries;
    for (const auto& [code, entry] : sources) {
      entries.push_back(entry + std::to_string(entries.size()));
      const size_t start = module.empty() ? 0 : code.find("prog kernel");
      module += absl::StrReplaceAll(code.substr(start), {{"&" + entry, "&" + entries.back()}});
    }
    SUNDA_ASSIGN_OR_RETURN(auto kernels, device_->LoadModule(module, entries));
    for (size_t i = 0; i < kernels.size(); ++i) {
      loaded_.emplace(sources[i].code, std::move(kernels[i]));
    }
    return absl::OkStatus();
  }

  std::string_view name() const override { return device_->name(); }
  std::string description() const override { return device_->description(); }
  std::optional<Target> target() const override { return device_->target(); }

  absl::StatusOr<std::unique_ptr<Kernel>> Load(const CompilationResult& compiled) override {
    if (noted_) {
      noted_->push_back({compiled.code, compiled.entry});
      return absl::UnavailableError("the kernel is only noted");
    }
    if (auto found = loaded_.extract(compiled.code)) return std::move(found.mapped());
    return device_->Load(compiled);
  }

 private:
  struct Source {
    std::string code;
    std::string entry;
  };

  std::shared_ptr<hsa::ModuleLoader> device_;
  std::optional<std::vector<Source>> noted_;                    // While preloading.
  std::multimap<std::string, std::unique_ptr<Kernel>> loaded_;  // By their own text.
};

}  // namespace sunda::sir

#endif  // SUNDA_TESTS_SIR_HSA_BATCH_H_
