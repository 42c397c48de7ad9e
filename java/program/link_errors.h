// HotSpot's errors for a class that has changed since its user was compiled, where JNI and method
// handles would give others. Each function leaves its error pending, if there is one to throw.

#ifndef SUNDA_JAVA_PROGRAM_LINK_ERRORS_H_
#define SUNDA_JAVA_PROGRAM_LINK_ERRORS_H_

#include <span>

#include "java/vm/symbol_table.h"

namespace sunda::java {

// For a virtual or interface call whose first argument is of exactly the class `receiver`.
void ThrowIfNoImplementation(SymbolTable& symbols, const JavaMethod& resolved,
                             const JavaClass& receiver, std::span<const Value> arguments);

// For a method reference that takes `owner`, the class that it names, for an interface, or the
// other way round.
void ThrowIfWrongKindOfOwner(Jvm& jvm, PoolEntry method, Use use, const JavaClass& owner);

// For a field that was found from `owner`.
void ThrowIfUnusable(Jvm& jvm, const JavaField& field, const JavaClass& owner,
                     const JavaClass& from, Use use);

}  // namespace sunda::java

#endif  // SUNDA_JAVA_PROGRAM_LINK_ERRORS_H_
