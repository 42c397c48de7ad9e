#include "java/program/substitutions.h"

#include <algorithm>

#include "java/program/body_writer.h"

namespace sunda::java {
namespace {

// A text that ends in a star stands for all that start so.
struct Pattern {
  std::string_view holder;
  std::string_view name = "*";
  std::string_view descriptor = "*";
};

struct Substitution {
  Pattern methods;
  void (*write)(BodyWriter& b);
  // Set if it is by class: whether there is a graph for that one.
  bool (*fits)(SymbolTable& symbols, const JavaClass& type) = nullptr;
};

struct HostOnly {
  Pattern methods;
  std::string_view reason;
};

bool Matches(std::string_view pattern, std::string_view text) {
  return pattern.ends_with('*') ? text.starts_with(pattern.substr(0, pattern.size() - 1))
                                : text == pattern;
}

bool Matches(const Pattern& pattern, const JavaMethod& method) {
  return Matches(pattern.holder, method.holder->internal_name()) &&
         Matches(pattern.name, method.simple_name) &&
         Matches(pattern.descriptor, method.descriptor);
}

constexpr std::string_view kInJvm = "works on the JVM's own state";
constexpr std::string_view kMakesText = "builds text";
constexpr std::string_view kForLargeNumbers = "is for very large numbers";

// Some would get only a little way before they deoptimized, and cost a compilation many classes.
constexpr HostOnly kHostOnly[] = {
    {{"java/io/*"}, "does input or output"},
    {{"java/lang/Class"}, kInJvm},
    {{"java/lang/ClassLoader"}, kInJvm},
    {{"java/lang/Module"}, kInJvm},
    {{"java/lang/StackWalker"}, kInJvm},
    {{"java/lang/Thread*"}, kInJvm},
    {{"java/lang/invoke/*"}, kInJvm},
    {{"java/lang/ref/*"}, kInJvm},
    {{"java/lang/reflect/*"}, kInJvm},
    {{"jdk/internal/misc/*"}, kInJvm},
    {{"java/lang/StringBuffer"}, kMakesText},
    {{"java/lang/String", "format*"}, kMakesText},
    {{"jdk/internal/math/FloatingDecimal", "appendTo"}, kMakesText},
    {{"jdk/internal/math/FloatingDecimal", "toJavaFormatString"}, kMakesText},
    {{"jdk/internal/util/Preconditions", "outOfBounds*"}, kMakesText},
    {{"java/util/regex/Pattern", "<init>"}, "compiles a regular expression"},
    {{"java/math/BigInteger", "multiplyKaratsuba"}, kForLargeNumbers},
    {{"java/math/BigInteger", "multiplyToomCook3"}, kForLargeNumbers},
    {{"java/math/BigInteger", "squareKaratsuba"}, kForLargeNumbers},
    {{"java/math/BigInteger", "squareToomCook3"}, kForLargeNumbers},
    {{"java/math/BigInteger", "divideBurnikelZiegler"}, kForLargeNumbers},
    {{"java/math/BigInteger", "remainderBurnikelZiegler"}, kForLargeNumbers},
    {{"java/math/BigInteger", "divideAndRemainderBurnikelZiegler"}, kForLargeNumbers},
};

// The JVM registers such an object when Object's constructor runs on it, which a kernel skips.
bool HasFinalizer(SymbolTable& symbols, const JavaClass& type) {
  for (const JavaClass* each = &type; each->super != nullptr; each = each->super) {
    if (symbols.MembersOf(*each)->FindMethod("finalize", "()V") != nullptr) return true;
  }
  return false;
}

bool IsAnyClass(SymbolTable& /*symbols*/, const JavaClass& /*type*/) { return true; }

bool IsSubclassOfEnum(SymbolTable& symbols, const JavaClass& type) {
  return type.super != nullptr && type.super->IsSubclassOf(symbols.JdkClass("java/lang/Enum"));
}

bool IsArray(SymbolTable& /*symbols*/, const JavaClass& type) {
  return type.element != Kind::kVoid;
}

bool HoldsReferences(SymbolTable& /*symbols*/, const JavaClass& type) {
  return type.element == Kind::kRef;
}

// The classes that have fields which only the JVM sees are kept by the host, constructors and all.
bool IsCloneable(SymbolTable& symbols, const JavaClass& type) {
  if (type.element != Kind::kVoid) return true;
  if (!symbols.IsSubtype(type, symbols.JdkClass("java/lang/Cloneable"))) return false;
  for (const JavaClass* each = &type; each != nullptr; each = each->super) {
    const auto covers = [&](const HostOnly& row) {
      return row.reason == kInJvm && Matches(row.methods.holder, each->internal_name());
    };
    if (std::ranges::any_of(kHostOnly, covers)) return false;
  }
  return !HasFinalizer(symbols, type);
}

void WriteGetClass(BodyWriter& b) { b.Return(b.GetStatic(b.receiver().mirror)); }

// A constant with a body has a class of its own.
void WriteGetDeclaringClass(BodyWriter& b) {
  const JavaClass& type = b.receiver();
  b.Return(b.GetStatic((type.super == b.method().holder ? type : *type.super).mirror));
}

// The sum is that of `base` and of the cells, which only spread contention.
void WriteAdderAdd(BodyWriter& b) {
  const Field& base = b.JdkField(*b.method().holder->super, "base");
  b.Fixed(Op::kFetchAddField, Type::kI64, {{b.Param(0), b.Param(1)}}, ToPayload(base));
  b.Return();
}

constexpr Substitution kSubstitutions[] = {
    {{"java/lang/Object", "getClass"}, WriteGetClass, IsAnyClass},
    {{"java/lang/Object", "clone"}, WriteClone, IsCloneable},
    {{"java/lang/Enum", "getDeclaringClass"}, WriteGetDeclaringClass, IsSubclassOfEnum},
    {{"java/lang/System", "arraycopy"}, WriteArrayCopy, IsArray},
    {{"java/util/Arrays", "copyOf", "([Ljava/lang/Object;I)*"}, WriteCopyOf, HoldsReferences},
    {{"java/util/Arrays", "copyOfRange", "([Ljava/lang/Object;II)*"}, WriteCopyOf, HoldsReferences},
    {{"jdk/internal/misc/Unsafe", "allocateUninitializedArray"}, WriteUninitializedArray},
    {{"jdk/internal/misc/Unsafe", "putByte", "(Ljava/lang/Object;JB)V"}, WritePutBytes},
    {{"jdk/internal/misc/Unsafe", "putCharUnaligned", "(Ljava/lang/Object;JC)V"}, WritePutBytes},
    {{"jdk/internal/util/ArraysSupport", "mismatch"}, WriteMismatch},
    {{"java/util/concurrent/atomic/AtomicInteger"}, WriteAtomicOperation},
    {{"java/util/concurrent/atomic/AtomicIntegerArray"}, WriteAtomicOperation},
    {{"java/util/concurrent/atomic/AtomicLong"}, WriteAtomicOperation},
    {{"java/util/concurrent/atomic/AtomicLongArray"}, WriteAtomicOperation},
    {{"java/util/concurrent/atomic/AtomicReference"}, WriteAtomicOperation},
    {{"java/util/concurrent/atomic/AtomicReferenceArray"}, WriteAtomicOperation},
    {{"java/util/concurrent/atomic/LongAdder", "add"}, WriteAdderAdd},
};

const Substitution* FindSubstitution(const JavaMethod& method) {
  if (!method.holder->is_jdk || method.id == nullptr) return nullptr;
  for (const Substitution& row : kSubstitutions) {
    if (!Matches(row.methods, method)) continue;
    if (row.write != WriteAtomicOperation || IsAtomicOperation(method.simple_name)) return &row;
  }
  return nullptr;
}

}  // namespace

bool IsSubstituted(const JavaMethod& method) { return FindSubstitution(method) != nullptr; }

bool IsSubstitutedByClass(const JavaMethod& method) {
  const Substitution* row = FindSubstitution(method);
  return row != nullptr && row->fits != nullptr;
}

StructuredGraph SubstituteBody(SymbolTable& symbols, const JavaMethod& method) {
  const Substitution& row = *FindSubstitution(method);
  BodyWriter b(symbols, method);
  if (row.fits == nullptr || method.role == JavaMethod::kSpecialized) {
    row.write(b);
  } else {
    b.Require(b.Compare(Op::kNe, b.Param(0), b.Null()));
    JavaMethod& selector = symbols.NewCopy(method, JavaMethod::kSelector);
    selector.owner = nullptr;  // Its first argument may be of any class.
    b.Return(b.CallWithSameArguments(selector, Op::kCallVirtual));
  }
  return b.Write();
}

const JavaMethod* Specialize(SymbolTable& symbols, const JavaMethod& method,
                             const JavaClass& type) {
  if (!FindSubstitution(method)->fits(symbols, type)) return nullptr;
  JavaMethod& copy = symbols.NewCopy(method, JavaMethod::kSpecialized);
  copy.receiver = &type;
  return &copy;
}

std::string_view WhyOnHost(SymbolTable& symbols, const JavaMethod& method) {
  const JavaClass& holder = *method.holder;
  if (method.simple_name == "<init>") {
    if (HasFinalizer(symbols, holder)) return "makes an object that has a finalizer";
    if (holder.IsSubclassOf(symbols.ThrowableClass())) return "";
  }
  if (!holder.is_jdk) return "";
  for (const HostOnly& row : kHostOnly) {
    if (Matches(row.methods, method)) return row.reason;
  }
  return "";
}

}  // namespace sunda::java
