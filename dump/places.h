// Turns positions into a report's places, and finds their lines in the source files.

#ifndef SUNDA_DUMP_PLACES_H_
#define SUNDA_DUMP_PLACES_H_

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "dump/report.h"
#include "graph/origins.h"

namespace sunda::dump {

class Places {
 public:
  explicit Places(Report& report) : report_(report) {}

  // The place of each position.
  std::vector<uint32_t> Add(const Origins& origins);

  // A file is looked for by its name, and in the folder of its class's package. Whatever the
  // program calls it, only a file inside one of `roots`, which are absolute, is ever read.
  void ReadSources(const std::vector<std::string>& roots);

 private:
  uint32_t FileOf(const Method& method);

  Report& report_;
  std::map<std::tuple<const Method*, int, uint32_t>, uint32_t> places_;
  std::map<std::pair<std::string, std::string>, uint32_t> files_;  // By package folder and name.
};

}  // namespace sunda::dump

#endif  // SUNDA_DUMP_PLACES_H_
