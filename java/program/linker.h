// Resolves the entries of classes' constant pools, as JVMS 5.4.3 says, and remembers the answers.

#ifndef SUNDA_JAVA_PROGRAM_LINKER_H_
#define SUNDA_JAVA_PROGRAM_LINKER_H_

#include <jni.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string_view>
#include <tuple>

#include "java/frontend/constant_pool.h"
#include "java/vm/symbol_table.h"

namespace sunda::java {

class Linker {
 public:
  explicit Linker(SymbolTable& symbols) : symbols_(symbols), jvm_(symbols.jvm()) {}

  // These give null if the entry does not link, leave no exception, and initialize nothing.
  const JavaClass* ResolveClass(PoolEntry entry);
  const JavaClass* ResolveArrayOf(PoolEntry entry);
  const JavaField* ResolveField(PoolEntry entry, Use use);
  const JavaMethod* ResolveMethod(PoolEntry entry, Use use);
  // The class that a descriptor, such as "Ljava/lang/Runnable;", names for the entry's class.
  const JavaClass* ResolveDescriptor(PoolEntry entry, std::string_view descriptor);
  // A field that holds the constant, which is not a dynamic one.
  const JavaField* ResolveConstant(PoolEntry entry);
  // How often one of those has failed for something other than a LinkageError, such as a full
  // stack. That says nothing about the entry, so an answer that rests on it must not be kept.
  uint64_t mishaps() const { return mishaps_.load(); }

  // A new stand-in for an `invokedynamic`.
  const JavaMethod& NewCallSite(PoolEntry entry);
  // A stand-in that throws the error which the JVM gives for the entry.
  const JavaMethod& NewFailure(PoolEntry entry, Use use);
  // The method handle that a stand-in calls. This may run a bootstrap method, and may throw.
  jobject TargetOf(const JavaMethod& stand_in);

 private:
  template <typename Symbol, typename Resolve>
  const Symbol* Remembered(PoolEntry entry, int question, Resolve resolve);
  void ClearError(const LocalFrame& frame);
  const JavaClass* LinkedOwner(PoolEntry member);
  bool MayAccess(const JavaClass& from, const Member& member);
  const JavaField* LookUpField(const JavaClass& owner, const jvm::MemberRef& ref);
  void ThrowOwnErrors(PoolEntry member, Use use);
  const JavaMethod* LookUpMethod(const JavaClass& owner, const jvm::MemberRef& ref);
  JavaMethod& NewStandIn(PoolEntry entry, Use use, std::string_view descriptor);

  // In loadable_constants.cc.
  jobject NewLookup(const JavaClass& from);
  jobject LoadHandle(PoolEntry member, int reference_kind);
  jobject LoadConstant(PoolEntry entry, int depth = 0);
  jobject Bootstrap(PoolEntry entry, int depth);

  SymbolTable& symbols_;
  Jvm& jvm_;
  std::atomic<uint64_t> mishaps_ = 0;
  std::mutex mutex_;
  std::map<std::tuple<const ClassVersion*, jvm::PoolIndex, int>, const void*> answers_;
};

}  // namespace sunda::java

#endif  // SUNDA_JAVA_PROGRAM_LINKER_H_
