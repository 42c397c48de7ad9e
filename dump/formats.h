// The formats in which a report is written, each in the file of its name.

#ifndef SUNDA_DUMP_FORMATS_H_
#define SUNDA_DUMP_FORMATS_H_

#include <string>
#include <string_view>
#include <vector>

#include "dump/report.h"

namespace sunda::dump {

// Graphviz.
std::string FormatDot(const Report& report, const View& view);

// Binary graph format 7.0. A file is the header and then any number of groups.
inline constexpr std::string_view kBgvHeader("BIGV\x07\x00", 6);
std::string FormatBgvGroup(const Report& report, const std::string& name);

// The page is its header, which has all the code, and then any number of entries. `stems` are the
// names of the views' files in `folder`, without their extensions.
std::string_view PageHeader();
std::string FormatPageEntry(const Report& report, const std::string& folder,
                            const std::vector<std::string>& stems);

}  // namespace sunda::dump

#endif  // SUNDA_DUMP_FORMATS_H_
