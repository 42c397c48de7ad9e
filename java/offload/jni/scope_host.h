// The host of a residency scope, which keeps some Java arrays in a device's memory.
//
// An array becomes resident when a launch first uses it, and is brought home before any Java code
// runs. As after a plain launch, only the elements that differ from what was uploaded are stored.

#ifndef SUNDA_JAVA_OFFLOAD_JNI_SCOPE_HOST_H_
#define SUNDA_JAVA_OFFLOAD_JNI_SCOPE_HOST_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "java/host/java_host.h"
#include "runtime/device.h"
#include "runtime/gpu/resident_host.h"
#include "runtime/gpu/staged_buffer.h"

namespace sunda::offload {

// For one thread.
class ScopeHost final : public ResidentHost<java::JavaHost> {
 public:
  // `shared` does the atomic updates, for which a host must define a class of its own. It
  // also pins the arrays at home, to copy them.
  ScopeHost(java::JavaProgram& program, Host& shared, std::shared_ptr<Device> device);
  // What has not come home is lost.
  ~ScopeHost() override;

  // `array` has primitives, and is only lent.
  void Keep(Value array);
  void BringHome();
  // An error is kDataLoss, and stays.
  absl::Status status();

  // Adds the bytes that were moved since the last call.
  void TakeCounts(uint64_t& bytes_to_device, uint64_t& bytes_from_device);

  absl::Status Pin(std::span<PinnedArray> arrays) override;
  std::unique_ptr<ObjectTable> NewObjectTable() override;

  bool ArraysCanOverlap() override { return false; }
  bool IsResident(Value array) override { return Find(array) != nullptr; }
  Completion UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) override;
  Completion UpdateField(Value object, const Field& field, AtomicUpdate update) override {
    return shared_.UpdateField(object, field, update);
  }
  Completion Call(const Method& method, std::span<const Value> arguments) override;
  Completion CallVirtual(const Method& method, std::span<const Value> arguments) override;
  Completion Initialize(const Class& type) override;

 private:
  struct Kept {
    PinnedArray shape;
    std::shared_ptr<DeviceMemory> memory;
    std::unique_ptr<StagedBuffer> uploaded;  // Null while the array is at home.
    bool is_written = false;
  };

  ResidentArray FindResident(Value array) override;
  void NoteWritten(Value array) override { Find(array)->is_written = true; }
  Kept* Find(Value array);
  absl::Status Upload(Kept& kept);
  absl::Status Download(Kept& kept);

  Host& shared_;
  const std::shared_ptr<Device> device_;
  std::vector<Kept> kept_;
  uint64_t bytes_to_device_ = 0;
  uint64_t bytes_from_device_ = 0;
};

}  // namespace sunda::offload

#endif  // SUNDA_JAVA_OFFLOAD_JNI_SCOPE_HOST_H_
