// The errors that a running program raises.
//
// Every function of the API that can fail returns an absl::Status, whose code says what happened:
//
//   kInvalidArgument    A misuse. Nothing has run.
//   kUnimplemented      The function is refused. Nothing has run.
//   kResourceExhausted  The function or its data is too large. Nothing has run.
//   kAborted            The program raised an error. FailureOf says which, and where.
//   kDataLoss           The device failed, and arrays or buffers may be partly written.
//   Any other           The device is missing, or failed. Nothing has run.

#ifndef SUNDA_SUNDA_FAILURE_H_
#define SUNDA_SUNDA_FAILURE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"

namespace sunda::inline v1 {

// Which error a program raised. Module::DeclareError makes a language's own.
enum class ErrorCode : uint32_t {
  kNullReference = 1,  // An access through null.
  kOutOfBounds,        // An index that its array does not have.
  kDivisionByZero,     // Of integers.
  kOverflow,           // Where the builder was told to check.
  kStackOverflow,      // Calls nested 100,000 deep.
  kHost,               // A host function or an allocation failed, or a callee has no body.
};

// An error, and where the program raised it.
struct Failure {
  ErrorCode code;
  std::string message;  // Such as "index 7 is out of bounds for length 4".
  std::string file;     // Of the innermost function.
  int line = 0;         // As given to FunctionBuilder::SetLine.
};

// Nothing, unless `status` reports an error of the program. The status's own message is
// "FILE:LINE: MESSAGE", and then a line for each function that was running.
std::optional<Failure> FailureOf(const absl::Status& status);

}  // namespace sunda::inline v1

#endif  // SUNDA_SUNDA_FAILURE_H_
