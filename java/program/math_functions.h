// Finds how the running JVM computes each function of java.lang.Math: by a routine that HotSpot
// has generated, or as StrictMath does, which is bytecode or a native method.

#ifndef SUNDA_JAVA_PROGRAM_MATH_FUNCTIONS_H_
#define SUNDA_JAVA_PROGRAM_MATH_FUNCTIONS_H_

#include <array>
#include <iterator>

#include "graph/ops.h"
#include "graph/program.h"
#include "java/vm/symbol_table.h"

namespace sunda::java {

class MathFunctions {
 public:
  explicit MathFunctions(SymbolTable& symbols) : symbols_(symbols) {}

  // As Program::MathFunctionOf. The first call for an op holds what it finds against Math.
  const MathFunction* Find(Op op);

 private:
  SymbolTable& symbols_;
  std::array<Lazy<MathFunction>, std::size(kOpTable)> functions_;
};

}  // namespace sunda::java

#endif  // SUNDA_JAVA_PROGRAM_MATH_FUNCTIONS_H_
