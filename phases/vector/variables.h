// Lets the vectorizer write code with variables, such as the mask, and gives it in SSA form.
//
// Each label lists the variables that edges carry to it, and the builder makes Phis where they
// differ. Beyond the label, any other variable has its default value.

#ifndef SUNDA_PHASES_VECTOR_VARIABLES_H_
#define SUNDA_PHASES_VECTOR_VARIABLES_H_

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "graph/builder.h"

namespace sunda {

using Variable = uint32_t;
inline constexpr Variable kNoVariable = UINT32_MAX;

class Variables {
 public:
  using List = std::span<const Variable>;

  explicit Variables(Builder& builder) : b_(builder) {}

  Variable New(NodeId default_value) {
    slots_.push_back({default_value});
    return static_cast<Variable>(slots_.size() - 1);
  }
  NodeId Get(Variable variable) const {
    const Slot& slot = slots_[variable];
    return slot.set_in == label_count_ ? slot.value : slot.default_value;
  }
  void Set(Variable variable, NodeId value) {
    Slot& slot = slots_[variable];
    if (is_logging_) log_.emplace_back(variable, slot);
    slot.value = value;
    slot.set_in = label_count_;
  }

  std::vector<NodeId> Values(List variables) const {
    std::vector<NodeId> values;
    values.reserve(variables.size());
    for (const Variable variable : variables) values.push_back(Get(variable));
    return values;
  }
  // Takes what the builder has just merged.
  void SetMerged(List variables) {
    for (size_t i = 0; i < variables.size(); ++i) Set(variables[i], b_.merged(i));
  }
  bool Bind(Label label, List carried) {
    if (!b_.Bind(label)) return false;
    ++label_count_;
    SetMerged(carried);
    return true;
  }

  // Runs `write` for a side path, after which the variables are as they were.
  template <typename Write>
  void Aside(Write write) {
    is_logging_ = true;
    write();
    is_logging_ = false;
    for (; !log_.empty(); log_.pop_back()) slots_[log_.back().first] = log_.back().second;
  }

 private:
  struct Slot {
    NodeId default_value;
    NodeId value = kNoNode;
    uint32_t set_in = UINT32_MAX;
  };

  Builder& b_;
  std::vector<Slot> slots_;
  std::vector<std::pair<Variable, Slot>> log_;
  uint32_t label_count_ = 0;
  bool is_logging_ = false;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_VECTOR_VARIABLES_H_
