#include "base/check.h"

#include <cstdio>
#include <cstdlib>

namespace sunda {

void CheckFailed(const char* file, int line, const char* what) {
  std::fprintf(stderr, "%s:%d: internal error in Sunda: %s\n", file, line, what);
  std::abort();
}

}  // namespace sunda
