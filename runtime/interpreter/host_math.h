// Makes the interpreter follow Policy::matches_host_math.

#ifndef SUNDA_RUNTIME_INTERPRETER_HOST_MATH_H_
#define SUNDA_RUNTIME_INTERPRETER_HOST_MATH_H_

#include <optional>
#include <span>

#include "graph/program.h"
#include "runtime/host.h"
#include "runtime/interpreter/interpreter.h"

namespace sunda {

// For an interpreter of that program and host.
inline Interpreter::Substitute HostMath(Program& program, Host& host) {
  return [&program, &host](Op op, std::span<const Value> inputs) -> std::optional<Value> {
    const MathFunction* function = program.MathFunctionOf(op);
    if (function == nullptr) return std::nullopt;
    if (function->routine != nullptr) {
      return Value::F64(function->routine(inputs.front().f64(), inputs.back().f64()));
    }
    const Completion completion = host.Call(*function->method, inputs);
    if (!completion.threw()) return completion.value;
    // The host is out of stack, and the op cannot throw.
    host.Release(completion.exception);
    return std::nullopt;
  };
}

}  // namespace sunda

#endif  // SUNDA_RUNTIME_INTERPRETER_HOST_MATH_H_
