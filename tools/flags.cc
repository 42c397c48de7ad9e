// CLI11 is slow to compile and reports by exceptions, so it stays inside this file.

#include "tools/flags.h"

#include <algorithm>
#include <cstdlib>

#include "CLI/App.hpp"
#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/status.h"

namespace sunda::tools {
namespace {

constexpr const char* kUsage = R"(Compiles a method for a GPU or for SIMD lanes, and runs it.

  sunda devices
  sunda compile -cp PATH CLASS.METHOD --target TARGET [--dims 1|2|3] [-o FILE] [--time]
  sunda run -cp PATH CLASS.METHOD [--device NAME] [--range X[,Y[,Z]]] [--check] -- ARG...
  sunda opt --phases A,B FILE.sir [FUNCTION] [--target TARGET] [--dims 1|2|3] [-o FILE]
  sunda java [--device NAME] [--require] [--relaxed] [--verbose] [--report FILE] JAVA-ARGUMENTS...

FILE.sir FUNCTION may stand in place of -cp PATH CLASS.METHOD. A descriptor picks among overloads,
as in 'Blur.run([FI)V'. Each ARG is JSON, or @FILE for the JSON in a file.

'sunda java' is 'java', from JAVA_HOME or else PATH, with the program's parallel streams offloaded.

Exit status: 0; 1 if the program threw, was refused or failed --check; 2 for bad usage or input.

Options:
  -cp, --class-path PATH  Folders, jars and dir/*, separated by ':' (default: $CLASSPATH, or .)
  --target TARGET         ptx, hsail, amd64 (with AVX2) or amd64-avx512
  --dims N                The method's last N parameters are a work item's indices (default: none)
  -o, --output FILE       Writes the code to FILE instead of standard output
  --time                  Prints the time of each phase to standard error
  --device NAME           One of those that 'sunda devices' lists (default: auto, the best real one)
  --range X[,Y[,Z]]       Runs the method once for each index, passed as its last parameters
  --check                 Also runs the method on the JVM, and compares
  --phases A,B            Runs these phases alone, and prints the graph
  --dump DIR              Writes the graph after each phase to DIR; open DIR/index.html
  --dump-filter PATTERNS  Dumps only where these methods are compiled, as in 'Blur.*,saxpy'
  --source-path PATH      Where a dump finds source files (default: . and the class path)
  --require               Offloads every supported stream, and makes a refusal an error
  --relaxed               Allows Sunda's own math functions and grouping of reductions
  --verbose               Explains each decision on standard error
  --report FILE           Writes each kernel's counts and times, or its refusal, as JSON at exit
  -h, --help              Prints this
)";

absl::Status BadUsage(const std::string& cause) {
  return absl::InvalidArgumentError(cause + "\nsee 'sunda --help'");
}

absl::StatusOr<std::vector<int32_t>> ParseRange(const std::string& text) {
  std::vector<int32_t> range;
  for (const absl::string_view part : absl::StrSplit(text, ',')) {
    int32_t size = 0;
    if (!absl::SimpleAtoi(part, &size) || size < 0 || range.size() == 3) {
      return BadUsage("--range takes one to three sizes from 0 to 2147483647, not '" + text + "'");
    }
    range.push_back(size);
  }
  return range;
}

// The words that name the program and its method.
struct Operands {
  std::optional<std::string> class_path;
  std::vector<std::string> words;
};

absl::Status SetProgram(const Operands& operands, Flags& flags) {
  const std::vector<std::string>& words = operands.words;
  for (const std::string& word : words) {
    if (word.starts_with('-')) return BadUsage("unexpected '" + word + "'");
  }
  if (flags.command == Flags::kOpt) {
    if (words.empty()) return BadUsage("name a .sir file");
    if (words.size() > 2) return BadUsage("unexpected '" + words[2] + "'");
    flags.sir_file = words[0];
    if (words.size() == 2) flags.method = words[1];
    return absl::OkStatus();
  }
  if (words.empty()) return BadUsage("name a method: -cp PATH CLASS.METHOD, or FILE.sir FUNCTION");
  // With a class path, "Maths.sir" is a method.
  if (!operands.class_path && absl::EndsWithIgnoreCase(words[0], ".sir")) {
    if (words.size() == 1) return BadUsage("name a function of " + words[0]);
    flags.sir_file = words[0];
  }
  const size_t count = flags.sir_file ? 2 : 1;
  if (words.size() > count) {
    return BadUsage("unexpected '" + words[count] + "'" +
                    (flags.command == Flags::kRun ? "; the method's arguments go after --" : ""));
  }
  flags.method = words.back();
  const char* inherited = std::getenv("CLASSPATH");
  flags.class_path = operands.class_path.value_or(inherited != nullptr ? inherited : ".");
  return absl::OkStatus();
}

class DumpFlags {
 public:
  void AddTo(CLI::App& app) {
    CLI::Option* const dump = app.add_option("--dump", directory_);
    app.add_option("--dump-filter", filter_)->needs(dump);
    app.add_option("--source-path", source_path_)->needs(dump);
  }

  void Set(Flags& flags) const {
    if (!directory_) return;
    const std::string beside_program =
        flags.sir_file ? flags.sir_file->substr(0, flags.sir_file->rfind('/') + 1)
                       : flags.class_path;
    flags.dump = {*directory_, filter_, source_path_.value_or(".:" + beside_program)};
  }

 private:
  std::optional<std::string> directory_;
  std::string filter_;
  std::optional<std::string> source_path_;
};

// `words` start with the command.
absl::Status Parse(CLI::App& app, const std::vector<std::string>& words) {
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend() - 1));
  } catch (const CLI::ParseError& error) {
    return BadUsage(error.what());
  }
  return absl::OkStatus();
}

// The first word that is none of Sunda's options, and all that follow it, are the JVM's.
absl::StatusOr<Flags> ParseJavaFlags(std::vector<std::string> words) {
  Flags flags = {.command = Flags::kJava};
  CLI::App app;
  app.add_option("--device", flags.device);
  app.add_flag("--require", flags.require);
  app.add_flag("--relaxed", flags.relaxed);
  app.add_flag("--verbose", flags.verbose);
  app.add_option("--report", flags.report);
  DumpFlags dump;
  dump.AddTo(app);

  size_t end = 1;
  while (end < words.size()) {
    const std::string& word = words[end];
    if (word == "-h" || word == "--help") return Flags{.help = kUsage};
    const std::string name = word.substr(0, word.find('='));
    const CLI::Option* option = name.starts_with("--") ? app.get_option_no_throw(name) : nullptr;
    if (option == nullptr) break;
    end += name == word && option->get_items_expected_min() > 0 ? 2 : 1;
  }
  for (size_t i = end; i < words.size(); ++i) flags.arguments.push_back(words[i]);
  words.resize(std::min(end, words.size()));
  SUNDA_RETURN_IF_ERROR(Parse(app, words));
  if (flags.arguments.empty()) return BadUsage("give the arguments that 'java' would get");
  dump.Set(flags);
  return flags;
}

}  // namespace

absl::StatusOr<Flags> ParseFlags(std::vector<std::string> words) {
  if (!words.empty() && words.front() == "java") return ParseJavaFlags(std::move(words));
  Flags flags;
  // CLI11 would take "[1,2]" apart, and knows no long option with one dash.
  const auto separator = std::ranges::find(words, "--");
  if (separator != words.end()) flags.arguments.assign(separator + 1, words.end());
  words.erase(separator, words.end());
  for (std::string& word : words) {
    if (word == "-cp" || word == "-classpath") word = "--class-path";
    if (word == "-h" || word == "--help") return Flags{.help = kUsage};
  }
  if (words.empty()) return BadUsage("name a command: devices, compile, run, opt or java");
  const std::string command = words.front();

  CLI::App app;
  Operands operands;
  DumpFlags dump;
  std::optional<std::string> range;
  app.allow_extras();
  if (command == "compile") {
    flags.command = Flags::kCompile;
    app.add_option("--class-path", operands.class_path);
    app.add_option("--target", flags.target)->required();
    app.add_option("--dims", flags.dimensions)->check(CLI::Range(1, 3));
    app.add_option("-o,--output", flags.output);
    app.add_flag("--time", flags.time);
    dump.AddTo(app);
  } else if (command == "run") {
    flags.command = Flags::kRun;
    app.add_option("--class-path", operands.class_path);
    app.add_option("--device", flags.device);
    app.add_option("--range", range);
    app.add_flag("--check", flags.check);
    dump.AddTo(app);
  } else if (command == "opt") {
    flags.command = Flags::kOpt;
    app.add_option("--phases", flags.phases)->required()->delimiter(',')->allow_extra_args(false);
    app.add_option("--target", flags.target);
    app.add_option("--dims", flags.dimensions)->check(CLI::Range(1, 3));
    app.add_option("-o,--output", flags.output);
  } else if (command == "devices") {
    flags.command = Flags::kDevices;
  } else {
    return BadUsage("unknown command '" + command +
                    "'; the commands are devices, compile, run, opt and java");
  }

  SUNDA_RETURN_IF_ERROR(Parse(app, words));
  operands.words = app.remaining();

  if (flags.command != Flags::kRun && !flags.arguments.empty()) {
    return BadUsage("only 'run' takes arguments after --");
  }
  if (range) {
    SUNDA_ASSIGN_OR_RETURN(flags.range, ParseRange(*range));
  }
  if (flags.command != Flags::kDevices) {
    SUNDA_RETURN_IF_ERROR(SetProgram(operands, flags));
  } else if (!operands.words.empty()) {
    return BadUsage("unexpected '" + operands.words[0] + "'");
  }
  dump.Set(flags);
  return flags;
}

}  // namespace sunda::tools
