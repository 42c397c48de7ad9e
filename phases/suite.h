// The phases that a compilation runs: Sunda's own, which compiler/passes.h lists, and those that a
// client has added. A suite is a plain value, so adding to one changes no other.
//
//   InstallOptions options;  // Or CompileOptions, or Options.
//   options.suite.InsertAfter("inline", "shift-products", CopyWith<ShiftProducts>);

#ifndef SUNDA_PHASES_SUITE_H_
#define SUNDA_PHASES_SUITE_H_

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace sunda {

class StructuredGraph;

class Suite {
 public:
  // Gives a graph that means the same, such as a Copier writes, and adds no op that an earlier
  // phase expands: none with the trait kSnippet or kThrows. It is verified. Several threads may run
  // one phase at once, and a compilation may run it more than once.
  using Run = std::function<StructuredGraph(const StructuredGraph&)>;

  struct AddedPhase {
    std::string after;
    std::string name;
    Run run;
  };

  // The phase runs when that of Sunda's which is named `after` has, and any that were added there
  // before. Nothing may follow the last. For a wrong name, compiling fails and lists the right
  // ones.
  void InsertAfter(std::string after, std::string name, Run run) {
    added_.push_back(std::make_shared<AddedPhase>(
        AddedPhase{std::move(after), std::move(name), std::move(run)}));
  }

  // In the order in which they were added. Copies of the suite share them.
  const std::vector<std::shared_ptr<const AddedPhase>>& added() const { return added_; }

 private:
  std::vector<std::shared_ptr<const AddedPhase>> added_;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_SUITE_H_
