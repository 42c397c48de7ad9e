#include "java/host/java_host.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "base/check.h"
#include "java/frontend/null_message.h"
#include "java/host/pinning.h"
#include "java/program/link_errors.h"
#include "java/program/substitutions.h"
#include "java/vm/jni_access.h"

namespace sunda::java {
namespace {

// As many as HotSpot keeps.
constexpr size_t kMaxTraceFrames = 1024;

// The two halves of the tag that the translator gave a Check.
PoolEntry PlaceOf(const JavaMethod& method, TrapInfo trap) {
  const ClassVersion* version = method.holder->version.load();
  while (version->number != trap.tag >> 16) version = version->previous;
  return {version, static_cast<jvm::PoolIndex>(trap.tag)};
}

// The JVM shows neither its lambda classes nor what stands behind an `invokedynamic`. A substitute
// throws only by calling its original, whose frame is then the JVM's own.
bool ShowsInTraces(const StackFrame& frame) {
  if (frame.method->owner == nullptr) return false;  // Not Java's: a reduction's kernel, say.
  const JavaMethod& method = AsJava(*frame.method);
  return method.id != nullptr && !method.holder->is_hidden() && !IsSubstituted(method);
}

}  // namespace

JavaHost::JavaHost(JavaProgram& program)
    : program_(program),
      jvm_(program.symbols().jvm()),
      symbols_(program.symbols()),
      linker_(program.linker()),
      pins_in_place_(CanPinInPlace(jvm_.env())) {}

// `result`, unless an exception is pending.
Completion JavaHost::Complete(Value result) {
  JNIEnv* const env = jvm_.env();
  if (!env->ExceptionCheck()) return {.value = result};
  const LocalFrame frame(env);
  return {.exception = HandleOf(env, TakeException(env))};
}

int32_t JavaHost::Length(Value array) {
  return jvm_.env()->GetArrayLength(static_cast<jarray>(ObjectOf(array)));
}

bool JavaHost::SameObject(Value a, Value b) {
  return a == b || jvm_.env()->IsSameObject(ObjectOf(a), ObjectOf(b));
}

Value JavaHost::Duplicate(Value reference) { return HandleOf(jvm_.env(), ObjectOf(reference)); }

void JavaHost::Release(Value reference) { jvm_.env()->DeleteGlobalRef(ObjectOf(reference)); }

const Class& JavaHost::ClassOf(Value object) { return symbols_.ClassOfObject(ObjectOf(object)); }

size_t JavaHost::IdentityHash(Value object) {
  jint hash = 0;
  Expect(jvm_.jvmti()->GetObjectHashCode(ObjectOf(object), &hash));
  return hash;
}

Kind JavaHost::ElementKind(Value object) { return ClassOf(object).element; }

bool JavaHost::IsArrayOf(Value object, Kind element) {
  const bool is_java_primitive =
      element != Kind::kVoid && element != Kind::kU8 && element != Kind::kRef;
  return is_java_primitive ? InstanceOf(object, symbols_.ArrayOf(element))
                           : ElementKind(object) == element;
}

bool JavaHost::InstanceOf(Value object, const Class& type) {
  JNIEnv* const env = jvm_.env();
  const LiveClass live(env, AsJava(type));
  return !live.is_unloaded() && env->IsInstanceOf(ObjectOf(object), AsJava(type).ref);
}

// One instruction serves both byte and boolean arrays, but JNI tells them apart.
Kind JavaHost::StorageOf(Value array, Kind accessed_as) {
  return accessed_as == Kind::kI8 && IsArrayOf(array, Kind::kBoolean) ? Kind::kBoolean
                                                                      : accessed_as;
}

Value JavaHost::LoadElement(Value array, int32_t index, Kind kind) {
  if (kind == Kind::kRef) {
    const LocalFrame frame(jvm_.env());
    auto* elements = static_cast<jobjectArray>(ObjectOf(array));
    return HandleOf(frame.env(), frame->GetObjectArrayElement(elements, index));
  }
  uint64_t raw = 0;
  ReadArray(jvm_.env(), ObjectOf(array), StorageOf(array, kind), index, 1, &raw);
  return Value::Stored(kind, raw);
}

Completion JavaHost::StoreElement(Value array, int32_t index, Kind kind, Value value) {
  if (kind != Kind::kRef) {
    const Kind storage = StorageOf(array, kind);
    if (storage == Kind::kBoolean) value.bits &= 1;  // As bastore does.
    WriteArray(jvm_.env(), ObjectOf(array), storage, index, 1, &value.bits);
    return {};
  }
  const LocalFrame frame(jvm_.env());
  frame->SetObjectArrayElement(static_cast<jobjectArray>(ObjectOf(array)), index, ObjectOf(value));
  // JNI's message is not the instruction's.
  if (TakeException(frame.env()) == nullptr) return {};
  if (auto* exception = jvm_.Call<jthrowable>("Throwables.arrayStore", ObjectOf(value))) {
    frame->Throw(exception);
  }
  return Complete();
}

Value JavaHost::LoadField(Value object, const Field& field) {
  return ReadField(jvm_.env(), ObjectOf(object), AsJava(field));
}

void JavaHost::StoreField(Value object, const Field& field, Value value) {
  WriteField(jvm_.env(), ObjectOf(object), AsJava(field), value);
}

// A kernel may have a path for a class that is gone, and asks for that path's fields all the same.
Value JavaHost::LoadStatic(const Field& field) {
  const LiveClass holder(jvm_.env(), *AsJava(field).holder);
  return holder.is_unloaded() ? Value{} : LoadField({}, field);
}

void JavaHost::StoreStatic(const Field& field, Value value) {
  const LiveClass holder(jvm_.env(), *AsJava(field).holder);
  if (!holder.is_unloaded()) StoreField({}, field, value);
}

// Most kernels never need it. If it cannot be had just now, an exception is pending.
const RawHeap* JavaHost::OpenRawHeap() {
  if (const RawHeap* open = raw_heap_.get()) return open;
  const std::optional<RawHeap> opened = RawHeap::Open(symbols_);
  return opened ? &raw_heap_.Offer(*opened) : nullptr;
}

Completion JavaHost::UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) {
  const RawHeap* heap = OpenRawHeap();
  return Complete(heap != nullptr ? heap->UpdateElement(array, index, kind, update) : Value{});
}

Completion JavaHost::UpdateField(Value object, const Field& field, AtomicUpdate update) {
  const RawHeap* heap = OpenRawHeap();
  return Complete(heap != nullptr ? heap->UpdateField(object, AsJava(field), update) : Value{});
}

std::unique_ptr<ObjectTable> JavaHost::NewObjectTable() {
  const RawHeap* heap = OpenRawHeap();
  std::unique_ptr<ObjectTable> table = heap != nullptr ? heap->NewTable() : nullptr;
  jvm_.env()->ExceptionClear();
  return table != nullptr ? std::move(table) : Host::NewObjectTable();
}

// Runs `use`, which may leave an exception pending, while the class cannot be unloaded.
template <typename Use>
Completion JavaHost::Using(const JavaClass& type, Use use) {
  const LocalFrame frame(jvm_.env());
  const LiveClass live(frame.env(), type);
  if (!live.is_unloaded()) return Complete(use(frame));
  jvm_.Call("Throwables.throwLinkageError", jvm_.Decode(type.name + " has been unloaded"));
  return Complete();
}

// The JVM runs the JDK's methods faster. But the interpreter must see which classes and exceptions
// are met in those that kernels are made of, which is worth anything but a loop of plain
// arithmetic.
bool JavaHost::PrefersToRun(const Method& callee) {
  const JavaMethod& java = AsJava(callee);
  if (!java.holder->is_jdk) return false;
  // It gets to fillInStackTrace, and there learns the frames that made the exception.
  if (java.simple_name == "<init>" && java.holder->IsSubclassOf(symbols_.ThrowableClass())) {
    return false;
  }
  const StructuredGraph* body = program_.BodyIfTranslated(callee);
  if (body == nullptr) return true;
  bool has_loop = false;
  for (NodeId id = 0; id < body->node_count(); ++id) {
    const Node& node = (*body)[id];
    if (node.op == Op::kCallVirtual) return false;
    has_loop |= body->block(node.block).is_loop_header();
  }
  return has_loop || IsSubstituted(java);
}

Completion JavaHost::Call(const Method& method, std::span<const Value> arguments) {
  const JavaMethod& java = AsJava(method);
  return Using(*java.holder, [&](const LocalFrame& frame) {
    return java.id != nullptr ? CallMethod(frame.env(), java, arguments, /*is_virtual=*/false)
                              : CallStandIn(java, arguments);
  });
}

Completion JavaHost::CallVirtual(const Method& method, std::span<const Value> arguments) {
  const JavaMethod& java = AsJava(method);
  if (java.role == JavaMethod::kItself) {
    const JavaClass& receiver = symbols_.ClassOfObject(ObjectOf(arguments[0]));
    if (program_.Dispatch(java, receiver) == nullptr) {
      ThrowIfNoImplementation(symbols_, java, receiver, arguments);
      if (const Completion failed = Complete(); failed.threw()) return failed;
    }
  }
  return Complete(CallMethod(jvm_.env(), java, arguments, java.role != JavaMethod::kSelector));
}

Value JavaHost::CallStandIn(const JavaMethod& method, std::span<const Value> arguments) {
  const LocalFrame frame(jvm_.env());
  jobject target = linker_.TargetOf(method);
  if (target == nullptr) return {};
  const auto count = static_cast<jsize>(arguments.size());
  jlongArray bits = frame->NewLongArray(count + 1);
  if (bits == nullptr) return {};
  jobjectArray references = frame->NewObjectArray(count, symbols_.ObjectClass().ref, nullptr);
  if (references == nullptr) return {};
  for (jsize i = 0; i < count; ++i) {
    if (method.parameters[i].kind != Kind::kRef) {
      WriteArray(frame.env(), bits, Kind::kI64, i, 1, &arguments[i].bits);
    } else {
      frame->SetObjectArrayElement(references, i, ObjectOf(arguments[i]));
    }
  }

  jobject result = jvm_.Call("Linker.invoke", target, bits, references);
  if (frame->ExceptionCheck() || method.result.kind == Kind::kVoid) return {};
  if (method.result.kind == Kind::kRef) return HandleOf(frame.env(), result);
  Value primitive;
  ReadArray(frame.env(), bits, Kind::kI64, 0, 1, &primitive.bits);
  return primitive;
}

Completion JavaHost::Initialize(const Class& type) {
  if (!symbols_.IsInitialized(AsJava(type))) jvm_.Call("Linker.initialize", AsJava(type).ref);
  return Complete();
}

Completion JavaHost::New(const Class& type) {
  return Using(AsJava(type), [&](const LocalFrame& frame) {
    jobject object = frame->AllocObject(AsJava(type).ref);
    if (object == nullptr) jvm_.Call("Throwables.throwAsNewWould", TakeException(frame.env()));
    return HandleOf(frame.env(), object);
  });
}

Completion JavaHost::NewArray(const Class& type, std::span<const Value> lengths) {
  const LocalFrame frame(jvm_.env());
  const auto count = static_cast<jsize>(lengths.size());
  jintArray array = frame->NewIntArray(count);
  if (array == nullptr) return Complete();
  for (jsize i = 0; i < count; ++i) {
    WriteArray(frame.env(), array, Kind::kI32, i, 1, &lengths[i].bits);
  }
  return Complete(HandleOf(frame.env(), jvm_.Call("Values.newArray", AsJava(type).ref, array)));
}

void JavaHost::MonitorEnter(Value object) {
  SUNDA_CHECK(jvm_.env()->MonitorEnter(ObjectOf(object)) == JNI_OK);
}

Completion JavaHost::MonitorExit(Value object) {
  jvm_.env()->MonitorExit(ObjectOf(object));
  return Complete();
}

jobject JavaHost::NewException(const JavaMethod& method, TrapInfo trap,
                               std::span<const Value> details) {
  switch (trap.trap) {
    case Trap::kNullPointer: {
      const PoolEntry place = PlaceOf(method, trap);
      const std::string message =
          jvm::NullPointerMessage(method, method.Has(jvm::kAccStatic), place.pool(),
                                  *CodeOf(method, *place.version), place.index);
      return jvm_.Call("Throwables.nullPointer", jvm_.NewString(message));
    }
    case Trap::kOutOfBounds:
      return jvm_.Call("Throwables.outOfBounds", details[0].i32(), details[1].i32());
    case Trap::kDivisionByZero: return jvm_.Call("Throwables.divisionByZero");
    case Trap::kClassCast:
      return jvm_.Call("Throwables.classCast", ObjectOf(details[0]),
                       linker_.ResolveClass(PlaceOf(method, trap))->ref);
    case Trap::kNegativeLength: return jvm_.Call("Throwables.negativeLength", details[0].i32());
    case Trap::kStackOverflow: return jvm_.Call("Throwables.stackOverflow");
  }
  SUNDA_UNREACHABLE();
}

Value JavaHost::MakeException(const Method& method, TrapInfo trap, std::span<const Value> details) {
  const LocalFrame frame(jvm_.env());
  jobject exception = NewException(AsJava(method), trap, details);
  // If it could not be made, the error that says why stands in for it.
  return HandleOf(frame.env(), exception != nullptr ? exception : TakeException(frame.env()));
}

// A trace tells where the exception first arose, however often it is thrown. So its tag keeps the
// JVM's depth, plus one, at the last attachment: only an outer call of Sunda adds more.
bool JavaHost::MarkAsAttached(jobject exception) {
  jint depth = 0;
  jlong tag = 0;
  jvm_.jvmti()->GetFrameCount(nullptr, &depth);
  jvm_.jvmti()->GetTag(exception, &tag);
  if (tag != 0 && tag <= depth + 1) return false;
  jvm_.jvmti()->SetTag(exception, depth + 1);
  return true;
}

jobjectArray JavaHost::NewTrace(const JavaClass& thrown, std::span<const StackFrame> all_frames) {
  const auto is_making_it = [&](const StackFrame& frame) {
    const JavaMethod& method = AsJava(*frame.method);
    return (method.simple_name == "<init>" || method.simple_name == "fillInStackTrace") &&
           thrown.IsSubclassOf(*method.holder);
  };
  std::vector<StackFrame> frames;
  std::copy_if(std::ranges::find_if_not(all_frames, is_making_it), all_frames.end(),
               std::back_inserter(frames), ShowsInTraces);

  JNIEnv* const env = jvm_.env();
  const auto count = static_cast<jsize>(std::min(frames.size(), kMaxTraceFrames));
  jobjectArray elements = env->NewObjectArray(count, symbols_.ObjectClass().ref, nullptr);
  for (jsize i = 0; i < count && !env->ExceptionCheck(); ++i) {
    const LocalFrame frame(env);
    const JavaMethod& method = AsJava(*frames[i].method);
    jstring file = method.source_file.empty() ? nullptr : jvm_.Decode(method.source_file);
    jobject element =
        jvm_.Call("Throwables.frame", method.holder->ref, jvm_.NewString(method.simple_name), file,
                  frames[i].line > 0 ? frames[i].line : -1);
    if (element != nullptr) env->SetObjectArrayElement(elements, i, element);
  }
  return elements;
}

// A cause that has no frames yet arose in the same call of the JVM.
void JavaHost::AttachFrames(Value exception, std::span<const StackFrame> frames) {
  const LocalFrame frame(jvm_.env());
  if (!MarkAsAttached(ObjectOf(exception))) return;
  jobjectArray trace = NewTrace(symbols_.ClassOfObject(ObjectOf(exception)), frames);
  jobject next = jvm_.Call("Throwables.attach", ObjectOf(exception), trace);
  while (next != nullptr && MarkAsAttached(next)) {
    jobject attached = std::exchange(next, jvm_.Call("Throwables.attach", next, trace));
    frame->DeleteLocalRef(attached);
  }
  // With no memory or stack to spare, the exception matters more than its trace.
  frame->ExceptionClear();
}

absl::Status JavaHost::Pin(std::span<PinnedArray> arrays) {
  return pins_in_place_ ? PinInPlace(jvm_.env(), arrays) : PinCopies(jvm_.env(), *this, arrays);
}

void JavaHost::Unpin(std::span<const PinnedArray> arrays) {
  pins_in_place_ ? UnpinInPlace(jvm_.env(), arrays) : UnpinCopies(jvm_.env(), *this, arrays);
}

}  // namespace sunda::java
