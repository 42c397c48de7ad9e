// Sunda's code for an NVIDIA GPU beside nvcc's, by what ptxas makes of each.

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/status.h"
#include "benchmarks/groups.h"
#include "benchmarks/peers/cuda_c_ptx.h"
#include "benchmarks/peers/sass.h"

namespace sunda::bench {
namespace {

// Most are an operation that no compiler may drop or repeat: an access, a float operation, or the
// first step of a division or a root.
TripMark MarkOf(std::string_view kernel) {
  const std::map<std::string_view, TripMark> marks = {
      {"saxpy", {"STG"}},        {"mandelbrot", {"FSETP"}},   {"nbody", {"MUFU.RSQ"}},
      {"blackScholes", {"STG"}}, {"matmul", {"FADD"}},        {"convolve", {"FADD"}},
      {"spmv", {"FADD"}},        {"monteCarlo", {"FSETP"}},   {"dft", {"MUFU.RCP64H"}},
      {"nearest", {"FMUL"}},     {"grayscale", {"STG"}},      {"sobel", {"LDG", 8}},
      {"recolour", {"STG"}},     {"life", {"STG"}},           {"heat", {"DMUL"}},
      {"matvec", {"DMUL"}},      {"standardize", {"FCHK"}},   {"fir", {"LDG", 2}},
      {"search", {"LDG"}},       {"hash", {"LDG"}},           {"collatz", {"ISETP.NE.AND.EX"}},
      {"primes", {"MUFU.RCP"}},  {"histogram", {"LDG.E.U8"}}, {"editDistance", {"VIADDMNMX"}},
      {"haversine", {"STG"}},    {"newton", {"DSETP"}},
  };
  return marks.at(kernel);
}

absl::StatusOr<Sass> SundaSass(Suite& suite, std::string_view kernel) {
  SUNDA_ASSIGN_OR_RETURN(Workload* const workload, suite.WorkloadOf(kernel, Workload::Size::kFull));
  SUNDA_ASSIGN_OR_RETURN(const CompilationResult compiled, workload->Compile({Architecture::kPtx}));
  return AssembleSass(compiled.code, compiled.entry);
}

struct Columns {
  std::string_view registers;
  std::string_view spills;
  std::string_view instructions;
};

constexpr Columns kSunda = {"Registers", "Spilled bytes", "Instructions"};
constexpr Columns kNvcc = {"nvcc: registers", "nvcc: spilled", "nvcc: instructions"};

void AddCells(Report& report, Table& table, std::string_view kernel, const Columns& columns,
              const std::function<absl::StatusOr<Sass>()>& assemble) {
  const auto sass = std::make_shared<std::optional<absl::StatusOr<Sass>>>();
  const auto add = [&](std::string_view column, auto figure_of) {
    report.Count(table, kernel, column, [=]() -> absl::StatusOr<double> {
      if (!*sass) *sass = assemble();
      SUNDA_RETURN_IF_ERROR((*sass)->status());
      return figure_of(***sass);
    });
  };
  add(columns.registers, [](const Sass& code) { return code.registers; });
  add(columns.spills, [](const Sass& code) { return code.spilled_bytes; });
  add(columns.instructions, [kernel](const Sass& code) -> absl::StatusOr<double> {
    const std::optional<double> count = InstructionsPerTrip(code.listing, MarkOf(kernel));
    if (!count) return absl::InternalError("the kernel's mark does not tell its trips apart");
    return *count;
  });
}

}  // namespace

absl::Status AddSassGroup(Suite& suite) {
  SUNDA_RETURN_IF_ERROR(CheckSassTools());
  Table& table = suite.report().Add({
      .group = "sass",
      .title = "What `ptxas` makes of Sunda's PTX and of nvcc's for sm_90. Instructions are for "
               "one trip of the hot loop, or for one item if there is no loop. Nothing is run.",
      .columns = {kSunda.registers, kNvcc.registers, kSunda.spills, kNvcc.spills,
                  kSunda.instructions, kNvcc.instructions},
      .ratios = {{"Sunda / nvcc, registers", kNvcc.registers, kSunda.registers},
                 {"Sunda / nvcc, instructions", kNvcc.instructions, kSunda.instructions}},
  });
  for (const std::string_view kernel : suite.kernels()) {
    AddCells(suite.report(), table, kernel, kSunda,
             [&suite, kernel] { return SundaSass(suite, kernel); });
    AddCells(suite.report(), table, kernel, kNvcc,
             [kernel] { return AssembleSass(CudaCPtx(), kernel); });
  }
  return absl::OkStatus();
}

}  // namespace sunda::bench
