#include "embed/java/java_program.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/check.h"
#include "base/status.h"
#include "embed/java/jni_access.h"
#include "frontends/jvm/intrinsics.h"
#include "frontends/jvm/resolver.h"
#include "frontends/jvm/translator.h"

namespace sunda::java {
namespace {

using std::chrono::nanoseconds;

// Adds its lifetime to a total.
class Stopwatch {
 public:
  explicit Stopwatch(nanoseconds& total) : total_(total) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { total_ += std::chrono::steady_clock::now() - start_; }

 private:
  nanoseconds& total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// The Linker, as the translator of one method sees it.
class PoolResolver final : public jvm::Resolver {
 public:
  PoolResolver(JavaProgram& program, const JavaClass& from, nanoseconds& time)
      : symbols_(program.symbols()), linker_(program.linker()), from_(from), time_(time) {}

  bool met_dynamic_constant() const { return met_dynamic_constant_; }

  const Class* ResolveClass(jvm::PoolIndex index) override {
    const Stopwatch stopwatch(time_);
    return linker_.ResolveClass({&from_, index});
  }

  const Class* ResolveArrayOf(jvm::PoolIndex index) override {
    const Stopwatch stopwatch(time_);
    return linker_.ResolveArrayOf({&from_, index});
  }

  const Class& PrimitiveArrayOf(Kind element) override { return symbols_.ArrayOf(element); }

  jvm::ResolvedField ResolveField(jvm::PoolIndex index, bool is_static) override {
    const Stopwatch stopwatch(time_);
    last_use_ = is_static ? Use::kGetStatic : Use::kGetField;
    const JavaField* field = linker_.ResolveField({&from_, index}, last_use_);
    if (field == nullptr) return {};
    return {field, field->holder};
  }

  jvm::ResolvedMethod ResolveMethod(jvm::PoolIndex index, jvm::Invoke invoke) override {
    const Stopwatch stopwatch(time_);
    last_use_ = UseOf(invoke);
    const JavaMethod* method = linker_.ResolveMethod({&from_, index}, last_use_);
    if (method == nullptr) return {};
    const bool dispatches = invoke == jvm::Invoke::kVirtual || invoke == jvm::Invoke::kInterface;
    const bool is_bound = method->id == nullptr || method->Has(jvm::kAccPrivate | jvm::kAccFinal);
    return {method, method->holder, dispatches && !is_bound};
  }

  const Field* ResolveConstant(jvm::PoolIndex index) override {
    const Stopwatch stopwatch(time_);
    const PoolEntry entry = {&from_, index};
    if (entry.pool().tag(index) != jvm::Tag::kDynamic) return linker_.ResolveConstant(entry);
    // Its bootstrap method may not run before the instruction does, and loading a field runs
    // nothing.
    met_dynamic_constant_ = true;
    return nullptr;
  }

  const Method* ResolveCallSite(jvm::PoolIndex index) override {
    return &linker_.NewCallSite({&from_, index});
  }

  const Method& LinkFailure(jvm::PoolIndex index) override {
    return linker_.NewFailure({&from_, index}, last_use_);
  }

  bool MayNeedInitializing(const Class& type) override {
    const Stopwatch stopwatch(time_);
    return !from_.IsSubclassOf(AsJava(type)) && !symbols_.IsInitialized(AsJava(type));
  }

 private:
  static Use UseOf(jvm::Invoke invoke) {
    switch (invoke) {
      case jvm::Invoke::kVirtual: return Use::kInvokeVirtual;
      case jvm::Invoke::kSpecial: return Use::kInvokeSpecial;
      case jvm::Invoke::kStatic: return Use::kInvokeStatic;
      case jvm::Invoke::kInterface: return Use::kInvokeInterface;
    }
    SUNDA_UNREACHABLE();
  }

  SymbolTable& symbols_;
  Linker& linker_;
  const JavaClass& from_;
  nanoseconds& time_;
  Use last_use_ = Use::kInvokeStatic;
  bool met_dynamic_constant_ = false;
};

// HotSpot replaces the bytecode of these with code whose last bit differs, so a device that ran the
// bytecode would disagree with an item that finishes on the host.
bool IsReplacedByHotSpot(const JavaMethod& method) {
  constexpr std::string_view kNames[] = {"cbrt", "log10", "pow", "sinh", "tan", "tanh"};
  return method.holder->internal_name() == "java/lang/Math" &&
         std::ranges::find(kNames, method.simple_name) != std::end(kNames);
}

absl::Status WhyBodiless(const JavaMethod& stand_in, Linker& linker, const Jvm& jvm) {
  if (!stand_in.fails) {
    const PoolEntry entry = {stand_in.holder, stand_in.site};
    return absl::UnimplementedError(
        entry.pool().tag(entry.index) == jvm::Tag::kInvokeDynamic
            ? "is an invokedynamic call site, as in string concatenation or a lambda"
            : "is reflection");
  }
  linker.TargetOf(stand_in);
  return jvm.TakeError(absl::StatusCode::kUnimplemented, "does not link");
}

absl::StatusOr<const StructuredGraph*> AddressOf(const absl::StatusOr<StructuredGraph>& body) {
  if (!body.ok()) return body.status();
  return &*body;
}

}  // namespace

absl::StatusOr<StructuredGraph> JavaProgram::Translate(const Method& method,
                                                       nanoseconds& jvm_time) {
  const JavaMethod& java = AsJava(method);
  const JavaClass& holder = *java.holder;
  if (java.id == nullptr) {
    const Stopwatch stopwatch(jvm_time);
    return WhyBodiless(java, linker_, symbols_.jvm());
  }
  if (const jvm::Intrinsic* intrinsic =
          jvm::FindIntrinsic(holder.internal_name(), java.simple_name, java.descriptor)) {
    return jvm::IntrinsicBody(*intrinsic, method);
  }
  if (IsReplacedByHotSpot(java)) return absl::UnimplementedError("no device computes yet");

  const absl::StatusOr<jvm::ClassFile>* file = nullptr;
  {
    const Stopwatch stopwatch(jvm_time);
    file = &symbols_.FileOf(holder);
  }
  SUNDA_RETURN_IF_ERROR(file->status());
  SUNDA_ASSIGN_OR_RETURN(const jvm::Code code, CodeOf(java));
  PoolResolver resolver(*this, holder, jvm_time);
  absl::StatusOr<StructuredGraph> graph = jvm::Translate(method, (*file)->pool(), code, resolver);
  if (resolver.met_dynamic_constant()) return absl::UnimplementedError("loads a dynamic constant");
  return graph;
}

absl::StatusOr<const StructuredGraph*> JavaProgram::Body(const Method& method) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = bodies_.find(&method); known != bodies_.end()) {
      return AddressOf(known->second);
    }
  }
  nanoseconds unused{};
  absl::StatusOr<StructuredGraph> body = Translate(method, unused);
  const std::lock_guard lock(mutex_);
  return AddressOf(bodies_.try_emplace(&method, std::move(body)).first->second);
}

bool JavaProgram::IsInitialized(const Class& type) { return symbols_.IsInitialized(AsJava(type)); }

std::optional<Value> JavaProgram::ConstantValue(const Field& field) {
  const JavaField& java = AsJava(field);
  if (!field.is_static || field.type.kind == Kind::kRef || !java.Has(jvm::kAccFinal) ||
      !symbols_.IsInitialized(*java.holder)) {
    return std::nullopt;
  }
  return ReadField(symbols_.jvm().env(), nullptr, java);
}

absl::StatusOr<const StructuredGraph*> UntranslatedProgram::Body(const Method& method) {
  auto body = bodies_.find(&method);
  if (body == bodies_.end()) {
    const Stopwatch stopwatch(translation_time_);
    nanoseconds in_jvm{};
    body = bodies_.try_emplace(&method, program_.Translate(method, in_jvm)).first;
    translation_time_ -= in_jvm;
    jvm_time_ += in_jvm;
  }
  return AddressOf(body->second);
}

bool UntranslatedProgram::IsInitialized(const Class& type) {
  const Stopwatch stopwatch(jvm_time_);
  return program_.IsInitialized(type);
}

std::optional<Value> UntranslatedProgram::ConstantValue(const Field& field) {
  const Stopwatch stopwatch(jvm_time_);
  return program_.ConstantValue(field);
}

}  // namespace sunda::java
