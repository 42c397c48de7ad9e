// Any text, as an argument of any type, is either refused or gives a value that prints as JSON
// which reads back the same. The command adds the file's name to an error.

#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "tests/fuzz/fuzzing.h"
#include "tools/json.h"

namespace sunda::tools {
namespace {

// The JSON of the one argument.
std::string Print(const Snapshot& snapshot) {
  constexpr std::string_view kBefore = R"({"result": null, "args": [)";
  constexpr std::string_view kAfter = "]}\n";
  const std::string line = OutcomeAsJson(snapshot);
  return line.substr(kBefore.size(), line.size() - kBefore.size() - kAfter.size());
}

void Check(const std::string& text, const ParameterType& type) {
  Snapshot read;
  if (const absl::Status error = ReadArgument(text, type, read); !error.ok()) {
    const std::string message(error.message());
    // One that is about the whole value needs no place.
    const bool is_in_array = type.rank > 0 && text.starts_with('[');
    const bool has_place = message.starts_with("not JSON: ")
                               ? absl::StrContains(message, "line ")
                               : !is_in_array || message.starts_with("element [");
    Require(absl::IsInvalidArgument(error) && has_place, "an error names the line or the element",
            error.ToString());
    return;
  }
  Require(read.arguments.size() == 1 && text.find('\0') == std::string::npos,
          "all of the text is read, as one value", text);
  // A byte order mark keeps the text from the quick reader of flat arrays.
  const std::string mark = "\xEF\xBB\xBF";
  Snapshot marked;
  Require(text.starts_with(mark) ||
              (ReadArgument(mark + text, type, marked).ok() && !FindDifference(marked, read)),
          "both readers give the same", text);
  const std::string printed = Print(read);
  Snapshot again;
  Require(ReadArgument(printed, type, again).ok() && !FindDifference(again, read),
          "what is printed reads back the same", printed);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string text(data, data + size);
  // The rank that the text has, or now and then another.
  const auto rank = static_cast<int>(size % 8 == 0 ? 1 : text.find_first_not_of('[') % 4);
  for (const Kind leaf :
       {Kind::kBoolean, Kind::kI8, Kind::kU16, Kind::kI64, Kind::kF32, Kind::kF64, Kind::kRef}) {
    Check(text, {.rank = rank, .leaf = leaf, .leaf_is_text = leaf == Kind::kRef});
  }
  return 0;
}

}  // namespace sunda::tools
