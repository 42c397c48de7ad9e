// What the fuzzers share. libFuzzer calls LLVMFuzzerTestOneInput with each input, and takes an
// abort for a finding.

#ifndef SUNDA_TESTS_FUZZ_FUZZING_H_
#define SUNDA_TESTS_FUZZ_FUZZING_H_

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

// libFuzzer's own mutations, for a custom mutator to fall back on. Returns the new size.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace sunda {

// `evidence` is text of any sort.
template <typename Evidence>
void Require(bool holds, const char* rule, const Evidence& evidence) {
  if (holds) return;
  std::fprintf(stderr, "It does not hold that %s:\n%s\n", rule, std::string(evidence).c_str());
  std::abort();
}

}  // namespace sunda

#endif  // SUNDA_TESTS_FUZZ_FUZZING_H_
