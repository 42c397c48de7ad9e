// Reads the records of the work items that left a kernel. lir/abi.h has their layout.

#ifndef SUNDA_RUNTIME_EXIT_RECORDS_H_
#define SUNDA_RUNTIME_EXIT_RECORDS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/job.h"

namespace sunda {

// One lane of a record.
struct ExitedItem {
  uint64_t item;
  const std::byte* record;  // In Job::records.
  uint32_t site;
  int lane;
};

// The items that left, in index order.
std::vector<ExitedItem> ExitedItems(const Job& job, int dimensions);

// Sets `values` to those of the exit site's frames, as Interpreter::Resume takes them.
void DecodeFrames(const Job& job, const ExitedItem& exited, std::vector<Value>& values);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_EXIT_RECORDS_H_
