// Which method a virtual or interface call runs (JVMS 5.4.6).

#ifndef SUNDA_JAVA_PROGRAM_METHOD_SELECTION_H_
#define SUNDA_JAVA_PROGRAM_METHOD_SELECTION_H_

#include <span>
#include <string_view>
#include <vector>

#include "java/vm/symbol_table.h"

namespace sunda::java {

// For a receiver of exactly that class, which is alive. Null if it has no such method, or if the
// JVM would throw.
const JavaMethod* SelectMethod(SymbolTable& symbols, const JavaMethod& resolved,
                               const JavaClass& receiver);

// The last override on the way down to a linked class, or else `resolved`. It may be abstract.
const JavaMethod& SelectFromClasses(SymbolTable& symbols, const JavaMethod& resolved,
                                    const JavaClass& receiver);

// The methods of a linked class's interfaces that no other of them overrides.
std::vector<const JavaMethod*> MostSpecificMethods(SymbolTable& symbols, const JavaClass& type,
                                                   std::string_view name,
                                                   std::string_view descriptor);
// Null unless exactly one of them is not abstract.
const JavaMethod* OnlyDefault(std::span<const JavaMethod* const> methods);

}  // namespace sunda::java

#endif  // SUNDA_JAVA_PROGRAM_METHOD_SELECTION_H_
