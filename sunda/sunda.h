// All that most languages need: declare functions in a Module, write them with a FunctionBuilder,
// and install them on a device as a Callable or an Executable. core.h has the rest, and c.h the
// same for C.

#ifndef SUNDA_SUNDA_SUNDA_H_
#define SUNDA_SUNDA_SUNDA_H_

#include "sunda/buffer.h"
#include "sunda/builder.h"
#include "sunda/callable.h"
#include "sunda/datum.h"
#include "sunda/executable.h"
#include "sunda/failure.h"
#include "sunda/module.h"
#include "sunda/types.h"

#endif  // SUNDA_SUNDA_SUNDA_H_
