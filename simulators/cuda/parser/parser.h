// Parses a PTX module's directives and declarations, and hands its instructions to the decoder.

#ifndef SUNDA_SIMULATORS_CUDA_PARSER_PARSER_H_
#define SUNDA_SIMULATORS_CUDA_PARSER_PARSER_H_

#include <string_view>

#include "simulators/cuda/machine/device_memory.h"
#include "simulators/cuda/machine/module.h"
#include "simulators/cuda/parser/tokens.h"

namespace sunda::cuda_sim {

// Fills an empty module, placing its .global variables in `memory`. `newest_version` is 10 * major
// + minor. After an error the module is fit only to be destroyed.
LoadError ParseModule(std::string_view text, int newest_version, DeviceMemory& memory,
                      Module& module);

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_PARSER_PARSER_H_
