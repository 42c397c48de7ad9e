#include "java/program/call_sites.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "java/frontend/descriptor.h"
#include "java/program/body_writer.h"

namespace sunda::java {
namespace {

using jvm::PoolIndex;
using jvm::Tag;

absl::Status Unknown() {
  return absl::UnimplementedError("is an invokedynamic call site, as in string concatenation");
}

// The class whose static hashCode takes that kind.
std::string_view HasherOf(Kind kind) {
  switch (kind) {
    case Kind::kBoolean: return "java/lang/Boolean";
    case Kind::kI64: return "java/lang/Long";
    case Kind::kF32: return "java/lang/Float";
    case Kind::kF64: return "java/lang/Double";
    case Kind::kRef: return "java/util/Objects";
    default: return "";  // It is its own hash code.
  }
}

class CallSite {
 public:
  CallSite(Linker& linker, SymbolTable& symbols, const JavaMethod& stand_in)
      : linker_(linker),
        symbols_(symbols),
        jvm_(symbols.jvm()),
        site_(stand_in.site),
        pool_(site_.pool()),
        arguments_(BootstrapOf(site_.index).arguments),
        signature_(*jvm::ParseMethodDescriptor(stand_in.descriptor)),
        b_(symbols, stand_in) {}

  absl::StatusOr<StructuredGraph> Body() {
    const jvm::MemberRef bootstrap = MemberOf(BootstrapOf(site_.index).method_handle);
    const std::string_view name = pool_.Dynamic(site_.index).name;
    absl::Status status = Unknown();
    if (bootstrap.class_name == "java/lang/invoke/LambdaMetafactory") {
      status = WriteLambda();
    } else if (bootstrap.class_name == "java/lang/runtime/SwitchBootstraps") {
      status = WriteSwitch(/*strings_are_constants=*/bootstrap.name == "enumSwitch");
    } else if (bootstrap.class_name == "java/lang/runtime/ObjectMethods") {
      if (name == "equals") status = WriteRecordEquals();
      if (name == "hashCode") status = WriteRecordHashCode();
    }
    SUNDA_RETURN_IF_ERROR(status);
    return b_.Write();
  }

 private:
  const jvm::BootstrapMethod& BootstrapOf(PoolIndex dynamic) const {
    return site_.file().bootstrap_methods()[pool_.Dynamic(dynamic).bootstrap];
  }
  jvm::MemberRef MemberOf(PoolIndex handle) const {
    return pool_.Member(pool_.MethodHandle(handle).member);
  }
  const JavaClass* ClassAt(PoolIndex index) {
    return pool_.tag(index) == Tag::kClass ? linker_.ResolveClass(site_.at(index)) : nullptr;
  }

  // Making a lambda's class initializes those of its interfaces that have default methods.
  bool WouldRunInitializer(const JavaClass* implemented) {
    if (implemented == nullptr || symbols_.MembersOf(*implemented) == nullptr) {
      jvm_.env()->ExceptionClear();
      return false;
    }
    const auto is_default = [](const JavaMethod& method) {
      return !method.Has(jvm::kAccAbstract | jvm::kAccStatic);
    };
    return std::ranges::any_of(symbols_.SupertypesOf(*implemented), [&](const JavaClass* type) {
      return std::ranges::any_of(symbols_.MembersOf(*type)->methods, is_default) &&
             !symbols_.IsInitialized(*type);
    });
  }

  // The JDK makes the class, and one object from which to learn it.
  absl::Status WriteLambda() {
    const auto is_pending = [&](PoolIndex marker) { return WouldRunInitializer(ClassAt(marker)); };
    if (WouldRunInitializer(linker_.ResolveDescriptor(site_, signature_.result)) ||
        std::ranges::any_of(arguments_, is_pending)) {
      return absl::UnavailableError("makes a lambda whose interface is not initialized yet");
    }
    const LocalFrame frame(jvm_.env());
    jobject sample = jvm_.Call("Linker.sample", linker_.TargetOf(b_.method()));
    const JavaField* constant = symbols_.NewConstant(site_.from(), b_.method().name, sample);
    if (constant == nullptr) {
      return jvm_.TakeError(absl::StatusCode::kUnimplemented, "does not link");
    }
    if (signature_.parameters.empty()) {
      b_.Return(b_.GetStatic(*constant));
      return absl::OkStatus();
    }

    const JavaClass& type = symbols_.ClassOfObject(sample);
    const NodeId lambda = b_.New(type);
    for (uint32_t i = 0; i < signature_.parameters.size(); ++i) {
      const JavaField* field = symbols_.MembersOf(type)->FindField("arg$" + std::to_string(i + 1),
                                                                   signature_.parameters[i]);
      if (field == nullptr) return Unknown();
      b_.Put(lambda, *field, b_.Param(i));
    }
    b_.Return(lambda);
    return absl::OkStatus();
  }

  // The arguments are the record's class, its components' names, and a getter for each.
  absl::StatusOr<std::vector<const JavaField*>> Components() {
    if (arguments_.size() < 2 || ClassAt(arguments_[0]) != &site_.from()) return Unknown();
    std::vector<const JavaField*> fields;
    for (const PoolIndex getter : arguments_.subspan(2)) {
      if (pool_.tag(getter) != Tag::kMethodHandle) return Unknown();
      const jvm::MethodHandleRef handle = pool_.MethodHandle(getter);
      if (handle.reference_kind != static_cast<int>(Use::kGetField)) return Unknown();
      fields.push_back(linker_.ResolveField(site_.at(handle.member), Use::kGetField));
      if (fields.back() == nullptr) return Unknown();
    }
    return fields;
  }

  // The JDK compares the last component first.
  absl::Status WriteRecordEquals() {
    SUNDA_ASSIGN_OR_RETURN(const std::vector<const JavaField*> fields, Components());
    const NodeId self = b_.Param(0), other = b_.Param(1), no = b_.I32(0), yes = b_.I32(1);
    const Label done = b_.NewLabel();
    b_.GotoIf(b_.Compare(Op::kEq, self, other), done, {{yes}});
    b_.GotoIf(b_.Unary(Op::kNot, b_.IsInstance(other, site_.from())), done, {{no}});
    for (size_t i = fields.size(); i-- > 0;) {
      const NodeId values[] = {b_.Get(self, *fields[i]), b_.Get(other, *fields[i])};
      if (fields[i]->type.kind != Kind::kRef) {
        b_.GotoIf(b_.Differ(values[0], values[1]), done, {{no}});
        continue;
      }
      const Method& equals =
          b_.JdkMethod("java/util/Objects", "equals", "(Ljava/lang/Object;Ljava/lang/Object;)Z");
      b_.GotoIf(b_.Compare(Op::kEq, b_.Call(equals, values), no), done, {{no}});
    }
    b_.Goto(done, {{yes}});
    b_.Bind(done);
    b_.Return(b_.merged(0));
    return absl::OkStatus();
  }

  absl::Status WriteRecordHashCode() {
    SUNDA_ASSIGN_OR_RETURN(const std::vector<const JavaField*> fields, Components());
    NodeId result = b_.I32(0);
    for (const JavaField* field : fields) {
      NodeId hash = b_.Get(b_.Param(0), *field);
      if (const std::string_view hasher = HasherOf(field->type.kind); !hasher.empty()) {
        const std::string parameter =
            field->type.kind == Kind::kRef ? "Ljava/lang/Object;" : field->descriptor;
        hash = b_.Call(b_.JdkMethod(hasher, "hashCode", "(" + parameter + ")I"), {{hash}});
      }
      result = b_.Add(b_.Binary(Op::kMul, result, b_.I32(31)), hash);
    }
    b_.Return(result);
    return absl::OkStatus();
  }

  // (selector, the first label to try) gives the first that matches, or -1 for null.
  absl::Status WriteSwitch(bool strings_are_constants) {
    if (b_.method().parameters.size() != 2 || b_.method().parameters[0].kind != Kind::kRef) {
      return Unknown();
    }
    const auto count = static_cast<int32_t>(arguments_.size());
    b_.Require(b_.Compare(Op::kBelow, b_.Param(1), b_.I32(count + 1)));
    const Label done = b_.NewLabel();
    const NodeId for_null = b_.I32(-1);
    b_.GotoIf(b_.Compare(Op::kEq, b_.Param(0), b_.Null()), done, {{for_null}});
    for (int32_t i = 0; i < count; ++i) {
      const Label next = b_.NewLabel();
      const NodeId number = b_.I32(i);
      b_.GotoIf(b_.Compare(Op::kLt, number, b_.Param(1)), next);
      const NodeId matches = MatchLabel(arguments_[i], strings_are_constants, next);
      if (matches == kNoNode) return Unknown();
      b_.If(matches, done, {{number}}, next, {});
      b_.Bind(next);
    }
    b_.Goto(done, {{b_.I32(count)}});
    b_.Bind(done);
    b_.Return(b_.merged(0));
    return absl::OkStatus();
  }

  // These give kNoNode for a label that they do not know.
  NodeId MatchLabel(PoolIndex label, bool strings_are_constants, Label mismatch) {
    switch (pool_.tag(label)) {
      case Tag::kClass: {
        const JavaClass* type = ClassAt(label);
        return type != nullptr ? b_.IsInstance(b_.Param(0), *type) : kNoNode;
      }
      case Tag::kInteger: {
        const NodeId value = UnboxSelector();
        return b_.Compare(Op::kEq, value, b_.I32(pool_.Number(label).i32()));
      }
      case Tag::kString:
        if (!strings_are_constants) return MatchString(label);
        return MatchConstant(signature_.parameters[0], pool_.Text(label), mismatch);
      case Tag::kDynamic: return MatchDescribedConstant(label, mismatch);
      default: return kNoNode;
    }
  }

  NodeId UnboxSelector() {
    const Label unboxed = b_.NewLabel();
    for (const std::string_view box :
         {"java/lang/Integer", "java/lang/Character", "java/lang/Short", "java/lang/Byte"}) {
      const Label other = b_.NewLabel();
      const JavaClass& type = symbols_.JdkClass(box);
      b_.GotoIf(b_.Unary(Op::kNot, b_.IsInstance(b_.Param(0), type)), other);
      b_.Goto(unboxed, {{b_.Get(b_.Param(0), b_.JdkField(type, "value"))}});
      b_.Bind(other);
    }
    b_.Refuse();
    b_.Bind(unboxed);
    return b_.merged(0);
  }

  NodeId MatchString(PoolIndex label) {
    const JavaField* text = linker_.ResolveConstant(site_.at(label));
    if (text == nullptr) return kNoNode;
    const Method& equals = b_.JdkMethod("java/lang/String", "equals", "(Ljava/lang/Object;)Z");
    const NodeId is_equal = b_.Call(equals, {{b_.GetStatic(*text), b_.Param(0)}});
    return b_.Compare(Op::kNe, is_equal, b_.I32(0));
  }

  NodeId MatchConstant(std::string_view descriptor, std::string_view name, Label mismatch) {
    const JavaClass* type = linker_.ResolveDescriptor(site_, descriptor);
    const Members* members = type != nullptr ? symbols_.MembersOf(*type) : nullptr;
    jvm_.env()->ExceptionClear();
    const JavaField* constant = members != nullptr ? members->FindField(name, descriptor) : nullptr;
    if (constant == nullptr || !constant->is_static) return kNoNode;
    b_.GotoIf(b_.Unary(Op::kNot, b_.IsInstance(b_.Param(0), *type)), mismatch);
    if (!symbols_.IsInitialized(*type)) {
      b_.Fixed(Op::kInitialize, Type::kVoid, {}, ToPayload(*type));
    }
    return b_.Compare(Op::kEq, b_.Param(0), b_.GetStatic(*constant));
  }

  // The arguments of the call that a dynamic constant stands for, if it is of `holder`.of.
  std::span<const PoolIndex> ArgumentsOfFactory(PoolIndex constant, std::string_view holder) const {
    if (pool_.tag(constant) != Tag::kDynamic) return {};
    const std::span<const PoolIndex> arguments = BootstrapOf(constant).arguments;
    if (arguments.empty() || pool_.tag(arguments[0]) != Tag::kMethodHandle) return {};
    const jvm::MemberRef factory = MemberOf(arguments[0]);
    if (factory.class_name != holder || factory.name != "of") return {};
    return arguments.subspan(1);
  }

  // EnumDesc.of(ClassDesc.of("p.Colour"), "RED")
  NodeId MatchDescribedConstant(PoolIndex label, Label mismatch) {
    const std::span<const PoolIndex> constant =
        ArgumentsOfFactory(label, "java/lang/Enum$EnumDesc");
    if (constant.size() != 2 || pool_.tag(constant[1]) != Tag::kString) return kNoNode;
    const std::span<const PoolIndex> type =
        ArgumentsOfFactory(constant[0], "java/lang/constant/ClassDesc");
    if (type.size() != 1 || pool_.tag(type[0]) != Tag::kString) return kNoNode;
    std::string descriptor = "L" + std::string(pool_.Text(type[0])) + ";";
    std::ranges::replace(descriptor, '.', '/');
    return MatchConstant(descriptor, pool_.Text(constant[1]), mismatch);
  }

  Linker& linker_;
  SymbolTable& symbols_;
  Jvm& jvm_;
  PoolEntry site_;
  const jvm::ConstantPool& pool_;
  std::span<const PoolIndex> arguments_;
  jvm::MethodDescriptor signature_;
  BodyWriter b_;
};

}  // namespace

absl::StatusOr<StructuredGraph> StandInBody(Linker& linker, SymbolTable& symbols,
                                            const JavaMethod& stand_in) {
  if (stand_in.fails) {
    linker.TargetOf(stand_in);
    return symbols.jvm().TakeError(absl::StatusCode::kUnimplemented, "does not link");
  }
  if (stand_in.site.pool().tag(stand_in.site.index) != Tag::kInvokeDynamic) {
    return absl::UnimplementedError("is reflection");
  }
  return CallSite(linker, symbols, stand_in).Body();
}

}  // namespace sunda::java
