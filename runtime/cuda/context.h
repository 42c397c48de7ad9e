// A GPU's primary context, which other CUDA libraries in the process share, and Sunda's memory in
// it.

#ifndef SUNDA_RUNTIME_CUDA_CONTEXT_H_
#define SUNDA_RUNTIME_CUDA_CONTEXT_H_

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "abi/prologue.h"
#include "absl/status/statusor.h"
#include "runtime/cuda/driver.h"

namespace sunda::cuda {

struct Properties {
  std::string name;
  int sm = 0;
  size_t memory_bytes = 0;
  Extent max_grid = {};
  int max_block_z = 0;
};

struct Buffer {
  Address address;
  size_t bytes;
};

// Several threads may use it at once.
class Context {
 public:
  // Makes the context current on this thread, and puts the caller's own back afterwards.
  class Scope {
   public:
    explicit Scope(const Context& context);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    const absl::Status& status() const { return status_; }

   private:
    const Driver& driver_;
    absl::Status status_;
  };

  // Of the first GPU that has at least compute capability `min_sm`, and can be had.
  static absl::StatusOr<std::unique_ptr<Context>> Open(const Driver& driver, int min_sm);
  ~Context();

  const Driver& driver() const { return driver_; }
  const Properties& properties() const { return properties_; }

  // Buffers are pooled, because allocating one stalls the whole GPU. These need a Scope.
  absl::StatusOr<Buffer> Allocate(size_t bytes);
  void Recycle(Buffer buffer);

 private:
  Context(const Driver& driver, Ordinal ordinal, Handle handle, Properties properties);

  void ShrinkPool(size_t max_bytes, size_t max_buffers);

  const Driver driver_;
  const Ordinal ordinal_;
  Handle const handle_;
  const Properties properties_;

  std::mutex mutex_;
  std::list<Buffer> pool_;  // The most recently used first.
  size_t pooled_bytes_ = 0;
};

}  // namespace sunda::cuda

#endif  // SUNDA_RUNTIME_CUDA_CONTEXT_H_
