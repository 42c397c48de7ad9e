#include "java/host/raw_heap.h"

#include <algorithm>
#include <bit>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/status.h"
#include "java/Table_class.h"
#include "java/host/pinning.h"

namespace sunda::java {
namespace {

static_assert(sizeof(ElementRun) == 12 && AtomicUpdate::kAdd == 0 && AtomicUpdate::kExchange == 1);

// Copying this much, and looking for what changed, takes about as long as pinning.
constexpr size_t kMaxCopiedBytes = 1024;

constexpr jint kHandlesPerFrame = 4096;  // HotSpot refuses a frame for more than 65,536.

// An ObjectShape as Table.java has it.
struct NumberedShape {
  int32_t type;
  int32_t length;
};

jint BytesOf(Kind kind) { return kind == Kind::kRef ? 0 : SizeOf(kind); }

template <typename List>
jint CountOf(const List& list) {
  return static_cast<jint>(list.size());
}

template <typename List>
jlong AddressOf(const List& list) {
  return std::bit_cast<jlong>(list.data());
}

// JNI heeds no access rules, and the package is exported to nothing but the class's own module.
void ExportUnsafe(const LocalFrame& frame, jclass of_java_base, jclass to) {
  jobject java_base = frame->GetModule(of_java_base);
  jmethodID add_exports = frame->GetMethodID(frame->GetObjectClass(java_base), "implAddExports",
                                             "(Ljava/lang/String;Ljava/lang/Module;)V");
  jstring package = add_exports != nullptr ? frame->NewStringUTF("jdk.internal.misc") : nullptr;
  if (package != nullptr)
    frame->CallVoidMethod(java_base, add_exports, package, frame->GetModule(to));
}

}  // namespace

class RawHeap::Table final : public ObjectTable {
 public:
  // Takes over a global reference.
  Table(const RawHeap& heap, JNIEnv* env, jobject table) : heap_(heap), env_(env), table_(table) {}
  ~Table() override {
    for (; frames_ > 0; --frames_) env_->PopLocalFrame(nullptr);
    env_->DeleteGlobalRef(table_);
  }

  ObjectId size() const override { return env_->GetIntField(table_, heap_.size_); }
  size_t max_copied_bytes() const override { return kMaxCopiedBytes; }
  bool pins_in_place() const override { return heap_.pins_in_place_; }
  void SpareOtherThreads() override {
    env_->SetBooleanField(table_, heap_.may_collect_, JNI_FALSE);
  }

  absl::StatusOr<ObjectId> Intern(Value reference) override {
    const jint id = env_->CallIntMethod(table_, heap_.methods_.intern, ObjectOf(reference));
    SUNDA_RETURN_IF_ERROR(TakeError());
    return id;
  }

  Value NewHandle(ObjectId object) override {
    const LocalFrame frame(env_);
    return HandleOf(env_, ObjectAt(object));
  }

  // Local references, since a global one takes a lock. Their frames nest, as launches do.
  absl::Status LendHandles(std::span<const ObjectId> objects, std::span<Value> handles) override {
    jobjectArray all = nullptr;
    for (size_t i = 0; i < objects.size(); ++i) {
      if (i % kHandlesPerFrame == 0) {
        if (env_->PushLocalFrame(kHandlesPerFrame + 1) != JNI_OK) return TakeError();
        ++frames_;
        all = Objects();
      }
      jobject local = env_->GetObjectArrayElement(all, static_cast<jsize>(objects[i]));
      handles[i] = {std::bit_cast<uint64_t>(local)};
    }
    return absl::OkStatus();
  }

  absl::Status Describe(ObjectId first, std::span<ObjectShape> shapes) override {
    std::vector<NumberedShape> numbered(shapes.size());
    SUNDA_RETURN_IF_ERROR(
        Run(heap_.methods_.describe, first, CountOf(numbered), AddressOf(numbered)));
    for (size_t i = 0; i < shapes.size(); ++i) {
      const bool repeats = i > 0 && numbered[i].type == numbered[i - 1].type;
      shapes[i] = {repeats ? shapes[i - 1].type : ClassOf(numbered[i].type), numbered[i].length};
    }
    return absl::OkStatus();
  }

  absl::Status ReadField(const Field& field, std::span<const ObjectId> objects,
                         std::span<uint64_t> values) override {
    return Run(heap_.methods_.read_field, heap_.OffsetOf(AsJava(field)), BytesOf(field.type.kind),
               CountOf(objects), AddressOf(objects), AddressOf(values));
  }

  absl::Status ReadElements(Kind kind, std::span<const ElementRun> runs,
                            std::span<std::byte> elements) override {
    return Run(heap_.methods_.read_elements, heap_.BaseOf(kind), BytesOf(kind), CountOf(runs),
               AddressOf(runs), AddressOf(elements));
  }

  absl::Status WriteField(const Field& field, WriteMode mode, std::span<const ObjectId> objects,
                          std::span<const uint64_t> values) override {
    if (mode == WriteMode::kCompareAndSet) {
      return Replace(heap_.methods_.replace_field, heap_.OffsetOf(AsJava(field)),
                     BytesOf(field.type.kind), CountOf(objects), AddressOf(objects),
                     AddressOf(values));
    }
    return Run(heap_.methods_.write_field, heap_.OffsetOf(AsJava(field)), BytesOf(field.type.kind),
               mode == WriteMode::kAdd, CountOf(objects), AddressOf(objects), AddressOf(values));
  }

  absl::Status WriteElements(Kind kind, WriteMode mode, std::span<const ElementRun> runs,
                             std::span<const std::byte> elements) override {
    if (mode == WriteMode::kCompareAndSet) {
      return Replace(heap_.methods_.replace_elements, heap_.BaseOf(kind), heap_.ScaleOf(kind),
                     BytesOf(kind), CountOf(runs), AddressOf(runs), AddressOf(elements));
    }
    return Run(heap_.methods_.write_elements, heap_.BaseOf(kind), BytesOf(kind),
               mode == WriteMode::kAdd, CountOf(runs), AddressOf(runs), AddressOf(elements));
  }

  absl::Status Allocate(std::span<const ObjectShape> shapes) override {
    std::unordered_map<const Class*, int32_t> numbers;
    std::vector<NumberedShape> numbered;
    numbered.reserve(shapes.size());
    for (const auto [type, length] : shapes) {
      numbered.push_back({numbers.try_emplace(type, CountOf(numbers)).first->second, length});
    }
    const LocalFrame frame(env_);
    jobjectArray classes =
        env_->NewObjectArray(CountOf(numbers), env_->GetObjectClass(heap_.class_), nullptr);
    SUNDA_RETURN_IF_ERROR(TakeError());
    for (const auto [type, number] : numbers) {
      env_->SetObjectArrayElement(classes, number, AsJava(*type).ref);
    }
    return Run(heap_.methods_.allocate, classes, CountOf(numbered), AddressOf(numbered));
  }

  bool HasRoomFor(uint64_t bytes) override {
    const jboolean has_room =
        env_->CallStaticBooleanMethod(heap_.class_, heap_.methods_.has_room, bytes);
    return TakeError().ok() && has_room != JNI_FALSE;
  }

 private:
  template <typename... Arguments>
  absl::Status Run(jmethodID method, Arguments... arguments) {
    SUNDA_RETURN_IF_ERROR(TakeError());
    env_->CallVoidMethod(table_, method, arguments...);
    return TakeError();
  }

  template <typename... Arguments>
  absl::Status Replace(jmethodID method, Arguments... arguments) {
    SUNDA_RETURN_IF_ERROR(TakeError());
    const bool is_done = env_->CallBooleanMethod(table_, method, arguments...) != JNI_FALSE;
    SUNDA_RETURN_IF_ERROR(TakeError());
    return is_done ? absl::OkStatus() : absl::AbortedError("a value is not the expected one");
  }

  absl::Status TakeError() {
    if (!env_->ExceptionCheck()) return absl::OkStatus();
    return heap_.symbols_->jvm().TakeError(absl::StatusCode::kResourceExhausted,
                                           "the JVM cannot hold the kernel's objects");
  }

  jobjectArray Objects() {
    return static_cast<jobjectArray>(env_->GetObjectField(table_, heap_.objects_));
  }
  jobject ObjectAt(ObjectId id) {
    return env_->GetObjectArrayElement(Objects(), static_cast<jsize>(id));
  }

  const Class* ClassOf(ObjectId model) {
    const Class*& type = classes_[model];
    if (type == nullptr) {
      const LocalFrame frame(env_);
      type = &heap_.symbols_->ClassOfObject(ObjectAt(model));
    }
    return type;
  }

  const RawHeap& heap_;
  JNIEnv* env_;
  jobject table_;
  int frames_ = 0;                                      // Of the handles that it has lent.
  std::unordered_map<ObjectId, const Class*> classes_;  // By the first object of each.
};

std::optional<RawHeap> RawHeap::Open(SymbolTable& symbols) {
  const LocalFrame frame(symbols.jvm().env());
  RawHeap heap(symbols);
  heap.class_ = symbols.jvm().DefineAlone(TableClassFile());
  if (heap.class_ != nullptr) ExportUnsafe(frame, symbols.ObjectClass().ref, heap.class_);
  if (!heap.FindMembers(frame)) return std::nullopt;
  heap.class_ = symbols.jvm().Keep(heap.class_);
  heap.pins_in_place_ = CanPinInPlace(frame.env());
  return heap;
}

bool RawHeap::FindMembers(const LocalFrame& frame) {
  const auto method = [&](const char* name, const char* descriptor) {
    return frame->ExceptionCheck() ? nullptr : frame->GetMethodID(class_, name, descriptor);
  };
  const auto function = [&](const char* name, const char* descriptor) {
    return frame->ExceptionCheck() ? nullptr : frame->GetStaticMethodID(class_, name, descriptor);
  };
  methods_ = {
      .constant = function("constant", "(Ljava/lang/String;)J"),
      .offset_by_name = function("offsetOf", "(Ljava/lang/Class;Ljava/lang/String;)J"),
      .offset_of_field = function("offsetOf", "(Ljava/lang/reflect/Field;Z)J"),
      .update_number = function("update", "(Ljava/lang/Object;JIIJJ)J"),
      .update_reference = function(
          "update", "(Ljava/lang/Object;JILjava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"),
      .construct = method("<init>", "()V"),
      .intern = method("intern", "(Ljava/lang/Object;)I"),
      .describe = method("describe", "(IIJ)V"),
      .allocate = method("allocate", "([Ljava/lang/Class;IJ)V"),
      .has_room = function("hasRoomFor", "(J)Z"),
      .read_field = method("readField", "(JIIJJ)V"),
      .write_field = method("writeField", "(JIZIJJ)V"),
      .read_elements = method("readElements", "(JIIJJ)V"),
      .write_elements = method("writeElements", "(JIZIJJ)V"),
      .replace_field = method("replaceField", "(JIIJJ)Z"),
      .replace_elements = method("replaceElements", "(JJIIJJ)Z")};
  const auto field = [&](const char* name, const char* descriptor) {
    return frame->ExceptionCheck() ? nullptr : frame->GetFieldID(class_, name, descriptor);
  };
  objects_ = field("objects", "[Ljava/lang/Object;");
  size_ = field("size", "I");
  may_collect_ = field("mayCollect", "Z");

  const auto constant = [&](const std::string& name) {
    const LocalFrame inner(frame.env());
    jstring text = symbols_->jvm().NewString(name);
    return text != nullptr ? frame->CallStaticLongMethod(class_, methods_.constant, text) : 0;
  };
  constexpr std::pair<Kind, const char*> kArrays[] = {
      {Kind::kBoolean, "BOOLEAN"}, {Kind::kI8, "BYTE"},    {Kind::kU16, "CHAR"},
      {Kind::kI16, "SHORT"},       {Kind::kI32, "INT"},    {Kind::kI64, "LONG"},
      {Kind::kF32, "FLOAT"},       {Kind::kF64, "DOUBLE"}, {Kind::kRef, "OBJECT"}};
  for (const auto& [kind, name] : kArrays) {
    array_bases_[static_cast<int>(kind)] = constant(std::string("ARRAY_") + name + "_BASE_OFFSET");
  }
  reference_bytes_ = constant("ARRAY_OBJECT_INDEX_SCALE");
  return !frame->ExceptionCheck();
}

// Reflection would load the field's class, which need not exist. So the name is used if it will do.
jlong RawHeap::OffsetOf(const JavaField& field) const {
  if (const jlong* known = field.offset.get()) return *known;
  const LocalFrame frame(symbols_->jvm().env());
  const JavaClass& holder = *field.holder;
  const bool goes_by_name =
      !field.is_static && std::ranges::count(holder.members.get()->fields, field.simple_name,
                                             &JavaField::simple_name) == 1;
  jobject key = goes_by_name ? symbols_->jvm().NewString(field.simple_name)
                             : frame->ToReflectedField(holder.ref, field.id, field.is_static);
  if (frame->ExceptionCheck()) return 0;
  const jlong offset =
      goes_by_name
          ? frame->CallStaticLongMethod(class_, methods_.offset_by_name, holder.ref, key)
          : frame->CallStaticLongMethod(class_, methods_.offset_of_field, key, field.is_static);
  return frame->ExceptionCheck() ? 0 : field.offset.Offer(offset);
}

Value RawHeap::Update(jobject object, jlong offset, Kind kind, AtomicUpdate update) const {
  const LocalFrame frame(symbols_->jvm().env());
  if (frame->ExceptionCheck()) return {};
  const jint sort = update.sort;
  if (kind == Kind::kRef) {
    jobject old =
        frame->CallStaticObjectMethod(class_, methods_.update_reference, object, offset, sort,
                                      ObjectOf(update.value), ObjectOf(update.expected));
    return frame->ExceptionCheck() ? Value{} : HandleOf(frame.env(), old);
  }
  const jlong old =
      frame->CallStaticLongMethod(class_, methods_.update_number, object, offset, BytesOf(kind),
                                  sort, update.value.i64(), update.expected.i64());
  return frame->ExceptionCheck() ? Value{} : Value::I64(old);
}

Value RawHeap::UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) const {
  return Update(ObjectOf(array), BaseOf(kind) + index * ScaleOf(kind), kind, update);
}

// HotSpot keeps static fields in the class's own object.
Value RawHeap::UpdateField(Value object, const JavaField& field, AtomicUpdate update) const {
  return Update(field.is_static ? field.holder->ref : ObjectOf(object), OffsetOf(field),
                field.type.kind, update);
}

std::unique_ptr<ObjectTable> RawHeap::NewTable() const {
  const LocalFrame frame(symbols_->jvm().env());
  jobject table = frame->NewObject(class_, methods_.construct);
  if (frame->ExceptionCheck()) return nullptr;
  return std::make_unique<Table>(*this, frame.env(), ObjectOf(HandleOf(frame.env(), table)));
}

}  // namespace sunda::java
