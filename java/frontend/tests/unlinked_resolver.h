// A Resolver that needs no JVM: it makes up a symbol from what the constant pool says.

#ifndef SUNDA_JAVA_FRONTEND_TESTS_UNLINKED_RESOLVER_H_
#define SUNDA_JAVA_FRONTEND_TESTS_UNLINKED_RESOLVER_H_

#include <deque>
#include <string_view>

#include "java/frontend/class_file.h"
#include "java/frontend/descriptor.h"
#include "java/frontend/resolver.h"

namespace sunda::jvm {

class UnlinkedResolver final : public Resolver {
 public:
  explicit UnlinkedResolver(const ConstantPool& pool) : pool_(pool) {}

  // Null if the descriptor is malformed.
  const Method* NewMethod(std::string_view descriptor, bool has_receiver) {
    Method& method = methods_.emplace_back();
    return SetSignature(descriptor, has_receiver, method).ok() ? &method : nullptr;
  }

  const Class* ResolveClass(PoolIndex index) override {
    const std::string_view name = pool_.Text(index);
    return &NewClass(name.starts_with('[') ? DeclaredOf(name).element : Kind::kVoid);
  }
  const Class* ResolveArrayOf(PoolIndex /*index*/) override { return &NewClass(Kind::kRef); }
  const Class& PrimitiveArrayOf(Kind element) override { return NewClass(element); }

  ResolvedField ResolveField(PoolIndex index, bool is_static) override {
    return {NewField(pool_.Member(index).descriptor, is_static), &NewClass(Kind::kVoid)};
  }
  ResolvedMethod ResolveMethod(PoolIndex index, Invoke invoke) override {
    return {NewMethod(pool_.Member(index).descriptor, invoke != Invoke::kStatic),
            &NewClass(Kind::kVoid), invoke == Invoke::kVirtual || invoke == Invoke::kInterface};
  }
  const Field* ResolveConstant(PoolIndex index) override {
    return NewField(pool_.tag(index) == Tag::kDynamic ? pool_.Dynamic(index).descriptor : "LA;",
                    true);
  }
  const Method* ResolveCallSite(PoolIndex index) override {
    return NewMethod(pool_.Dynamic(index).descriptor, false);
  }
  const Method& LinkFailure(PoolIndex /*index*/) override { return methods_.emplace_back(); }
  bool MayNeedInitializing(const Class& /*type*/) override { return true; }

 private:
  const Class& NewClass(Kind element) { return classes_.emplace_back(Class{"", element}); }
  const Field* NewField(std::string_view descriptor, bool is_static) {
    if (DeclaredOf(descriptor).kind == Kind::kVoid) return nullptr;
    return &fields_.emplace_back(Field{"", DeclaredOf(descriptor), is_static});
  }

  const ConstantPool& pool_;
  std::deque<Class> classes_;
  std::deque<Field> fields_;
  std::deque<Method> methods_;
};

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_TESTS_UNLINKED_RESOLVER_H_
