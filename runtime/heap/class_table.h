// The classes that the launches of one kernel have met: their numbers, the shape of their records,
// and the rows that answer the kernel's type tests. See abi/heap_layout.h.

#ifndef SUNDA_RUNTIME_HEAP_CLASS_TABLE_H_
#define SUNDA_RUNTIME_HEAP_CLASS_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "abi/heap_layout.h"
#include "graph/program.h"

namespace sunda {

// Several threads may use it at once. It only grows, and its rows stay where they are.
class ClassTable {
 public:
  struct Row {
    const Class* type;
    uint32_t number;
    uint32_t record_bytes;  // Of an array, without its elements.
    std::vector<HeapLayout::Slot> slots;
  };

  ClassTable(Program& program, const HeapLayout& layout);

  const HeapLayout& layout() const { return layout_; }
  uint32_t OffsetOf(const Field& field) const;
  // Of a class in HeapLayout::classes, which has every class that the kernel allocates.
  const Row& KnownRow(uint32_t number) const;

  // Adds a row if the class has none.
  const Row& RowOf(const Class& type);
  // How many rows there are, null's included.
  uint32_t size() const;
  // Copies as much of the table as fits.
  void CopyTo(std::span<std::byte> memory) const;

 private:
  Program& program_;
  const HeapLayout& layout_;
  std::unordered_map<const Field*, uint32_t> offsets_;
  std::vector<const Row*> known_rows_;

  mutable std::mutex mutex_;  // For the rest.
  std::deque<Row> rows_;
  std::unordered_map<const Class*, const Row*> row_of_;
  std::vector<uint32_t> test_bits_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HEAP_CLASS_TABLE_H_
