// A Host that holds the runtime to the rules of runtime/host.h, as JNI would: each handle is a new
// number, and using one after its release, calling while arrays are pinned, or calling from another
// thread fails the test. Tests give bodiless methods a meaning.

#ifndef SUNDA_RUNTIME_TESTS_STRICT_HOST_H_
#define SUNDA_RUNTIME_TESTS_STRICT_HOST_H_

#include <functional>
#include <map>
#include <span>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "runtime/plain_host.h"

namespace sunda {

class StrictHost final : public Host {
 public:
  using Function = std::function<Completion(std::span<const Value>)>;

  template <typename T>
  Value Wrap(std::span<T> elements) {
    return Export(heap_.Wrap(elements));
  }
  template <typename T>
  Value Wrap(std::vector<T>& elements) {
    return Wrap(std::span(elements));
  }
  const PlainException& ExceptionOf(Value exception) {
    return heap_.ExceptionOf(Import(exception));
  }
  size_t handle_count() const { return handles_.size(); }
  size_t peak_handle_count() const { return peak_handle_count_; }
  size_t pinned_array_count() const { return pinned_array_count_; }  // In all.

  std::map<std::string, Function> functions;  // By name. These are run even if they have a body.
  std::function<Completion(const Class&)> initialize;
  std::function<void()> after_pin;
  std::function<void()> after_unpin;  // Stands for another thread.
  size_t max_copied_bytes = 0;        // As in ObjectTable.
  std::vector<std::string> log;       // Of monitors and traps.

  int32_t Length(Value array) override;
  bool SameObject(Value a, Value b) override;
  bool Overlap(Value a, Value b) override;
  Value LoadStatic(const Field& field) override;
  Value Duplicate(Value reference) override;
  void Release(Value reference) override;
  Kind ElementKind(Value object) override;
  const Class& ClassOf(Value object) override { return heap_.ClassOf(Import(object)); }
  size_t IdentityHash(Value object) override { return heap_.IdentityHash(Import(object)); }
  bool InstanceOf(Value object, const Class& type) override;
  Value LoadElement(Value array, int32_t index, Kind kind) override;
  Completion StoreElement(Value array, int32_t index, Kind kind, Value value) override;
  Value LoadField(Value object, const Field& field) override;
  void StoreField(Value object, const Field& field, Value value) override;
  void StoreStatic(const Field& field, Value value) override;
  Completion UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) override;
  Completion UpdateField(Value object, const Field& field, AtomicUpdate update) override;
  std::unique_ptr<ObjectTable> NewObjectTable() override;
  bool PrefersToRun(const Method& callee) override { return functions.contains(callee.name); }
  Completion Call(const Method& method, std::span<const Value> arguments) override;
  Completion CallVirtual(const Method& method, std::span<const Value> arguments) override;
  Completion Initialize(const Class& type) override;
  Completion New(const Class& type) override;
  Completion NewArray(const Class& type, std::span<const Value> lengths) override;
  void MonitorEnter(Value object) override;
  Completion MonitorExit(Value object) override;
  Value MakeException(const Method& method, TrapInfo trap, std::span<const Value> details) override;
  void AttachFrames(Value exception, std::span<const StackFrame> frames) override;
  absl::Status Pin(std::span<PinnedArray> arrays) override;
  void Unpin(std::span<const PinnedArray> arrays) override;

 private:
  void Enter() const;
  Value Import(Value handle);
  Value Import(Kind kind, Value value);
  AtomicUpdate Import(Kind kind, AtomicUpdate update);
  Value Export(Value object);
  Value Export(Kind kind, Value value);
  Completion Export(Completion made);

  PlainHost heap_;
  std::unordered_map<uint64_t, Value> handles_;
  uint64_t last_handle_ = 0;
  size_t peak_handle_count_ = 0;
  size_t pinned_array_count_ = 0;
  bool is_pinned_ = false;
  std::thread::id thread_ = std::this_thread::get_id();
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_TESTS_STRICT_HOST_H_
