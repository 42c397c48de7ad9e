// The methods of the JDK that do not compile from their own bytecode: those for which Sunda has a
// graph, and those that must stay with the JVM. java/frontend/intrinsics.h has the arithmetic ones.
//
// The graph has no op that asks for an object's class, or allocates one like another. A method that
// needs to is substituted by class: it is called virtually on its first argument, and
// Program::Dispatch gives a copy of it, with a graph of its own, for each class.

#ifndef SUNDA_JAVA_PROGRAM_SUBSTITUTIONS_H_
#define SUNDA_JAVA_PROGRAM_SUBSTITUTIONS_H_

#include <string_view>

#include "graph/graph.h"
#include "java/vm/symbol_table.h"

namespace sunda::java {

// These hold for a method's copies too.
bool IsSubstituted(const JavaMethod& method);
bool IsSubstitutedByClass(const JavaMethod& method);

StructuredGraph SubstituteBody(SymbolTable& symbols, const JavaMethod& method);
// A new copy of a method that is substituted by class. Null leaves that class to the JVM.
const JavaMethod* Specialize(SymbolTable& symbols, const JavaMethod& method, const JavaClass& type);

// A reason for Program::Body, or empty if the method may be compiled.
std::string_view WhyOnHost(SymbolTable& symbols, const JavaMethod& method);

}  // namespace sunda::java

#endif  // SUNDA_JAVA_PROGRAM_SUBSTITUTIONS_H_
