#include "sunda/module.h"

#include <bit>
#include <utility>

#include "sunda/datum.h"
#include "sunda/impl/module_tables.h"

namespace sunda::inline v1 {

ModuleTables::ModuleTables()
    : messages_{"",
                "null reference",
                "an index or length is out of range",
                "division by zero",
                "integer overflow",
                "stack overflow",
                "the host failed"} {}

bool ModuleTables::Define(const Function& function, StructuredGraph body,
                          const std::vector<BranchCounts>& counts) {
  const std::lock_guard lock(mutex_);
  const auto entry = entries_.find(&function);
  if (entry == entries_.end() || entry->second.own_body != nullptr) return false;
  const StructuredGraph& graph = bodies_.emplace_back(std::move(body));
  for (const auto& [branch, outcomes] : counts) {
    for (const bool outcome : {false, true}) {
      profile_.CountBranch({&graph, branch}, outcome, outcomes[outcome ? 1 : 0]);
    }
  }
  entry->second.own_body = &graph;
  SetBody(entry->second, graph);
  return true;
}

Function& ModuleTables::AddFunction(Module& module, std::string name,
                                    std::vector<ValueType> parameters, ValueType result) {
  Function& function = functions_.emplace_back();
  function.name = std::move(name);
  for (const ValueType type : parameters) function.parameters.push_back(type.declared());
  function.result = result.declared();
  function.module = &module;
  function.parameter_types = std::move(parameters);
  function.result_type = result;
  entries_[&function] = {.function = &function, .assumption = &assumptions_.emplace_back()};
  return function;
}

void ModuleTables::SetBody(Entry& entry, const StructuredGraph& body) {
  entry.body = &body;
  std::exchange(entry.assumption, &assumptions_.emplace_back())->Withdraw();
}

const Function* ModuleTables::HostFunction(const Method& method) {
  const std::lock_guard lock(mutex_);
  const auto entry = entries_.find(&method);
  if (entry == entries_.end() || !entry->second.function->callback) return nullptr;
  return entry->second.function;
}

// An array of arrays may hold any reference: the builder has checked what is stored.
const Class& ModuleTables::ArrayClass(ValueType element) {
  const std::lock_guard lock(mutex_);
  const Record* record = element.record();
  const auto [entry, is_new] = array_classes_.try_emplace({element.kind(), record});
  if (is_new) {
    const std::string name = record != nullptr ? record->name : std::string(NameOf(element.kind()));
    entry->second = {.name = name + "[]", .element = element.kind(), .element_class = record};
  }
  return entry->second;
}

std::optional<std::string> ModuleTables::MessageOf(ErrorCode code) {
  const std::lock_guard lock(mutex_);
  const auto index = static_cast<size_t>(code);
  if (index == 0 || index >= messages_.size()) return std::nullopt;
  return messages_[index];
}

uint32_t ModuleTables::NewBuilderTag() {
  constexpr uint64_t kMixer = 0x9E3779B97F4A7C15;
  const auto first = static_cast<uint32_t>(std::bit_cast<uintptr_t>(this) * kMixer >> 32);
  const std::lock_guard lock(mutex_);
  return (first + builder_count_++) | 1U << 31;
}

Module::Module() : tables_(std::make_unique<ModuleTables>()) {}
Module::~Module() = default;

const Function& Module::Declare(std::string name, std::vector<ValueType> parameters,
                                ValueType result, SourcePosition position) {
  const std::lock_guard lock(tables_->mutex_);
  Function& function = tables_->AddFunction(*this, std::move(name), std::move(parameters), result);
  function.source_file = std::move(position.file);
  function.line = position.line;
  return function;
}

const Function& Module::DeclareHostFunction(std::string name, std::vector<ValueType> parameters,
                                            ValueType result, HostCallback callback) {
  const std::lock_guard lock(tables_->mutex_);
  Function& function = tables_->AddFunction(*this, std::move(name), std::move(parameters), result);
  function.callback = std::move(callback);
  return function;
}

const Record& Module::DeclareRecord(std::string name) {
  const std::lock_guard lock(tables_->mutex_);
  Record& record = tables_->records_.emplace_back();
  record.name = std::move(name);
  return record;
}

const Member& Module::DeclareField(const Record& record, std::string name, ValueType type) {
  const std::lock_guard lock(tables_->mutex_);
  Member& field = tables_->members_.emplace_back();
  field.name = record.name + "." + std::move(name);
  field.type = type.declared();
  field.owner = field.record = &record;
  field.value_type = type;
  return field;
}

ErrorCode Module::DeclareError(std::string message) {
  const std::lock_guard lock(tables_->mutex_);
  tables_->messages_.push_back(std::move(message));
  return static_cast<ErrorCode>(tables_->messages_.size() - 1);
}

absl::Status Module::Substitute(const Function& function, const Function& replacement) {
  const auto refuse = [&](const char* reason) {
    return absl::InvalidArgumentError("cannot substitute " + replacement.name + " for " +
                                      function.name + ": " + reason);
  };
  const std::lock_guard lock(tables_->mutex_);
  const auto entry = tables_->entries_.find(&function);
  const auto source = tables_->entries_.find(&replacement);
  if (entry == tables_->entries_.end() || source == tables_->entries_.end()) {
    return refuse("they are not both of this module");
  }
  if (function.parameter_types != replacement.parameter_types ||
      function.result_type != replacement.result_type) {
    return refuse("their types differ");
  }
  if (source->second.own_body == nullptr) return refuse("it has no body");
  tables_->SetBody(entry->second, *source->second.own_body);
  return absl::OkStatus();
}

Profile& Module::profile() { return tables_->profile_; }

absl::StatusOr<const StructuredGraph*> Module::Body(const Method& method) {
  const std::lock_guard lock(tables_->mutex_);
  const auto found = tables_->entries_.find(&method);
  if (found == tables_->entries_.end()) return absl::UnimplementedError("is of another module");
  const ModuleTables::Entry& entry = found->second;
  if (entry.body != nullptr) return entry.body;
  return absl::UnimplementedError(entry.function->callback ? "is a host function" : "has no body");
}

const Assumption* Module::AssumptionAbout(const Method& method) {
  const std::lock_guard lock(tables_->mutex_);
  const auto found = tables_->entries_.find(&method);
  return found == tables_->entries_.end() ? nullptr : found->second.assumption;
}

bool Module::HasUncheckedLoads() { return tables_->has_unchecked_accesses_; }

}  // namespace sunda::inline v1
