// A comment at the top of a dumped .sir file, which says how it was being compiled. With it,
// `sunda opt` can go on from there.

#ifndef SUNDA_DUMP_SETTINGS_H_
#define SUNDA_DUMP_SETTINGS_H_

#include <string>

#include "compiler/compiler.h"

namespace sunda::dump {

struct Settings {
  Target target = {Architecture::kPtx};
  int dimensions = 0;
};

// A line such as "; --target ptx --dims 1".
std::string PrintSettings(Settings settings);

// The defaults, if the text has no such line.
Settings FindSettings(const std::string& text);

}  // namespace sunda::dump

#endif  // SUNDA_DUMP_SETTINGS_H_
