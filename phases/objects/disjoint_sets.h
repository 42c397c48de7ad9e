// Union-find over dense numbers.

#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace sunda {

class DisjointSets {
 public:
  explicit DisjointSets(uint32_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  uint32_t Add() { return parents_.emplace_back(static_cast<uint32_t>(parents_.size())); }

  // The least member of the set.
  uint32_t Find(uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void Join(uint32_t a, uint32_t b) {
    const auto [least, other] = std::minmax({Find(a), Find(b)});
    parents_[other] = least;
  }

 private:
  std::vector<uint32_t> parents_;
};

}  // namespace sunda
