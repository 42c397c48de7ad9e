#include "lir/verifier.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "lir/function_writer.h"

namespace sunda::lir {
namespace {

// if (i < 8) a[i + lane] += 1, in eight lanes
struct Sample {
  Sample() {
    function.parameters = {{Type::kI64, 0, "a"}, {Type::kI32, 8, "i"}};
    FunctionWriter out(function);
    out.BeginBlock();
    base = out.Define(Type::kI64, {.opcode = Opcode::kParameter});
    index = out.Define(Type::kI32, {.opcode = Opcode::kParameter, .immediate = 1});
    function.registers[index].stride = 1;
    eight = out.Constant(Type::kI32, 8);
    out.Branch(out.Compute(Opcode::kLt, Type::kBool, index, eight), 1, 2);
    out.BeginBlock();
    loaded = out.Define(Type::kI32,
                        {Opcode::kLoad, Kind::kI32, 0, kNoReg, {base, index, kNoReg, kNoReg}}, 8);
    const Reg sum =
        out.Define(Type::kI32, {.opcode = Opcode::kAdd, .in = {loaded, loaded, kNoReg, kNoReg}}, 8);
    out.Append({Opcode::kStore, Kind::kI32, 0, kNoReg, {base, index, sum, kNoReg}});
    out.Jump(2);
    out.BeginBlock();
    out.Compute(Opcode::kMove, Type::kI32, index);
    out.Return();
  }

  Instruction& First(Opcode opcode) {
    return *std::ranges::find(function.code, opcode, &Instruction::opcode);
  }

  Function function;
  Reg base, index, eight, loaded;
};

TEST(LirVerifierTest, TakesWhatIsWellFormed) {
  EXPECT_EQ(Verify(Sample().function), absl::OkStatus());
}

TEST(LirVerifierTest, NamesEachFault) {
  using enum Opcode;
  const std::pair<std::string, std::function<void(Sample&)>> faults[] = {
      {"does not follow", [](Sample& s) { ++s.function.blocks[1].begin; }},
      {"is in no block", [](Sample& s) { s.function.code.push_back({kReturn}); }},
      {"is misplaced", [](Sample& s) { s.First(kAdd).opcode = kReturn; }},
      {"wrong successors", [](Sample& s) { s.function.blocks[0].successors[1] = 3; }},
      {"does not exist", [](Sample& s) { s.First(kAdd).in[1] = 99; }},
      {"has a stride", [](Sample& s) { s.function.registers[s.loaded].stride = 1; }},
      {"writes a constant", [](Sample& s) { s.First(kMove).result = s.eight; }},
      {"moves between types", [](Sample& s) { s.First(kMove).in[0] = s.base; }},
      {"no such parameter", [](Sample& s) { s.First(kParameter).immediate = 1; }},
      {"needs a condition", [](Sample& s) { s.First(kBranch).in[0] = s.index; }},
      {"types that its op does not", [](Sample& s) { s.First(kAdd).in[1] = s.eight; }},
      {"has no address", [](Sample& s) { s.First(kLoad).in[0] = s.index; }},
      {"its kind cannot hold", [](Sample& s) { s.First(kStore).kind = Kind::kF32; }},
      {"mask of other lanes", [](Sample& s) { s.First(kStore).mask() = s.First(kLt).result; }},
      {"read before it is written",
       [](Sample& s) { s.First(kLoad).in[1] = s.First(kMove).result; }},
  };
  for (const auto& [message, plant] : faults) {
    Sample sample;
    plant(sample);
    EXPECT_THAT(std::string(Verify(sample.function).message()), testing::HasSubstr(message));
  }
}

}  // namespace
}  // namespace sunda::lir
