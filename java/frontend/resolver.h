// What the translator asks of whoever links classes: the symbol that a constant-pool entry of the
// method's class stands for. Resolving may load a class but must not initialize one.
//
// A reference that does not link is answered with null. The instruction then becomes a call of
// LinkFailure(index), so the error is thrown only if the instruction is reached.

#ifndef SUNDA_JAVA_FRONTEND_RESOLVER_H_
#define SUNDA_JAVA_FRONTEND_RESOLVER_H_

#include <cstdint>

#include "graph/symbols.h"
#include "java/frontend/constant_pool.h"

namespace sunda::jvm {

enum class Invoke : uint8_t { kVirtual, kSpecial, kStatic, kInterface };

struct ResolvedField {
  const Field* field = nullptr;
  const Class* holder = nullptr;  // The class that declares it. Needed only if it is static.
};

struct ResolvedMethod {
  // Its parameters, receiver included, are what the instruction pops.
  const Method* method = nullptr;
  const Class* holder = nullptr;  // The class that declares it. Needed only if it is static.
  bool is_virtual = false;        // Whether the receiver's class picks the method that runs.
};

class Resolver {
 public:
  virtual ~Resolver() = default;

  virtual const Class* ResolveClass(PoolIndex index) = 0;
  // The class of arrays of that class.
  virtual const Class* ResolveArrayOf(PoolIndex index) = 0;
  virtual const Class& PrimitiveArrayOf(Kind element) = 0;

  virtual ResolvedField ResolveField(PoolIndex index, bool is_static) = 0;
  // `new X(...)` is a New, which is JNI's AllocObject, and later a Call of <init> on that object,
  // which is CallNonvirtualVoidMethod.
  virtual ResolvedMethod ResolveMethod(PoolIndex index, Invoke invoke) = 0;

  // For an `ldc` of a string, class, method type, method handle or dynamic constant: a static field
  // that holds it.
  virtual const Field* ResolveConstant(PoolIndex index) = 0;
  // For an `invokedynamic`: a bodiless method, with the call site's descriptor, that links the site
  // and calls its target. Asked once for each instruction.
  virtual const Method* ResolveCallSite(PoolIndex index) = 0;

  // A bodiless method, without parameters and with no result, that throws the error which kept
  // entry `index` from linking.
  virtual const Method& LinkFailure(PoolIndex index) = 0;

  // False if `type` is sure to be initialized whenever this method runs: it is the method's own
  // class or a superclass, or it is initialized already.
  virtual bool MayNeedInitializing(const Class& type) = 0;
};

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_RESOLVER_H_
