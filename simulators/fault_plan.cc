#include "simulators/fault_plan.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace sunda {

bool FaultPlan::Set(std::string_view key, const std::string& value) {
  if (key == "function") {
    function_ = value;
    return true;
  }
  const std::pair<std::string_view, int64_t*> numbers[] = {
      {"call", &failing_call_},   {"error", &error_},    {"lasting", &lasting_},
      {"memory", &memory_bytes_}, {"ptx", &newest_ptx_}, {"delay", &delay_},
  };
  for (const auto& [name, number] : numbers) {
    if (name != key) continue;
    char* end = nullptr;
    *number = std::strtoll(value.c_str(), &end, 0);  // HSA's codes are known in hexadecimal.
    return !value.empty() && *end == '\0' && *number >= 0;
  }
  return false;
}

std::optional<FaultPlan> FaultPlan::Parse(std::string_view text) {
  FaultPlan plan;
  while (!text.empty()) {
    const std::string_view setting = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(setting.size() + 1, text.size()));
    if (setting.empty()) continue;
    const size_t equals = setting.find('=');
    if (equals == std::string_view::npos ||
        !plan.Set(setting.substr(0, equals), std::string(setting.substr(equals + 1)))) {
      return std::nullopt;
    }
  }
  if ((plan.failing_call_ == 0) != (plan.error_ == 0) || plan.error_ > INT32_MAX) {
    return std::nullopt;
  }
  return plan;
}

FaultPlan FaultPlan::FromEnvironment(const char* variable, int invalid) {
  const char* text = std::getenv(variable);
  if (std::optional<FaultPlan> plan = Parse(text != nullptr ? text : "")) {
    plan->variable_ = variable;
    return *std::move(plan);
  }
  std::fprintf(stderr,
               "%s='%s' is no plan: it takes call=N with error=CODE, function=NAME, lasting=1, "
               "memory=BYTES, ptx=VERSION and delay=MILLISECONDS\n",
               variable, text);
  FaultPlan refusal;
  refusal.failing_call_ = refusal.lasting_ = 1;
  refusal.error_ = invalid;
  return refusal;
}

int FaultPlan::Count(const char* function) {
  if (!function_.empty() && function_ != function) return 0;
  if (++calls_ != failing_call_) return 0;
  failed_function_ = function;
  if (variable_ != nullptr) std::fprintf(stderr, "%s: failing %s\n", variable_, function);
  return error();
}

}  // namespace sunda
