#include "java/host/pinning.h"

#include <cstddef>
#include <cstdlib>
#include <cstring>

#include "base/check.h"
#include "java/host/gc_locker.h"
#include "java/vm/jni_access.h"
#include "java/vm/jvm.h"

namespace sunda::java {
namespace {

jarray ArrayOf(const PinnedArray& pinned) { return static_cast<jarray>(ObjectOf(pinned.array)); }

bool GetCritical(JNIEnv* env, PinnedArray& pinned) {
  pinned.elements = env->GetPrimitiveArrayCritical(ArrayOf(pinned), nullptr);
  return pinned.elements != nullptr;
}

void ReleaseCritical(JNIEnv* env, const PinnedArray& pinned) {
  env->ReleasePrimitiveArrayCritical(ArrayOf(pinned), pinned.elements,
                                     pinned.writes ? 0 : JNI_ABORT);
}

// The copy of an array that may be written is followed by a second, which stays as it was.
void WriteBackChanges(JNIEnv* env, const PinnedArray& pinned) {
  const size_t size = SizeOf(pinned.element);
  const auto* now = static_cast<const std::byte*>(pinned.elements);
  const std::byte* before = now + pinned.bytes();
  const auto changed = [&](int32_t i) {
    return std::memcmp(now + i * size, before + i * size, size) != 0;
  };
  for (int32_t end = pinned.begin; end < pinned.end;) {
    int32_t begin = end;
    while (begin < pinned.end && !changed(begin)) ++begin;
    for (end = begin; end < pinned.end && changed(end);) ++end;
    WriteArray(env, ArrayOf(pinned), pinned.element, begin, end - begin, now + begin * size);
  }
}

bool Add(Host& host, const PinnedArray& pinned, int32_t index, uint64_t amount) {
  const Completion added =
      host.UpdateElement(pinned.array, index, pinned.element,
                         {AtomicUpdate::kAdd, Value::Stored(pinned.element, amount)});
  if (added.threw()) host.Release(added.exception);
  return !added.threw();
}

void AddBackChanges(Host& host, const PinnedArray& pinned) {
  const size_t size = SizeOf(pinned.element);
  const auto* copies = static_cast<const std::byte*>(pinned.elements);
  for (int32_t i = pinned.begin; i < pinned.end; ++i) {
    uint64_t now = 0, before = 0;
    std::memcpy(&now, copies + i * size, size);
    std::memcpy(&before, copies + pinned.bytes() + i * size, size);
    if (now == before) continue;
    SUNDA_CHECK(Add(host, pinned, i, now - before));
  }
}

}  // namespace

bool CanPinInPlace(JNIEnv* env) {
  const LocalFrame frame(env);
  jarray probe = env->NewIntArray(1);
  if (TakeException(env) != nullptr) return false;
  void* first = env->GetPrimitiveArrayCritical(probe, nullptr);
  void* second = first != nullptr ? env->GetPrimitiveArrayCritical(probe, nullptr) : nullptr;
  for (void* elements : {second, first}) {
    if (elements != nullptr) env->ReleasePrimitiveArrayCritical(probe, elements, JNI_ABORT);
  }
  env->ExceptionClear();
  if (second == nullptr || second != first) return false;
  TameGcLocker(env);
  return true;
}

absl::Status PinInPlace(JNIEnv* env, std::span<PinnedArray> arrays) {
  for (size_t i = 0; i < arrays.size(); ++i) {
    const auto open = [&] { return GetCritical(env, arrays[i]); };
    const auto close = [&] { ReleaseCritical(env, arrays[i]); };
    if (!(i == 0 ? OpenCriticalRegion(open, close) : open())) {
      UnpinInPlace(env, arrays.first(i));
      env->ExceptionClear();
      return absl::ResourceExhaustedError("the JVM cannot pin an array");
    }
  }
  return absl::OkStatus();
}

// Critical regions nest, so the last comes first.
void UnpinInPlace(JNIEnv* env, std::span<const PinnedArray> arrays) {
  if (arrays.empty()) return;
  for (size_t i = arrays.size(); --i > 0;) ReleaseCritical(env, arrays[i]);
  CloseCriticalRegion([&] { ReleaseCritical(env, arrays[0]); });
}

absl::Status PinCopies(JNIEnv* env, Host& host, std::span<PinnedArray> arrays) {
  // Only the first add takes memory, and none may fail once the kernel has run.
  for (const PinnedArray& pinned : arrays) {
    if (pinned.only_adds && !Add(host, pinned, 0, 0)) {
      return absl::ResourceExhaustedError("the JVM has no stack or memory for an atomic add");
    }
  }
  for (size_t i = 0; i < arrays.size(); ++i) {
    PinnedArray& pinned = arrays[i];
    auto* copy = static_cast<std::byte*>(std::malloc(pinned.bytes() * (pinned.writes ? 2 : 1)));
    if (copy == nullptr) {
      for (const PinnedArray& copied : arrays.first(i)) std::free(copied.elements);
      return absl::ResourceExhaustedError("there is no memory to copy an array that the JVM holds");
    }
    pinned.elements = copy;
    const size_t size = SizeOf(pinned.element);
    const int32_t count = pinned.end - pinned.begin;
    std::byte* const first = copy + pinned.begin * size;
    ReadArray(env, ArrayOf(pinned), pinned.element, pinned.begin, count, first);
    if (pinned.writes) std::memcpy(first + pinned.bytes(), first, count * size);
  }
  return absl::OkStatus();
}

void UnpinCopies(JNIEnv* env, Host& host, std::span<const PinnedArray> arrays) {
  for (const PinnedArray& pinned : arrays) {
    if (pinned.only_adds) {
      AddBackChanges(host, pinned);
    } else if (pinned.writes) {
      WriteBackChanges(env, pinned);
    }
    std::free(pinned.elements);
  }
}

}  // namespace sunda::java
