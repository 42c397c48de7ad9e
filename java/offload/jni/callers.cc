#include "java/offload/jni/callers.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "java/vm/symbol_table.h"

namespace sunda::offload {
namespace {

using java::AsJava;
using java::JavaMethod;

// How many methods that no compilation needed are translated for one search.
constexpr size_t kMaxFurtherMethods = 64;

// A text that ends in a star stands for all that start so.
struct Pattern {
  std::string_view holder;
  std::string_view name = "*";
};

// Those that look at their callers only for a security manager are left out.
constexpr Pattern kCallerSensitive[] = {
    {"java/io/ObjectInputStream"},
    {"java/lang/Class", "forName"},
    {"java/lang/Class", "getResource*"},
    {"java/lang/Class", "newInstance"},
    {"java/lang/ClassLoader", "registerAsParallelCapable"},
    {"java/lang/Module*"},
    {"java/lang/Package", "getPackage*"},
    {"java/lang/Runtime", "load*"},
    {"java/lang/SecurityManager"},
    {"java/lang/StackWalker"},
    {"java/lang/System", "getLogger"},
    {"java/lang/System", "load*"},
    {"java/lang/System", "setSecurityManager"},
    {"java/lang/System$Logger*"},
    {"java/lang/Thread", "dumpStack"},
    {"java/lang/Thread", "getAllStackTraces"},
    {"java/lang/Thread", "getStackTrace"},
    {"java/lang/foreign/AddressLayout", "withTargetLayout"},
    {"java/lang/foreign/Linker"},
    {"java/lang/foreign/MemorySegment", "reinterpret"},
    {"java/lang/foreign/SymbolLookup"},
    {"java/lang/invoke/MethodHandle*"},
    {"java/lang/management/ThreadMXBean"},
    {"java/lang/reflect/AccessibleObject"},
    {"java/lang/reflect/Constructor"},
    {"java/lang/reflect/Field"},
    {"java/lang/reflect/InvocationHandler"},
    {"java/lang/reflect/Method"},
    {"java/lang/reflect/Proxy"},
    {"java/security/AccessController"},
    {"java/sql/DriverManager"},
    {"java/util/ResourceBundle"},
    {"java/util/ServiceLoader"},
    {"java/util/concurrent/atomic/*", "newUpdater"},
    {"java/util/logging/*"},
    {"jdk/internal/reflect/*"},
    {"jdk/jfr/*"},
    {"sun/misc/Unsafe", "getUnsafe"},
    {"sun/reflect/*"},
};

// The JDK's interfaces that stand for any code of the program.
constexpr Pattern kCallbacks[] = {
    {"java/lang/Runnable"},
    {"java/util/concurrent/Callable"},
    {"java/util/function/*"},
};

bool Matches(std::string_view pattern, std::string_view text) {
  return pattern.ends_with('*') ? text.starts_with(pattern.substr(0, pattern.size() - 1))
                                : text == pattern;
}

bool IsAmong(std::span<const Pattern> patterns, std::string_view holder, std::string_view name) {
  return std::ranges::any_of(patterns, [&](const Pattern& pattern) {
    return Matches(pattern.holder, holder) && Matches(pattern.name, name);
  });
}

// A method with no owner is not Java's, but one that Sunda wrote around the program's.
bool IsInJdk(const Method& method) {
  return method.owner != nullptr && AsJava(*method.owner).is_jdk;
}

// The JDK's methods are judged by name where the program calls them, and are not searched.
class Searcher {
 public:
  Searcher(Program& program, java::JavaProgram& java, std::span<const Method* const> roots,
           std::set<const Method*> dispatched)
      : program_(program), java_(java), dispatched_(std::move(dispatched)) {
    for (const Method* root : roots) Add(*root);
    limit_ = queue_.size() + kMaxFurtherMethods;
  }

  Findings Run() {
    Findings findings;
    // NOLINTNEXTLINE(modernize-loop-convert): the queue grows meanwhile.
    for (size_t next = 0; next < queue_.size(); ++next) {
      const StructuredGraph* body = program_.Body(*queue_[next]).value_or(nullptr);
      for (NodeId id = 0; body != nullptr && id < body->node_count(); ++id) {
        const Node& node = (*body)[id];
        NoteAccess(*body, id);
        if (node.op != Op::kCall && node.op != Op::kCallVirtual) continue;
        const std::optional<std::string> call = Visit(node.method());
        if (call && !findings.caller_sensitive_call) {
          findings.caller_sensitive_call =
              absl::StrCat(body->origins().Describe(node.position), ": calls ", *call);
        }
      }
    }
    findings.has_flag =
        std::ranges::any_of(written_, [&](const Place& place) { return read_.contains(place); });
    return findings;
  }

 private:
  // A field, or else the kind and the index of an element.
  using Place = std::tuple<const Field*, Kind, uint64_t>;

  void NoteAccess(const StructuredGraph& body, NodeId id) {
    const Node& node = body[id];
    const bool stores = node.op == Op::kStore || node.op == Op::kStoreField;
    if (!stores && node.op != Op::kLoad && node.op != Op::kLoadField) return;
    std::set<Place>& places = stores ? written_ : read_;
    if (InfoOf(node.op).payload == Payload::kAccess) {
      const Node& index = body[node.in[1]];
      if (index.op != Op::kConstant || body[node.in[0]].op == Op::kNewArray) return;
      places.insert({nullptr, node.access().kind, index.value().bits});
    } else if (!stores || node.field().is_static || !body.method().name.ends_with("<init>")) {
      places.insert({&node.field(), Kind::kVoid, 0});
    }
  }

  void Add(const Method& method) {
    if (!IsInJdk(method) && seen_.insert(&method).second) queue_.push_back(&method);
  }

  static std::optional<std::string> JudgeByName(const Method& callee, std::string_view holder,
                                                std::string_view name) {
    if (!IsAmong(kCallerSensitive, holder, name)) return std::nullopt;
    return callee.name + ", which may look at its callers";
  }

  std::optional<std::string> Visit(const Method& callee) {
    if (callee.owner == nullptr) return Follow(callee);
    const JavaMethod& method = AsJava(callee);
    if (method.id == nullptr) return VisitStandIn(method);
    const std::string_view holder = method.holder->internal_name();
    if (method.Has(jvm::kAccAbstract) && !dispatched_.contains(&callee) &&
        (!IsInJdk(callee) || IsAmong(kCallbacks, holder, method.simple_name))) {
      return callee.name + ", whose implementation is unknown and may look at its callers";
    }
    if (IsInJdk(callee)) return JudgeByName(callee, holder, method.simple_name);
    return method.Has(jvm::kAccAbstract | jvm::kAccNative) ? std::nullopt : Follow(callee);
  }

  std::optional<std::string> Follow(const Method& callee) {
    if (seen_.contains(&callee)) return std::nullopt;
    if (queue_.size() >= limit_ || !program_.Body(callee).ok()) {
      return callee.name + ", which was not searched and may look at its callers";
    }
    Add(callee);
    return std::nullopt;
  }

  std::optional<std::string> VisitStandIn(const JavaMethod& stand_in) {
    if (stand_in.fails) return std::nullopt;
    const java::PoolEntry site = stand_in.site;
    const jvm::ConstantPool& pool = site.pool();
    if (pool.tag(site.index) != jvm::Tag::kInvokeDynamic) {
      const jvm::MemberRef member = pool.Member(site.index);
      return JudgeByName(stand_in, member.class_name, member.name);
    }
    // A lambda's code is among the bootstrap arguments. Reading it there makes no class.
    const auto& bootstrap = site.file().bootstrap_methods()[pool.Dynamic(site.index).bootstrap];
    for (const jvm::PoolIndex argument : bootstrap.arguments) {
      if (pool.tag(argument) != jvm::Tag::kMethodHandle) continue;
      const JavaMethod* target = TargetOf(site.at(argument));
      if (auto finding = target != nullptr ? Visit(*target) : std::nullopt) return finding;
    }
    return std::nullopt;
  }

  // Null if the method handle is a field's, or does not link.
  const JavaMethod* TargetOf(java::PoolEntry entry) {
    constexpr int kNewInvokeSpecial = 8;
    const java::LiveClass live(java_.symbols().jvm().env(), entry.from());
    const jvm::MethodHandleRef handle = entry.pool().MethodHandle(entry.index);
    if (live.is_unloaded() || entry.pool().tag(handle.member) == jvm::Tag::kField) return nullptr;
    return java_.linker().ResolveMethod(entry.at(handle.member),
                                        handle.reference_kind == kNewInvokeSpecial
                                            ? java::Use::kInvokeSpecial
                                            : static_cast<java::Use>(handle.reference_kind));
  }

  Program& program_;
  java::JavaProgram& java_;
  const std::set<const Method*> dispatched_;
  std::set<const Method*> seen_;
  std::vector<const Method*> queue_;
  size_t limit_ = 0;
  std::set<Place> read_;
  std::set<Place> written_;
};

}  // namespace

absl::StatusOr<const StructuredGraph*> RecordingProgram::Body(const Method& method) {
  absl::StatusOr<const StructuredGraph*> body = inner_.Body(method);
  const std::lock_guard lock(mutex_);
  if (body.ok()) Note(method);
  return body;
}

const Method* RecordingProgram::Dispatch(const Method& method, const Class& receiver) {
  const Method* target = inner_.Dispatch(method, receiver);
  if (target == nullptr) return nullptr;
  const std::lock_guard lock(mutex_);
  dispatched_.insert(&method);
  Note(*target);
  return target;
}

void RecordingProgram::Note(const Method& method) {
  if (noted_.insert(&method).second) methods_.push_back(&method);
}

// Searching can run the program's class loaders, which take locks.
Findings RecordingProgram::Search() {
  std::unique_lock lock(mutex_);
  Searcher search(inner_, java_, methods_, dispatched_);
  lock.unlock();
  return search.Run();
}

}  // namespace sunda::offload
