// Splits PTX text into tokens, and keeps the first error that anyone finds in it.
//
// A word keeps its dots, so "ld.global.u32", ".reg" and "%tid.x" are one token each. After an error
// the stream is at its end: loops stop, and the parser needs no error paths of its own.

#ifndef SUNDA_SIMULATORS_CUDA_PARSER_TOKENS_H_
#define SUNDA_SIMULATORS_CUDA_PARSER_TOKENS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "simulators/cuda/driver_api.h"
#include "simulators/cuda/instructions/type.h"

namespace sunda::cuda_sim {

struct LoadError {
  CUresult result = CUDA_SUCCESS;
  std::string log;
};

class Tokens {
 public:
  explicit Tokens(std::string_view text);

  // Empty at the end.
  std::string_view Peek() const { return next_; }
  bool AtEnd() const { return next_.empty(); }
  bool AtName() const;
  bool AtString() const { return next_.starts_with('"'); }

  std::string_view Take();
  bool TakeIf(std::string_view token);
  void Expect(std::string_view token);
  std::string_view TakeName();
  std::string_view TakeString();
  Type TakeType();
  uint32_t TakeCount();

  // The bits of a number, which must be written in a way that suits `type`.
  uint64_t TakeLiteral(Type type);

  // The line of the token last taken.
  uint32_t line() const { return taken_line_; }

  void Fail(std::string_view message, CUresult result = CUDA_ERROR_INVALID_PTX) {
    FailAt(taken_line_, message, result);
  }
  void FailAt(uint32_t line, std::string_view message, CUresult result = CUDA_ERROR_INVALID_PTX);
  // Fails at the next token, which is not `wanted`.
  void FailExpecting(std::string_view wanted);
  const LoadError& error() const { return error_; }

 private:
  void Advance();
  void Skip(size_t count);
  void SkipBlanksAndComments();
  size_t TokenLength();

  std::string_view rest_;
  std::string_view next_;
  uint32_t next_line_ = 1;
  uint32_t taken_line_ = 1;
  LoadError error_;
};

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_PARSER_TOKENS_H_
