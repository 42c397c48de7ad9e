#include <unistd.h>

#include <memory>
#include <string>

#include "base/status.h"
#include "compiler/listing.h"
#include "compiler/single_phases.h"
#include "dump/settings.h"
#include "graph/text.h"
#include "tools/commands.h"
#include "tools/files.h"

namespace sunda::tools {
namespace {

absl::StatusOr<const Method*> ChooseFunction(const TextProgram& program, const Flags& flags) {
  if (!flags.method.empty()) return program.Find(flags.method);
  for (const Method* function : program.functions()) {
    if (program.GraphOf(*function) != nullptr) return function;
  }
  return absl::NotFoundError(*flags.sir_file + " has no function with a body");
}

}  // namespace

absl::Status OptCommand(const Flags& flags) {
  SUNDA_ASSIGN_OR_RETURN(const std::string text, ReadFile(*flags.sir_file));
  SUNDA_ASSIGN_OR_RETURN(const std::unique_ptr<TextProgram> program,
                         TextProgram::Parse(text, *flags.sir_file));
  SUNDA_ASSIGN_OR_RETURN(const Method* method, ChooseFunction(*program, flags));

  dump::Settings settings = dump::FindSettings(text);
  if (flags.dimensions != 0) settings.dimensions = flags.dimensions;
  if (!flags.target.empty()) {
    SUNDA_ASSIGN_OR_RETURN(settings.target, TargetNamed(flags.target));
  }
  const StructuredGraph* compiled =
      program->Body(*method).ok() ? nullptr : program->GraphOf(*method);
  SUNDA_ASSIGN_OR_RETURN(const StructuredGraph graph,
                         RunPhases(*program, *method, compiled, flags.phases, settings.target,
                                   {.dimensions = settings.dimensions, .verify = true}));
  const std::string result = dump::PrintSettings(settings) + PrintText(graph);
  return flags.output ? WriteFile(*flags.output, result)
                      : WriteStandardOutput(STDOUT_FILENO, result);
}

}  // namespace sunda::tools
