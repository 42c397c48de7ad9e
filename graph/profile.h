// What has happened at the branches, calls and checks of methods' own graphs. The interpreter fills
// one in, and so may a language that has counts of its own.
//
// It is also the speculation log. An item that left its kernel because a guess was wrong records
// what it met, so the next compilation does not guess the same.

#ifndef SUNDA_GRAPH_PROFILE_H_
#define SUNDA_GRAPH_PROFILE_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "graph/graph.h"

namespace sunda {

// A node of a method's own graph.
struct Site {
  const StructuredGraph* body;
  NodeId node;

  friend auto operator<=>(const Site&, const Site&) = default;
};

// Several threads may use it at once.
class Profile {
 public:
  // A branch must have run this often before its other way counts as never taken.
  static constexpr uint64_t kMinBranchCount = 8;
  // A site that has thrown this often is compiled to throw on the device.
  static constexpr uint64_t kFrequentThrows = 16;
  // A site remembers no more.
  static constexpr size_t kMaxClasses = 32;

  // An If had that outcome.
  void CountBranch(Site site, bool outcome, uint64_t times = 1);
  // The same from a run that may be untypical, such as that of an item that left its kernel. It can
  // show that a way is taken, but not that the other is not.
  void CorrectBranch(Site site, bool outcome);
  // The receiver of a CallVirtual, or the array of a Store of a reference, had that class.
  void NoteClass(Site site, const Class& type);
  // A Check failed, or a Throw ran.
  void CountThrow(Site site, uint64_t times = 1);

  // The outcome of an If that has never had the other.
  std::optional<bool> OnlyOutcome(Site site) const;
  // In the order in which they were first seen.
  std::vector<const Class*> Classes(Site site) const;
  bool ThrowsOften(Site site) const;

  // Counts the changes to the three answers above.
  uint64_t version() const { return version_.load(std::memory_order_acquire); }

 private:
  struct Entry {
    std::optional<bool> OnlyOutcome() const;

    std::array<uint64_t, 2> outcomes = {0, 0};
    uint64_t throws = 0;
    std::vector<const Class*> classes;
  };

  const Entry& Find(Site site) const;

  mutable std::mutex mutex_;
  std::map<Site, Entry> entries_;
  const Entry nothing_;
  std::atomic<uint64_t> version_ = 0;
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_PROFILE_H_
