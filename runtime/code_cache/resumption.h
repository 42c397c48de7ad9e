// Judges a kernel's exits by what the interpreter would have to do for them.

#ifndef SUNDA_RUNTIME_CODE_CACHE_RESUMPTION_H_
#define SUNDA_RUNTIME_CODE_CACHE_RESUMPTION_H_

#include <span>

#include "abi/exit_sites.h"
#include "runtime/sharing.h"

namespace sunda {

// The most that those exits can call for which have frames, and so follow an effect.
Resumption ResumptionFor(std::span<const ExitSite> exits);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_CODE_CACHE_RESUMPTION_H_
