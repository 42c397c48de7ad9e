#include "graph/profile.h"

#include <algorithm>

#include "base/add_once.h"

namespace sunda {

std::optional<bool> Profile::Entry::OnlyOutcome() const {
  const auto [rarer, commoner] = std::ranges::minmax(outcomes);
  if (rarer != 0 || commoner < kMinBranchCount) return std::nullopt;
  return outcomes[1] != 0;
}

const Profile::Entry& Profile::Find(Site site) const {
  const auto found = entries_.find(site);
  return found == entries_.end() ? nothing_ : found->second;
}

void Profile::CountBranch(Site site, bool outcome, uint64_t times) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[site];
  const std::optional<bool> before = entry.OnlyOutcome();
  entry.outcomes[outcome ? 1 : 0] += times;
  if (entry.OnlyOutcome() != before) ++version_;
}

void Profile::CorrectBranch(Site site, bool outcome) {
  if (OnlyOutcome(site) == !outcome) CountBranch(site, outcome);
}

void Profile::NoteClass(Site site, const Class& type) {
  const std::lock_guard lock(mutex_);
  std::vector<const Class*>& classes = entries_[site].classes;
  if (classes.size() < kMaxClasses && AddOnce(classes, &type)) ++version_;
}

void Profile::CountThrow(Site site, uint64_t times) {
  const std::lock_guard lock(mutex_);
  uint64_t& throws = entries_[site].throws;
  if (throws < kFrequentThrows && throws + times >= kFrequentThrows) ++version_;
  throws += times;
}

std::optional<bool> Profile::OnlyOutcome(Site site) const {
  const std::lock_guard lock(mutex_);
  return Find(site).OnlyOutcome();
}

std::vector<const Class*> Profile::Classes(Site site) const {
  const std::lock_guard lock(mutex_);
  return Find(site).classes;
}

bool Profile::ThrowsOften(Site site) const {
  const std::lock_guard lock(mutex_);
  return Find(site).throws >= kFrequentThrows;
}

}  // namespace sunda
