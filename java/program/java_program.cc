#include "java/program/java_program.h"

#include <string>
#include <utility>

#include "base/check.h"
#include "base/status.h"
#include "java/frontend/intrinsics.h"
#include "java/frontend/resolver.h"
#include "java/frontend/translator.h"
#include "java/program/call_sites.h"
#include "java/program/method_selection.h"
#include "java/program/substitutions.h"
#include "java/vm/jni_access.h"
#include "runtime/support/stopwatch.h"

namespace sunda::java {
namespace {

using std::chrono::nanoseconds;

// The Linker, as the translator of one method sees it.
class PoolResolver final : public jvm::Resolver {
 public:
  PoolResolver(JavaProgram& program, const ClassVersion& version, nanoseconds& time)
      : program_(program),
        symbols_(program.symbols()),
        linker_(program.linker()),
        version_(version),
        time_(time) {}

  // Why the method must run on the JVM after all, if it must.
  const char* obstacle() const { return obstacle_; }

  const Class* ResolveClass(jvm::PoolIndex index) override {
    const Stopwatch stopwatch(&time_);
    return linker_.ResolveClass({&version_, index});
  }

  const Class* ResolveArrayOf(jvm::PoolIndex index) override {
    const Stopwatch stopwatch(&time_);
    return linker_.ResolveArrayOf({&version_, index});
  }

  const Class& PrimitiveArrayOf(Kind element) override { return symbols_.ArrayOf(element); }

  jvm::ResolvedField ResolveField(jvm::PoolIndex index, bool is_static) override {
    const Stopwatch stopwatch(&time_);
    last_use_ = is_static ? Use::kGetStatic : Use::kGetField;
    const JavaField* field = linker_.ResolveField({&version_, index}, last_use_);
    if (field == nullptr) return {};
    return {field, field->holder};
  }

  jvm::ResolvedMethod ResolveMethod(jvm::PoolIndex index, jvm::Invoke invoke) override {
    const Stopwatch stopwatch(&time_);
    last_use_ = UseOf(invoke);
    const JavaMethod* method = linker_.ResolveMethod({&version_, index}, last_use_);
    if (method == nullptr) return {};
    if (method->name == "Reflection.getCallerClass" && method->holder->is_jdk) {
      obstacle_ = "asks who called it";
    }
    const bool dispatches = invoke == jvm::Invoke::kVirtual || invoke == jvm::Invoke::kInterface;
    if (!dispatches || method->id == nullptr || method->Has(jvm::kAccPrivate)) {
      return {method, method->holder};
    }
    const PoolEntry entry = {&version_, index};
    const JavaClass& named =
        *linker_.ResolveClass(entry.at(entry.pool().Member(index).class_index));
    if (const Method* only = named.is_final ? program_.Dispatch(*method, named) : nullptr) {
      return {only, only->owner};
    }
    return {method, method->holder, !method->Has(jvm::kAccFinal) || IsSubstitutedByClass(*method)};
  }

  const Field* ResolveConstant(jvm::PoolIndex index) override {
    const Stopwatch stopwatch(&time_);
    const PoolEntry entry = {&version_, index};
    if (entry.pool().tag(index) != jvm::Tag::kDynamic) return linker_.ResolveConstant(entry);
    // Its bootstrap method may not run before the instruction does, and loading a field runs
    // nothing.
    obstacle_ = "loads a dynamic constant";
    return nullptr;
  }

  const Method* ResolveCallSite(jvm::PoolIndex index) override {
    return &linker_.NewCallSite({&version_, index});
  }

  const Method& LinkFailure(jvm::PoolIndex index) override {
    return linker_.NewFailure({&version_, index}, last_use_);
  }

  bool MayNeedInitializing(const Class& type) override {
    const Stopwatch stopwatch(&time_);
    return !version_.type->IsSubclassOf(AsJava(type)) && !symbols_.IsInitialized(AsJava(type));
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

  JavaProgram& program_;
  SymbolTable& symbols_;
  Linker& linker_;
  const ClassVersion& version_;
  nanoseconds& time_;
  Use last_use_ = Use::kInvokeStatic;
  const char* obstacle_ = nullptr;
};

// The translator has 16 bits for a version's number.
constexpr uint32_t kMaxVersion = UINT16_MAX;

const jvm::Intrinsic* IntrinsicOf(const JavaMethod& method) {
  return jvm::FindIntrinsic(method.holder->internal_name(), method.simple_name, method.descriptor);
}

absl::Status Unloaded() { return absl::UnimplementedError("is in a class that has been unloaded"); }

absl::StatusOr<const StructuredGraph*> AddressOf(const absl::StatusOr<StructuredGraph>& body) {
  if (!body.ok()) return body.status();
  return &*body;
}

}  // namespace

// Null if the method's graph, or its lack of one, owes nothing to its class's bytecode.
const ClassVersion* JavaProgram::SourceOf(const JavaMethod& method) {
  const bool is_own = method.id == nullptr || method.Has(jvm::kAccNative) ||
                      IntrinsicOf(method) != nullptr || IsSubstituted(method) ||
                      !WhyOnHost(symbols_, method).empty();
  return is_own ? nullptr : &symbols_.VersionOf(*method.holder);
}

absl::StatusOr<StructuredGraph> JavaProgram::Translate(const JavaMethod& method,
                                                       const ClassVersion* source,
                                                       nanoseconds& jvm_time) {
  if (source == nullptr) {
    if (const jvm::Intrinsic* intrinsic = IntrinsicOf(method)) {
      return jvm::IntrinsicBody(*intrinsic, method);
    }
    const Stopwatch stopwatch(&jvm_time);
    if (method.role == JavaMethod::kOriginal || method.role == JavaMethod::kSelector) {
      return absl::UnimplementedError("only the JVM runs for such arguments");
    }
    if (method.id == nullptr) return StandInBody(linker_, symbols_, method);
    if (IsSubstituted(method)) return SubstituteBody(symbols_, method);
    if (method.Has(jvm::kAccNative)) return absl::UnimplementedError("is native");
    return absl::UnimplementedError(std::string(WhyOnHost(symbols_, method)));
  }

  if (source->number > kMaxVersion) return absl::UnimplementedError("was redefined too often");
  SUNDA_ASSIGN_OR_RETURN(const jvm::Code code, CodeOf(method, *source));
  PoolResolver resolver(*this, *source, jvm_time);
  absl::StatusOr<StructuredGraph> graph =
      jvm::Translate(method, PoolEntry{source}.pool(), code, resolver, source->number);
  if (resolver.obstacle() != nullptr) return absl::UnimplementedError(resolver.obstacle());
  return graph;
}

absl::StatusOr<StructuredGraph> JavaProgram::Translate(const Method& method,
                                                       nanoseconds& jvm_time) {
  const LiveClass holder(symbols_.jvm().env(), *AsJava(method).holder);
  if (holder.is_unloaded()) return Unloaded();
  const ClassVersion* source = nullptr;
  {
    const Stopwatch stopwatch(&jvm_time);
    source = SourceOf(AsJava(method));
  }
  return Translate(AsJava(method), source, jvm_time);
}

absl::StatusOr<const StructuredGraph*> JavaProgram::Body(const Method& method) {
  if (const KeptBody* kept = FindBody(method)) return AddressOf(kept->graph);
  const LiveClass holder(symbols_.jvm().env(), *AsJava(method).holder);
  if (holder.is_unloaded()) return Unloaded();
  const ClassVersion* source = SourceOf(AsJava(method));
  const uint64_t mishaps = linker_.mishaps();
  nanoseconds unused{};
  absl::StatusOr<StructuredGraph> graph = Translate(AsJava(method), source, unused);
  if (linker_.mishaps() != mishaps) {
    return absl::UnimplementedError("the JVM could not link just now");
  }
  if (absl::IsUnavailable(graph.status())) {  // Only for now.
    return absl::UnimplementedError(graph.status().message());
  }

  const std::lock_guard lock(mutex_);
  const KeptBody*& latest = latest_bodies_[&method];
  if (latest == nullptr || (source != nullptr && latest->source->number < source->number)) {
    latest = &bodies_.emplace_back(KeptBody{source, std::move(graph)});
  }
  return AddressOf(latest->graph);
}

const JavaProgram::KeptBody* JavaProgram::FindBody(const Method& method) {
  const std::lock_guard lock(mutex_);
  const auto found = latest_bodies_.find(&method);
  if (found == latest_bodies_.end()) return nullptr;
  const ClassVersion* source = found->second->source;
  return source == nullptr || source->is_current.holds() ? found->second : nullptr;
}

const StructuredGraph* JavaProgram::BodyIfTranslated(const Method& method) {
  const KeptBody* kept = FindBody(method);
  return kept != nullptr && kept->graph.ok() ? &*kept->graph : nullptr;
}

const Assumption* JavaProgram::AssumptionAbout(const Method& method) {
  const JavaClass& holder = *AsJava(method).holder;
  if (holder.is_hidden()) return nullptr;  // It cannot be redefined.
  const KeptBody* kept = FindBody(method);
  const LiveClass live(symbols_.jvm().env(), holder);
  if (live.is_unloaded()) return nullptr;
  const ClassVersion* source = kept != nullptr ? kept->source : SourceOf(AsJava(method));
  return source != nullptr ? &source->is_current : nullptr;
}

bool JavaProgram::IsInitialized(const Class& type) { return symbols_.IsInitialized(AsJava(type)); }

std::optional<Value> JavaProgram::ConstantValue(const Field& field) {
  const JavaField& java = AsJava(field);
  if (!field.is_static || field.type.kind == Kind::kRef || !java.Has(jvm::kAccFinal)) {
    return std::nullopt;
  }
  JNIEnv* const env = symbols_.jvm().env();
  const LiveClass holder(env, *java.holder);
  if (holder.is_unloaded() || !symbols_.IsInitialized(*java.holder)) return std::nullopt;
  return ReadField(env, nullptr, java);
}

bool JavaProgram::IsSubtype(const Class& type, const Class& of) {
  return symbols_.IsSubtype(AsJava(type), AsJava(of));
}

const Method* JavaProgram::Dispatch(const Method& method, const Class& receiver) {
  const std::pair key(&method, &receiver);
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = targets_.find(key); known != targets_.end()) return known->second;
  }
  const LiveClass live(symbols_.jvm().env(), AsJava(receiver));
  if (live.is_unloaded()) return nullptr;
  const JavaMethod* target = &AsJava(method);
  if (target->role != JavaMethod::kSelector) {
    target = SelectMethod(symbols_, *target, AsJava(receiver));
  }
  if (target != nullptr && IsSubstitutedByClass(*target)) {
    target = Specialize(symbols_, *target, AsJava(receiver));
  }
  const std::lock_guard lock(mutex_);
  return targets_.emplace(key, target).first->second;
}

const Class* JavaProgram::ExceptionClass(Trap trap) {
  switch (trap) {
    case Trap::kNullPointer: return &symbols_.JdkClass("java/lang/NullPointerException");
    case Trap::kOutOfBounds: return &symbols_.JdkClass("java/lang/ArrayIndexOutOfBoundsException");
    case Trap::kDivisionByZero: return &symbols_.JdkClass("java/lang/ArithmeticException");
    case Trap::kClassCast: return &symbols_.JdkClass("java/lang/ClassCastException");
    case Trap::kNegativeLength: return &symbols_.JdkClass("java/lang/NegativeArraySizeException");
    case Trap::kStackOverflow: return nullptr;  // A device's stack is not the JVM's.
  }
  SUNDA_UNREACHABLE();
}

absl::StatusOr<const StructuredGraph*> UntranslatedProgram::Body(const Method& method) {
  auto body = bodies_.find(&method);
  if (body == bodies_.end()) {
    const Stopwatch stopwatch(&translation_time_);
    nanoseconds in_jvm{};
    body = bodies_.try_emplace(&method, program_.Translate(method, in_jvm)).first;
    translation_time_ -= in_jvm;
    jvm_time_ += in_jvm;
  }
  return AddressOf(body->second);
}

bool UntranslatedProgram::IsInitialized(const Class& type) {
  const Stopwatch stopwatch(&jvm_time_);
  return program_.IsInitialized(type);
}

std::optional<Value> UntranslatedProgram::ConstantValue(const Field& field) {
  const Stopwatch stopwatch(&jvm_time_);
  return program_.ConstantValue(field);
}

const Assumption* UntranslatedProgram::AssumptionAbout(const Method& method) {
  const Stopwatch stopwatch(&jvm_time_);
  return program_.AssumptionAbout(method);
}

bool UntranslatedProgram::IsSubtype(const Class& type, const Class& of) {
  const Stopwatch stopwatch(&jvm_time_);
  return program_.IsSubtype(type, of);
}

const Method* UntranslatedProgram::Dispatch(const Method& method, const Class& receiver) {
  const Stopwatch stopwatch(&jvm_time_);
  return program_.Dispatch(method, receiver);
}

const Class* UntranslatedProgram::ExceptionClass(Trap trap) {
  const Stopwatch stopwatch(&jvm_time_);
  return program_.ExceptionClass(trap);
}

}  // namespace sunda::java
