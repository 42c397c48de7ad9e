// The Host of a JVM, over JNI. A handle is a global reference, and no function leaves a local one
// behind. All threads may share one.

#ifndef SUNDA_JAVA_HOST_JAVA_HOST_H_
#define SUNDA_JAVA_HOST_JAVA_HOST_H_

#include <jni.h>

#include <cstdint>
#include <memory>
#include <span>

#include "java/host/raw_heap.h"
#include "java/program/java_program.h"
#include "java/vm/jvm.h"
#include "runtime/host.h"

namespace sunda::java {

// Its symbols are those of `program`.
class JavaHost : public Host {
 public:
  explicit JavaHost(JavaProgram& program);

  int32_t Length(Value array) override;
  bool SameObject(Value a, Value b) override;
  bool Overlap(Value a, Value b) override { return SameObject(a, b); }
  Value Duplicate(Value reference) override;
  void Release(Value reference) override;

  Kind ElementKind(Value object) override;
  bool IsArrayOf(Value object, Kind element) override;
  const Class& ClassOf(Value object) override;
  size_t IdentityHash(Value object) override;
  bool InstanceOf(Value object, const Class& type) override;

  Value LoadElement(Value array, int32_t index, Kind kind) override;
  Completion StoreElement(Value array, int32_t index, Kind kind, Value value) override;
  Value LoadField(Value object, const Field& field) override;
  void StoreField(Value object, const Field& field, Value value) override;
  Value LoadStatic(const Field& field) override;
  void StoreStatic(const Field& field, Value value) override;
  Completion UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) override;
  Completion UpdateField(Value object, const Field& field, AtomicUpdate update) override;
  bool ChecksAccesses() override { return true; }
  std::unique_ptr<ObjectTable> NewObjectTable() override;

  bool PrefersToRun(const Method& callee) override;
  bool CanRun(const Method& callee) override { return callee.owner != nullptr; }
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
  const RawHeap* OpenRawHeap();
  Kind StorageOf(Value array, Kind accessed_as);
  Completion Complete(Value result = {});
  template <typename Use>
  Completion Using(const JavaClass& type, Use use);
  Value CallStandIn(const JavaMethod& method, std::span<const Value> arguments);
  bool MarkAsAttached(jobject exception);
  jobjectArray NewTrace(const JavaClass& thrown, std::span<const StackFrame> frames);
  jobject NewException(const JavaMethod& method, TrapInfo trap, std::span<const Value> details);

  JavaProgram& program_;
  Jvm& jvm_;
  SymbolTable& symbols_;
  Linker& linker_;
  bool pins_in_place_;
  Lazy<RawHeap> raw_heap_;
};

}  // namespace sunda::java

#endif  // SUNDA_JAVA_HOST_JAVA_HOST_H_
