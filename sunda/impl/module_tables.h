// What a Module holds, for the rest of the library.

#ifndef SUNDA_SUNDA_IMPL_MODULE_TABLES_H_
#define SUNDA_SUNDA_IMPL_MODULE_TABLES_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "graph/graph.h"
#include "graph/profile.h"
#include "sunda/module.h"

namespace sunda::inline v1 {

// How often an If went each way, false first.
struct BranchCounts {
  NodeId branch;
  std::array<uint64_t, 2> outcomes;
};

// Several threads may use it at once.
class ModuleTables {
 public:
  static ModuleTables& Of(const Module& module) { return *module.tables_; }

  ModuleTables();

  // False if the function has a body already.
  bool Define(const Function& function, StructuredGraph body,
              const std::vector<BranchCounts>& counts);
  // Null unless `method` is a host function of the module.
  const Function* HostFunction(const Method& method);
  const Class& ArrayClass(ValueType element);
  // Nothing if the module has no such error.
  std::optional<std::string> MessageOf(ErrorCode code);
  // Never zero, and unlike that of any other builder but by rare chance.
  uint32_t NewBuilderTag();
  void NoteUncheckedAccess() { has_unchecked_accesses_ = true; }

 private:
  friend class Module;

  struct Entry {
    const Function* function = nullptr;
    const StructuredGraph* own_body = nullptr;
    const StructuredGraph* body = nullptr;  // That, or a substitute.
    Assumption* assumption = nullptr;       // That `body` stays.
  };

  // These need the lock.
  Function& AddFunction(Module& module, std::string name, std::vector<ValueType> parameters,
                        ValueType result);
  void SetBody(Entry& entry, const StructuredGraph& body);

  std::atomic<bool> has_unchecked_accesses_ = false;
  std::mutex mutex_;
  std::deque<Function> functions_;
  std::deque<StructuredGraph> bodies_;
  std::deque<Assumption> assumptions_;
  std::unordered_map<const Method*, Entry> entries_;
  std::deque<Record> records_;
  std::deque<Member> members_;
  std::map<std::pair<Kind, const Class*>, Class> array_classes_;
  std::vector<std::string> messages_;  // By ErrorCode.
  uint32_t builder_count_ = 0;
  Profile profile_;
};

}  // namespace sunda::inline v1

#endif  // SUNDA_SUNDA_IMPL_MODULE_TABLES_H_
