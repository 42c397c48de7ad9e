#include "simulators/cuda/parser/parser.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <unordered_set>
#include <utility>

#include "simulators/cuda/machine/device_limits.h"
#include "simulators/cuda/machine/text.h"
#include "simulators/cuda/parser/decoder.h"
#include "simulators/cuda/parser/symbols.h"

namespace sunda::cuda_sim {
namespace {

constexpr size_t kMaxScopeDepth = 64;

struct Target {
  std::string_view name;
  int first_version;
};

// What a device of kComputeCapability runs.
constexpr auto kTargets = std::to_array<Target>({{"sm_50", 40},
                                                 {"sm_52", 41},
                                                 {"sm_60", 50},
                                                 {"sm_61", 50},
                                                 {"sm_70", 60},
                                                 {"sm_75", 63},
                                                 {"sm_80", 70},
                                                 {"sm_86", 71},
                                                 {"sm_87", 74},
                                                 {"sm_89", 78},
                                                 {"sm_90", 78}});

struct Declaration {
  std::string_view name;
  Type type;
  uint64_t size = 0;
  uint32_t alignment = 0;
  bool is_array = false;
};

class Parser {
 public:
  Parser(std::string_view text, int newest_version, DeviceMemory& memory, Module& module)
      : tokens_(text), newest_version_(newest_version), memory_(memory), module_(module) {}

  LoadError Parse() {
    Header(Version());
    while (!tokens_.AtEnd()) TopLevel();
    for (const auto& [name, function] : module_.functions) CheckCallees(function);
    return tokens_.error();
  }

 private:
  int Version() {
    tokens_.Expect(".version");
    const std::string_view text = tokens_.Take();
    uint8_t major = 0;
    const char* dot = std::from_chars(text.begin(), text.end(), major).ptr;
    if (major == 0 || text.end() - dot != 2 || dot[0] != '.' || dot[1] < '0' || dot[1] > '9') {
      tokens_.Fail(Concat("'", text, "' is not a version"));
      return 0;
    }
    const int version = 10 * major + (dot[1] - '0');
    if (version > newest_version_) {
      tokens_.Fail(Concat(".version ", text, " is newer than this driver's ", newest_version_ / 10,
                          ".", newest_version_ % 10),
                   CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
    }
    return version;
  }

  void Header(int version) {
    tokens_.Expect(".target");
    const std::string_view name = tokens_.Take();
    const auto* target = std::ranges::find(kTargets, name, &Target::name);
    if (target == kTargets.end()) {
      tokens_.Fail(
          Concat(".target ", name, " does not run on this sm_", kComputeCapability, " device"));
    } else if (version < target->first_version) {
      tokens_.Fail(Concat(".target ", name, " needs a newer .version"));
    }
    tokens_.Expect(".address_size");
    tokens_.Expect("64");
  }

  void TopLevel() {
    if (tokens_.TakeIf(".file")) {
      const uint32_t index = tokens_.TakeCount();
      CheckIsNew(files_.insert(index).second, Concat(".file ", index));
      tokens_.TakeString();
      return;
    }
    if (!tokens_.TakeIf(".visible")) tokens_.TakeIf(".weak");
    if (tokens_.TakeIf(".global")) {
      ModuleVariable(Symbol::kGlobal);
    } else if (tokens_.TakeIf(".const")) {
      ModuleVariable(Symbol::kConstant);
    } else if (tokens_.Peek() == ".entry" || tokens_.Peek() == ".func") {
      FunctionDefinition(tokens_.Take() == ".entry");
    } else {
      tokens_.FailExpecting(".entry, .func, .global, .const or .file");
    }
  }

  // [.align N] .type name[[count]]
  Declaration TakeDeclaration() {
    Declaration declaration;
    const uint32_t alignment = tokens_.TakeIf(".align") ? tokens_.TakeCount() : 1;
    if (!std::has_single_bit(alignment)) tokens_.Fail("an alignment must be a power of two");
    declaration.type = tokens_.TakeType();
    declaration.alignment = std::max({alignment, declaration.type.bytes, 1U});
    declaration.name = tokens_.TakeName();
    declaration.size = declaration.type.bytes;
    declaration.is_array = tokens_.TakeIf("[");
    if (declaration.is_array) {
      declaration.size *= tokens_.TakeCount();
      tokens_.Expect("]");
    }
    if (declaration.size == 0) tokens_.Fail(Concat("'", declaration.name, "' has no size"));
    return declaration;
  }

  void CheckIsNew(bool is_new, std::string_view name) {
    if (!is_new) tokens_.Fail(Concat("'", name, "' is declared twice"));
  }

  void ModuleVariable(Symbol::Kind kind) {
    const Declaration declaration = TakeDeclaration();
    DeviceMemory::Allocation storage = memory_.Allocate(declaration.size);
    if (storage == nullptr) {
      tokens_.Fail(Concat("no room for '", declaration.name, "'"), CUDA_ERROR_OUT_OF_MEMORY);
      return;
    }
    memory_.Fill(storage->address, 0, storage->size);
    if (tokens_.TakeIf("=")) Initializer(declaration, storage->address);
    tokens_.Expect(";");
    CheckIsNew(symbols_.Declare(declaration.name, {.kind = kind, .address = storage->address}),
               declaration.name);
    module_.variables.push_back(std::move(storage));
  }

  void Initializer(const Declaration& declaration, uint64_t address) {
    if (declaration.is_array) tokens_.Expect("{");
    do {
      const uint64_t bits = tokens_.TakeLiteral(declaration.type);
      if (!memory_.Write(address, &bits, declaration.type.bytes)) {
        tokens_.Fail("too many initial values");
      }
      address += declaration.type.bytes;
    } while (tokens_.TakeIf(","));
    if (declaration.is_array) tokens_.Expect("}");
  }

  // Declares a variable at the end of the kernel's parameter buffer, or of the function's frame.
  Variable PlaceVariable(Symbol::Kind kind, Function& function) {
    const Declaration declaration = TakeDeclaration();
    const bool in_buffer = kind == Symbol::kKernelParameter;
    uint32_t& used = in_buffer ? function.parameter_bytes : function.frame_bytes;
    const uint32_t limit = in_buffer ? kMaxParameterBytes : kMaxLocalBytes;
    const uint64_t offset = AlignUp(used, declaration.alignment);
    if (offset + declaration.size > limit) {
      tokens_.Fail(
          Concat("more than ", limit, " bytes of ", in_buffer ? "parameters" : "local memory"));
      return {};
    }
    used = offset + declaration.size;
    const Symbol symbol{
        .kind = kind, .address = offset, .size = static_cast<uint32_t>(declaration.size)};
    CheckIsNew(symbols_.Declare(declaration.name, symbol), declaration.name);
    return symbol.variable();
  }

  std::vector<Variable> ParameterList(Function& function) {
    std::vector<Variable> parameters;
    if (!tokens_.TakeIf("(") || tokens_.TakeIf(")")) return parameters;
    do {
      tokens_.Expect(".param");
      parameters.push_back(PlaceVariable(
          function.is_kernel ? Symbol::kKernelParameter : Symbol::kParameter, function));
    } while (tokens_.TakeIf(","));
    tokens_.Expect(")");
    return parameters;
  }

  void FunctionDefinition(bool is_kernel) {
    symbols_.OpenScope();
    Function heading{.is_kernel = is_kernel};
    if (!is_kernel) heading.signature.results = ParameterList(heading);
    const std::string_view name = tokens_.TakeName();
    heading.signature.parameters = ParameterList(heading);
    if (is_kernel && tokens_.TakeIf(".maxntid")) heading.max_threads = ThreadLimit();

    const auto [entry, is_new] = module_.functions.try_emplace(std::string(name), heading);
    Function& function = entry->second;
    const bool matches_prototype = function.code.empty() && function.is_kernel == is_kernel &&
                                   function.signature.Matches(heading.signature);
    CheckIsNew(is_new || matches_prototype, name);
    if (is_kernel || !tokens_.TakeIf(";")) {
      function = std::move(heading);
      Body(function);
    }
    symbols_.CloseScope();
  }

  uint32_t ThreadLimit() {
    uint64_t threads = 1;
    do {
      threads = std::min<uint64_t>(threads * tokens_.TakeCount(), kMaxThreadsPerBlock);
    } while (tokens_.TakeIf(","));
    if (threads == 0) tokens_.Fail(".maxntid must be positive");
    return threads;
  }

  void Body(Function& function) {
    Decoder decoder(tokens_, symbols_, module_, function);
    const size_t outermost = symbols_.depth();
    tokens_.Expect("{");
    while (!tokens_.AtEnd() && (tokens_.Peek() != "}" || symbols_.depth() > outermost)) {
      if (tokens_.TakeIf("{")) {
        symbols_.OpenScope();
        if (symbols_.depth() > kMaxScopeDepth) tokens_.Fail("braces are nested too deeply");
      } else if (tokens_.TakeIf("}")) {
        symbols_.CloseScope();
      } else if (tokens_.Peek().starts_with('.')) {
        BodyDirective(function);
      } else {
        decoder.Statement();
      }
    }
    tokens_.Expect("}");
    decoder.Finish();
  }

  void BodyDirective(Function& function) {
    const std::string_view directive = tokens_.Take();
    if (directive == ".loc") {
      for (int i = 0; i < 3; ++i) tokens_.TakeCount();  // File, line, column.
      return;
    }
    if (directive == ".reg") {
      Registers();
    } else if (directive == ".local" || directive == ".param") {
      PlaceVariable(directive == ".local" ? Symbol::kLocal : Symbol::kParameter, function);
    } else if (directive == ".pragma") {
      tokens_.TakeString();
    } else {
      tokens_.Fail(Concat("unknown directive '", directive, "'"));
    }
    tokens_.Expect(";");
  }

  void Registers() {
    const Type type = tokens_.TakeType();
    do {
      const std::string_view name = tokens_.TakeName();
      if (tokens_.TakeIf("<")) {
        CheckIsNew(symbols_.DeclareRegisters(name, tokens_.TakeCount(), type), name);
        tokens_.Expect(">");
      } else {
        CheckIsNew(symbols_.Declare(name, {.type = type}), name);
      }
    } while (tokens_.TakeIf(","));
  }

  void CheckCallees(const Function& function) {
    if (tokens_.error().result != CUDA_SUCCESS) return;
    for (const Instruction& instruction : function.code) {
      if (instruction.flow == Flow::kCall &&
          function.calls[instruction.target].callee->code.empty()) {
        tokens_.FailAt(instruction.line, "the callee is never defined");
      }
    }
  }

  Tokens tokens_;
  const int newest_version_;
  Symbols symbols_;
  std::unordered_set<uint32_t> files_;
  DeviceMemory& memory_;
  Module& module_;
};

}  // namespace

LoadError ParseModule(std::string_view text, int newest_version, DeviceMemory& memory,
                      Module& module) {
  return Parser(text, newest_version, memory, module).Parse();
}

}  // namespace sunda::cuda_sim
