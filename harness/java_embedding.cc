#include "harness/java_embedding.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "java/frontend/descriptor.h"
#include "java/vm/damaged_classes.h"

namespace sunda::java {
namespace {

constexpr jint kAccBridge = 0x0040;
constexpr jint kAccSynthetic = 0x1000;

using Methods = std::vector<const JavaMethod*>;

// As FindMethod takes them, sorted.
std::vector<std::string> FullNamesOf(const Methods& methods) {
  std::vector<std::string> names;
  for (const JavaMethod* method : methods) {
    names.push_back(method->holder->name + "." +
                    jvm::ToUtf8(method->simple_name + method->descriptor));
  }
  std::ranges::sort(names);
  return names;
}

std::string CandidateList(const Methods& methods) {
  if (methods.empty()) return ", and no other either";
  return "; candidates:\n  " + absl::StrJoin(FullNamesOf(methods), "\n  ");
}

template <typename Predicate>
Methods MethodsOf(const Members& members, Predicate predicate) {
  Methods methods;
  for (const JavaMethod& method : members.methods) {
    if (!method.simple_name.starts_with('<') && predicate(method)) methods.push_back(&method);
  }
  return methods;
}

bool IsInSource(const JavaMethod& method) { return !method.Has(kAccSynthetic); }

bool IsStaticInSource(const JavaMethod& method) {
  return method.Has(jvm::kAccStatic) && IsInSource(method);
}

// Of the JDK's classes, those whose fields are all their state and lead to nothing of the JVM's.
// Strings and the like keep caches, so their text says more.
bool IsPlainData(const JavaClass& type) {
  const std::string_view package = std::string_view(type.name).substr(0, type.name.rfind('.'));
  return package == "java.util" || package == "java.util.concurrent" ||
         package == "java.util.concurrent.atomic" || package == "java.util.function" ||
         package == "java.math";
}

}  // namespace

JavaEmbedding::JavaEmbedding(std::unique_ptr<Jvm> jvm)
    : jvm_(std::move(jvm)), program_(*jvm_), host_(program_) {}

absl::StatusOr<std::unique_ptr<JavaEmbedding>> JavaEmbedding::Attach(JavaVM* vm) {
  SUNDA_ASSIGN_OR_RETURN(std::unique_ptr<Jvm> jvm, Jvm::Connect(vm));
  return std::unique_ptr<JavaEmbedding>(new JavaEmbedding(std::move(jvm)));
}

// The class is linked.
absl::StatusOr<const JavaClass*> JavaEmbedding::FindClass(std::string_view name) {
  constexpr absl::StatusCode kBadClass = absl::StatusCode::kInvalidArgument;
  const LocalFrame frame(jvm_->env());
  jstring typed = jvm_->Decode(name);
  if (auto* type = jvm_->Call<jclass>("ClassPath.find", typed)) {
    const JavaClass& symbol = program_.symbols().ClassOf(type);
    if (program_.symbols().MembersOf(symbol) != nullptr) return &symbol;
  }
  std::string failure = "the JVM cannot load class " + std::string(name);
  const bool threw = frame->ExceptionCheck() == JNI_TRUE;
  if (threw) failure = std::string(jvm_->TakeError(kBadClass, failure).message());
  if (const std::string file = DescribeFileOf(*jvm_, name); !file.empty()) {
    failure += "\n  " + file;
  } else if (!threw) {
    jobject explanation = jvm_->Call("ClassPath.explainMissing", typed);
    if (explanation == nullptr) return jvm_->TakeError(kBadClass, failure);
    return absl::NotFoundError(jvm_->TextOf(explanation));
  }
  return absl::Status(kBadClass, failure);
}

absl::StatusOr<const Method*> JavaEmbedding::FindMethod(std::string_view name) {
  const std::string_view path = name.substr(0, name.find('('));
  const std::string_view descriptor = name.substr(path.size());
  const size_t dot = path.rfind('.');
  if (dot == std::string_view::npos) {
    return absl::InvalidArgumentError("expected CLASS.METHOD, not '" + std::string(name) + "'");
  }
  SUNDA_ASSIGN_OR_RETURN(const JavaClass* named, FindClass(path.substr(0, dot)));
  const std::string wanted(name.substr(dot + 1));

  const auto matches = [&](const JavaMethod& method) {
    // A descriptor may leave out the result.
    const std::string full = jvm::ToUtf8(method.descriptor);
    if (jvm::ToUtf8(method.simple_name) != path.substr(dot + 1)) return false;
    if (!descriptor.empty() && descriptor != full &&
        descriptor != full.substr(0, full.find(')') + 1)) {
      return false;
    }
    return !method.Has(kAccBridge) || descriptor == full;
  };
  for (const JavaClass* type = named; type != nullptr; type = type->super) {
    const Methods found = MethodsOf(*program_.symbols().MembersOf(*type), matches);
    if (found.size() == 1) return found.front();
    if (found.size() > 1) {
      return absl::InvalidArgumentError(std::string(name) + " is overloaded, so add a descriptor" +
                                        CandidateList(found));
    }
  }
  return absl::NotFoundError(
      absl::StrCat(named->name, " has no method ", wanted,
                   CandidateList(MethodsOf(*named->members.get(), IsInSource))));
}

absl::StatusOr<std::vector<std::string>> JavaEmbedding::ListMethods(std::string_view class_name) {
  SUNDA_ASSIGN_OR_RETURN(const JavaClass* type, FindClass(class_name));
  return FullNamesOf(MethodsOf(*type->members.get(), IsStaticInSource));
}

absl::Status JavaEmbedding::Prepare(const Method& method) {
  const Completion initialization = host_.Initialize(*AsJava(method).holder);
  if (!initialization.threw()) return absl::OkStatus();
  const ExceptionImage exception = DescribeException(initialization.exception);
  host_.Release(initialization.exception);
  return absl::AbortedError(exception.trace);
}

absl::StatusOr<const Method*> JavaEmbedding::Reload(const Method& method) {
  const LocalFrame frame(jvm_->env());
  const JavaMethod& original = AsJava(method);
  auto* type = jvm_->Call<jclass>("ClassPath.reload", original.holder->ref);
  SymbolTable& symbols = program_.symbols();
  const Members* members = type != nullptr ? symbols.MembersOf(symbols.ClassOf(type)) : nullptr;
  if (members == nullptr) {
    return jvm_->TakeError(absl::StatusCode::kFailedPrecondition,
                           "cannot reload " + original.holder->name);
  }
  const Methods same = MethodsOf(*members, [&](const JavaMethod& each) {
    return each.simple_name == original.simple_name && each.descriptor == original.descriptor;
  });
  if (same.empty()) return absl::FailedPreconditionError(original.holder->name + " has changed");
  jvm_->Keep(type);  // Nothing else keeps the copy's loader alive.
  SUNDA_RETURN_IF_ERROR(Prepare(*same.front()));
  return same.front();
}

ParameterType JavaEmbedding::TypeOfParameter(const Method& method, size_t index) {
  const JavaMethod& java = AsJava(method);
  std::vector<std::string_view> descriptors =
      jvm::ParseMethodDescriptor(java.descriptor)->parameters;
  if (!java.Has(jvm::kAccStatic)) descriptors.insert(descriptors.begin(), java.holder->descriptor);
  const std::string_view descriptor = descriptors[index];
  const std::string_view leaf = descriptor.substr(descriptor.find_first_not_of('['));
  return {.rank = static_cast<int>(descriptor.size() - leaf.size()),
          .leaf = jvm::DeclaredOf(leaf).kind,
          .leaf_name = jvm::SourceNameOf(leaf),
          .leaf_is_text = leaf == "Ljava/lang/String;",
          .is_receiver = index == 0 && !java.Has(jvm::kAccStatic)};
}

ExceptionImage JavaEmbedding::DescribeException(Value exception) {
  const LocalFrame frame(jvm_->env());
  const auto ask = [&](std::string_view question) {
    jobject text = jvm_->Call(question, ObjectOf(exception));
    // The exception's own methods may throw.
    if (TakeException(frame.env()) == nullptr) return jvm_->TextOf(text);
    return ClassOf(exception).name;
  };
  return {ask("Throwables.summary"), ask("Throwables.trace")};
}

Completion JavaEmbedding::CallReference(const Method& method, std::span<const Value> arguments) {
  return host_.Call(method, arguments);
}

const Method* JavaEmbedding::OwnFunction(Op op) {
  // The ops have Math's names. FloatRem is no method, and is exact.
  if (op == Op::kFloatRem) return nullptr;
  const std::string name = absl::AsciiStrToLower(std::string(InfoOf(op).name));
  return FindMethod("java.lang.Math." + name).value_or(nullptr);
}

const JavaClass& JavaEmbedding::ClassOf(Value object) {
  return program_.symbols().ClassOfObject(ObjectOf(object));
}

std::vector<const Field*> JavaEmbedding::Inspect(Value object, const Scope& scope,
                                                 ObjectImage& image) {
  const JavaClass& type = ClassOf(object);
  // A hidden class's name ends with an address.
  image.type = type.name.substr(0, type.name.find("$$Lambda"));
  if (type.element != Kind::kVoid) return {};
  const auto is_shown = [&](const JavaClass& each) {
    return !each.is_jdk || (scope.classes && IsPlainData(each));
  };
  if (!is_shown(type)) {
    const LocalFrame frame(jvm_->env());
    image.text = jvm_->TextOf(jvm_->Call("Values.text", ObjectOf(object)));
    frame->ExceptionClear();
    return {};
  }
  std::vector<const Field*> fields;
  for (const JavaClass* each = &type; each != nullptr; each = each->super) {
    for (const JavaField& field : program_.symbols().MembersOf(*each)->fields) {
      const bool is_text = field.name == "Enum.name" || field.name == "Throwable.detailMessage";
      if (field.is_static || !(is_shown(*each) || is_text)) continue;
      fields.push_back(&field);
      image.field_names.push_back(jvm::ToUtf8(field.simple_name));
    }
  }
  return fields;
}

std::map<std::string, const Field*> JavaEmbedding::StaticFields(const Method& method,
                                                                std::string_view classes) {
  const LocalFrame frame(jvm_->env());
  SymbolTable& symbols = program_.symbols();
  jobject loader = nullptr;
  jint count = 0;
  jclass* loaded = nullptr;
  jvm_->jvmti()->GetClassLoader(AsJava(method).holder->ref, &loader);
  if (loader != nullptr) jvm_->jvmti()->GetClassLoaderClasses(loader, &count, &loaded);
  frame->EnsureLocalCapacity(count);

  std::map<std::string, const Field*> fields;
  for (jclass each : jvm_->Take(loaded, count)) {
    const JavaClass& type = symbols.ClassOf(each);
    if (type.is_jdk || !type.name.starts_with(classes) || !symbols.IsInitialized(type)) continue;
    for (const JavaField& field : symbols.MembersOf(type)->fields) {
      if (field.is_static) fields[type.name + "." + jvm::ToUtf8(field.simple_name)] = &field;
    }
  }
  return fields;
}

absl::StatusOr<Value> JavaEmbedding::Allocate(const ObjectImage& image, int32_t length) {
  const LocalFrame frame(jvm_->env());
  const JavaClass* type = nullptr;
  if (image.element == Kind::kRef) {
    auto* array_class = jvm_->Call<jclass>("Values.arrayClass", jvm_->Decode(image.type));
    if (array_class != nullptr) type = &program_.symbols().ClassOf(array_class);
  } else if (image.has_primitives() && image.element != Kind::kU8) {
    type = &program_.symbols().ArrayOf(image.element);
  } else if (image.type == "java.lang.String") {
    if (jstring text = jvm_->Decode(*image.text)) return HandleOf(frame.env(), text);
  } else {
    return absl::InvalidArgumentError("only Java's own arrays and strings can be made");
  }

  if (type != nullptr) {
    const Value lengths[] = {Value::I32(length)};
    const Completion array = host_.NewArray(*type, lengths);
    if (!array.threw()) return array.value;
    frame->Throw(static_cast<jthrowable>(ObjectOf(array.exception)));
    host_.Release(array.exception);
  }
  return jvm_->TakeError(absl::StatusCode::kResourceExhausted, "the JVM cannot make an argument");
}

}  // namespace sunda::java
