#include "backends/amd64/amd64.h"

#include "backends/amd64/select/selection.h"

namespace sunda::amd64 {

std::optional<Code> Generate(const lir::Function& function, Level level,
                             const StageCallback& finished, lir::CodeMarks* marks) {
  MachineFunction machine = SelectInstructions(function, level);
  finished("select", &machine.function);
  std::optional<Code> code = AllocateAndEmit(machine, marks);
  finished("allocate-and-emit", nullptr);
  return code;
}

}  // namespace sunda::amd64
