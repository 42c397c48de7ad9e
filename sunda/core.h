// The compiler's own interfaces, on which the rest of the API and the Java front end are built.
// They are for a language that adds phases, or has its own classes, exceptions or heap.

#ifndef SUNDA_SUNDA_CORE_H_
#define SUNDA_SUNDA_CORE_H_

// The IR, and writing, checking and printing it.
#include "graph/builder.h"
#include "graph/graph.h"
#include "graph/text.h"
#include "graph/verifier.h"

// What the compiler asks of a language, what is known of its branches, and replacing its methods.
#include "graph/profile.h"
#include "graph/program.h"
#include "runtime/substitutions.h"

// Writing a phase, and adding it to a suite.
#include "phases/copier.h"
#include "phases/suite.h"

// What the runtime asks of a language's heap.
#include "runtime/host.h"
#include "runtime/plain_host.h"

// Compiling, installing and launching for any Program and Host.
#include "compiler/compiler.h"
#include "dump/dump.h"
#include "runtime/discovery.h"
#include "runtime/external_method.h"
#include "runtime/reduction.h"

#endif  // SUNDA_SUNDA_CORE_H_
