#include "java/frontend/null_message.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/check.h"
#include "java/frontend/bytecode.h"
#include "java/frontend/descriptor.h"
#include "java/frontend/stack_sources.h"

namespace sunda::jvm {
namespace {

// HotSpot spells out this many levels of an expression.
constexpr int kMaxDepth = 5;

constexpr std::string_view kPackage = "java.lang.";

// As Class.getName has it, so "[I" for an array of ints.
std::string ClassName(std::string_view internal) {
  std::string name(internal);
  std::ranges::replace(name, '/', '.');
  return name;
}

std::string Abbreviate(const std::string& name) {
  const bool is_common = name == "java.lang.Object" || name == "java.lang.String";
  return is_common ? name.substr(kPackage.size()) : name;
}

std::string MethodName(const MemberRef& method) {
  std::string name =
      Abbreviate(ClassName(method.class_name)) + "." + std::string(method.name) + "(";
  const char* separator = "";
  const auto parsed = ParseMethodDescriptor(method.descriptor).value_or(MethodDescriptor{});
  for (const std::string_view parameter : parsed.parameters) {
    // Among parameters, HotSpot also shortens the names that merely start like the common two.
    const std::string type = SourceNameOf(parameter);
    const bool is_common =
        type.starts_with("java.lang.Object") || type.starts_with("java.lang.String");
    name += std::exchange(separator, ", ") + type.substr(is_common ? kPackage.size() : 0);
  }
  return name + ")";
}

std::string ArrayName(Kind kind) {
  switch (kind) {
    case Kind::kI8: return "byte/boolean array";
    case Kind::kU16: return "char array";
    case Kind::kI16: return "short array";
    case Kind::kI32: return "int array";
    case Kind::kI64: return "long array";
    case Kind::kF32: return "float array";
    case Kind::kF64: return "double array";
    default: return "object array";
  }
}

class Describer {
 public:
  Describer(const Method& method, bool is_static, const ConstantPool& pool, const Code& code,
            const StackSources& sources)
      : method_(method), is_static_(is_static), pool_(pool), code_(code), sources_(sources) {}

  std::string Message(const Instruction& failed) const {
    std::string message = "Cannot " + Attempt(failed);
    const Instruction* source = sources_.Operand(failed, 0);
    const std::string expression = Expression(source);
    if (expression.empty()) return message;
    const bool is_result = source->action == Action::kInvoke;
    return message + (is_result ? " because the return value of \"" : " because \"") + expression +
           "\" is null";
  }

 private:
  std::string FieldName(const Instruction& access) const {
    return std::string(pool_.Member(access.index()).name);
  }

  std::string Attempt(const Instruction& failed) const {
    switch (failed.action) {
      case Action::kLoadElement: return "load from " + ArrayName(failed.kind);
      case Action::kStoreElement: return "store to " + ArrayName(failed.kind);
      case Action::kArrayLength: return "read the array length";
      case Action::kGetField: return "read field \"" + FieldName(failed) + '"';
      case Action::kPutField: return "assign field \"" + FieldName(failed) + '"';
      case Action::kInvoke: return "invoke \"" + MethodName(pool_.Member(failed.index())) + '"';
      case Action::kMonitorEnter: return "enter synchronized block";
      case Action::kMonitorExit: return "exit synchronized block";
      default: return "throw exception";
    }
  }

  std::string LocalName(const Instruction& load) const {
    for (const jvm::LocalName& local : code_.local_names) {
      if (std::cmp_equal(local.slot, load.a) && local.start <= load.bci &&
          load.bci <= local.start + local.length) {
        return std::string(local.name);
      }
    }
    int slot = 0;
    for (size_t i = 0; i < method_.parameters.size() && !sources_.MayBeAssigned(load); ++i) {
      const size_t number = is_static_ ? i + 1 : i;
      if (slot == load.a) return number == 0 ? "this" : "<parameter" + std::to_string(number) + ">";
      slot += SlotsOf(method_.parameters[i]);
    }
    return "<local" + std::to_string(load.a) + ">";
  }

  // What is left to write: the expression that `source` computes, or else `text`.
  struct Piece {
    const Instruction* source = nullptr;
    int depth = 0;
    std::string text;
  };

  static bool IsDescribed(const Instruction* source, int depth) {
    if (source == nullptr || depth >= kMaxDepth) return false;
    switch (source->action) {
      case Action::kConstant:
      case Action::kLoadLocal:
      case Action::kLoadElement: return source->kind == Kind::kI32 || source->kind == Kind::kRef;
      case Action::kGetStatic:
      case Action::kGetField:
      case Action::kInvoke: return true;
      default: return false;
    }
  }

  std::string Expression(const Instruction* root) const {
    std::string text;
    std::vector<Piece> pending;
    if (IsDescribed(root, 0)) pending.push_back({root});
    const auto push_operand = [&](const Instruction& user, int operand, int depth) {
      const Instruction* source = sources_.Operand(user, operand);
      pending.push_back(IsDescribed(source, depth) ? Piece{source, depth} : Piece{.text = "..."});
    };
    while (!pending.empty()) {
      const Piece piece = std::move(pending.back());
      pending.pop_back();
      if (piece.source == nullptr) {
        text += piece.text;
      } else if (piece.source->action == Action::kLoadElement) {
        pending.push_back({.text = "]"});
        push_operand(*piece.source, 1, piece.depth);
        pending.push_back({.text = "["});
        push_operand(*piece.source, 0, piece.depth + 1);
      } else if (piece.source->action == Action::kGetField &&
                 IsDescribed(sources_.Operand(*piece.source, 0), piece.depth + 1)) {
        pending.push_back({.text = "." + FieldName(*piece.source)});
        push_operand(*piece.source, 0, piece.depth + 1);
      } else {
        text += Leaf(*piece.source);
      }
    }
    return text;
  }

  std::string Leaf(const Instruction& source) const {
    switch (source.action) {
      case Action::kConstant: return source.kind == Kind::kRef ? "null" : std::to_string(source.a);
      case Action::kLoadLocal: return LocalName(source);
      case Action::kGetField: return FieldName(source);
      case Action::kGetStatic:
        return Abbreviate(ClassName(pool_.Member(source.index()).class_name)) + "." +
               FieldName(source);
      default: return MethodName(pool_.Member(source.index()));
    }
  }

  const Method& method_;
  bool is_static_;
  const ConstantPool& pool_;
  const Code& code_;
  const StackSources& sources_;
};

}  // namespace

std::string NullPointerMessage(const Method& method, bool is_static, const ConstantPool& pool,
                               const Code& code, uint32_t bci) {
  const absl::StatusOr<Bytecode> bytecode = Decode(code, pool);
  SUNDA_CHECK(bytecode.ok());
  const auto failed = std::ranges::find(bytecode->instructions, bci, &Instruction::bci);
  SUNDA_CHECK(failed != bytecode->instructions.end());
  const StackSources sources(*bytecode, code, pool, *failed);
  return Describer(method, is_static, pool, code, sources).Message(*failed);
}

}  // namespace sunda::jvm
