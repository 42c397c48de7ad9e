// The two text back ends on LIR that is written by hand, so that they meet the operands that
// folding would have removed.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "backends/hsail/hsail.h"
#include "backends/ptx/ptx.h"
#include "runtime/discovery.h"
#include "tests/gpu/assemblers.h"
#include "tests/gpu/forms.h"

namespace sunda {
namespace {

using lir::kNoReg;
using lir::Opcode;
using lir::Reg;
using testing::HasSubstr;
using testing::Not;

class TextTest : public testing::Test {
 protected:
  TextTest() { base = Define(Type::kI64, {.opcode = Opcode::kParameter}); }

  Reg Define(Type type, lir::Instruction instruction) {
    instruction.result = function.NewRegister(type);
    function.code.push_back(instruction);
    return instruction.result;
  }
  Reg Load(Kind kind, Reg index = kNoReg, int32_t displacement = 0, uint8_t flags = 0) {
    return Define(
        TypeOf(kind),
        {Opcode::kLoad, kind, flags, kNoReg, {base, index, kNoReg, kNoReg}, displacement});
  }
  void Store(Kind kind, Reg value, PositionId position = kNoPosition) {
    function.code.push_back(
        {Opcode::kStore, kind, 0, kNoReg, {base, kNoReg, value, kNoReg}, 0, position});
  }
  Reg Variable(Type type) {
    if (type != Type::kBool) return Load(KindOf(type));
    return Define(type, {.opcode = Opcode::kLt, .in = {Load(Kind::kI32), Int(0), kNoReg, kNoReg}});
  }
  Reg Int(int32_t value) { return function.NewConstant(Type::kI32, Value::I32(value)); }

  void EndBlock(Opcode terminator, Reg condition = kNoReg, lir::BlockId first = lir::kNoBlock,
                lir::BlockId second = lir::kNoBlock) {
    function.code.push_back({.opcode = terminator, .in = {condition, kNoReg, kNoReg, kNoReg}});
    function.blocks.push_back({function.blocks.empty() ? 0 : function.blocks.back().end,
                               static_cast<uint32_t>(function.code.size()),
                               {first, second}});
  }

  // Each input is in turn a register and a constant.
  void AddForm(Opcode opcode, const Form& form) {
    for (unsigned constants = 0; constants < 1U << form.inputs.size(); ++constants) {
      lir::Instruction instruction = {opcode};
      for (size_t i = 0; i < form.inputs.size(); ++i) {
        // The first input takes each edge in turn. Others may be divisors or shift counts.
        const size_t edge = i == 0 || !IsInteger(form.inputs[i]) ? edges_used++ % kEdgeCount : 5;
        instruction.in[i] =
            (constants >> i & 1) == 0
                ? Variable(form.inputs[i])
                : function.NewConstant(form.inputs[i], EdgesOf(form.inputs[i])[edge]);
      }
      Define(form.result, instruction);
    }
  }

  void AddOrdered(uint8_t order) {
    for (const Kind kind :
         {Kind::kI8, Kind::kU16, Kind::kI32, Kind::kI64, Kind::kF32, Kind::kF64}) {
      const Type type = TypeOf(kind);
      const Reg index = Variable(Type::kI32);
      for (const Reg value :
           {Load(kind, index, 8, order), function.NewConstant(type, EdgesOf(type)[5])}) {
        function.code.push_back(
            {Opcode::kStore, kind, order, kNoReg, {base, index, value, kNoReg}});
        if (kind != Kind::kI32 && kind != Kind::kI64) continue;
        for (const Opcode op : {Opcode::kAtomicAdd, Opcode::kExchange, Opcode::kCompareExchange}) {
          const Reg expected = op == Opcode::kCompareExchange ? value : kNoReg;
          function.code.push_back({op, kind, order, kNoReg, {base, index, value, expected}, -8});
          Define(type, function.code.back());
        }
      }
    }
  }

  void AddEverything(const Capabilities& capabilities) {
    for (const Op op : ArithmeticOps()) {
      for (const Form& form : FormsOf(op)) {
        if (!capabilities.has(op, form.result, form.inputs[0])) continue;
        if (op == Op::kSelect) AddForm(Opcode::kMove, {op, form.result, {form.result}});
        if (op != Op::kSelect || form.result != Type::kBool) AddForm(lir::OpcodeOf(op), form);
      }
    }
    for (auto kind = Kind::kBoolean; kind != Kind::kRef; kind = Kind(static_cast<int>(kind) + 1)) {
      Store(kind, Load(kind, Variable(Type::kI32), -SizeOf(kind), lir::kReadOnly));
      Store(kind, Load(kind, Int(INT32_MAX), 8));
      for (const Value edge : EdgesOf(TypeOf(kind))) {
        Store(kind, function.NewConstant(TypeOf(kind), edge));
      }
    }
    for (int d = 0; d < 3; ++d) Define(Type::kI32, {.opcode = Opcode::kItemIndex, .immediate = d});
    for (const uint8_t order : {0, +lir::kAcquireRelease, +lir::kSequential}) AddOrdered(order);
    base = function.NewConstant(Type::kI64, {});
    Load(Kind::kI32);
    Load(Kind::kI32, Int(3));
    EndBlock(Opcode::kBranch, function.NewConstant(Type::kBool, {}), 1, 2);
    EndBlock(Opcode::kJump, kNoReg, 1);
    EndBlock(Opcode::kReturn);
  }

  void ExpectLoads(const char* device, std::string code) {
    const absl::Status status =
        OpenDevice(device).value()->Load({function.name, std::move(code)}).status();
    EXPECT_TRUE(status.ok()) << status;
  }

  Origins origins;
  lir::Function function = {"kernel", &origins, {{Type::kI64, 0, "function_name"}}};
  Reg base = kNoReg;
  size_t edges_used = 0;
};

TEST_F(TextTest, PtxasAcceptsEveryInstruction) {
  if (!HasPtxas()) GTEST_SKIP() << "no CUDA toolkit";
  AddEverything(ptx::kCapabilities);
  for (const int sm : kTestedSms) {
    EXPECT_EQ(RunPtxas(ptx::Emit(function, sm), sm).status(), absl::OkStatus());
  }
}

TEST_F(TextTest, TheCudaSimulatorLoadsEveryInstruction) {
  AddEverything(ptx::kCapabilities);
  ExpectLoads("cuda-sim", ptx::Emit(function, 75));
}

TEST_F(TextTest, HsailAsmAndTheFinalizerAcceptEveryInstruction) {
  AddEverything(hsail::kCapabilities);
  ExpectLoads("hsa-sim", hsail::Emit(function));
}

TEST_F(TextTest, TheTargetIsTheNewestThatTheGpuRuns) {
  EndBlock(Opcode::kReturn);
  EXPECT_THAT(ptx::Emit(function, 75), HasSubstr(".version 6.3\n.target sm_75\n"));
  EXPECT_THAT(ptx::Emit(function, 87), HasSubstr(".version 7.1\n.target sm_86\n"));
  EXPECT_THAT(ptx::Emit(function, 130), HasSubstr(".version 8.7\n.target sm_120\n"));
}

TEST_F(TextTest, AnAddressIsSharedUntilItsIndexChanges) {
  const Reg index = Variable(Type::kI32);
  Load(Kind::kF32, index, 0, lir::kReadOnly);
  Load(Kind::kF32, index, -4);
  function.code.push_back(
      {.opcode = Opcode::kMove, .result = index, .in = {Int(1), kNoReg, kNoReg, kNoReg}});
  Load(Kind::kF32, index);
  Load(Kind::kF64, index);
  EndBlock(Opcode::kReturn);
  EXPECT_THAT(ptx::Emit(function, 75), HasSubstr(R"(
  mul.wide.s32 %rd0, %r2, 4;
  add.s64 %rd0, %rd2, %rd0;
  ld.global.nc.f32 %f0, [%rd0];
  ld.global.f32 %f1, [%rd0+-4];
  mov.b32 %r2, 1;
  mul.wide.s32 %rd0, %r2, 4;
  add.s64 %rd0, %rd2, %rd0;
  ld.global.f32 %f2, [%rd0];
  mul.wide.s32 %rd0, %r2, 8;
  add.s64 %rd0, %rd2, %rd0;
)"));
}

TEST_F(TextTest, AccessesHaveTheirOrder) {
  const Reg old = Load(Kind::kI32, kNoReg, 0, lir::kSequential);
  const auto access = [&](Opcode opcode, uint8_t order, Reg expected = kNoReg) {
    return lir::Instruction{opcode, Kind::kI32, order, kNoReg, {base, kNoReg, Int(7), expected}};
  };
  function.code.push_back(access(Opcode::kStore, lir::kAcquireRelease));
  function.code.push_back(access(Opcode::kAtomicAdd, 0));
  Define(Type::kI32, access(Opcode::kCompareExchange, lir::kSequential, old));
  EndBlock(Opcode::kReturn);
  EXPECT_THAT(ptx::Emit(function, 75), HasSubstr(R"(
  fence.sc.gpu;
  ld.acquire.gpu.global.u32 %r2, [%rd2];
  st.release.gpu.global.u32 [%rd2], 7;
  red.global.add.u32 [%rd2], 7;
  fence.sc.gpu;
  atom.acq_rel.gpu.global.cas.b32 %r3, [%rd2], %r2, 7;
)"));
  EXPECT_THAT(hsail::Emit(function), HasSubstr(R"(
  atomic_ld_global_scacq_system_b32 $s1, [$d3];
  mov_b32 $s0, 7;
  atomicnoret_st_global_screl_system_b32 [$d3], $s0;
  atomicnoret_add_global_rlx_system_u32 [$d3], 7;
  atomic_cas_global_scar_system_b32 $s1, [$d3], $s1, 7;
)"));
}

TEST_F(TextTest, ColdBlocksGoLastAndEmptyOnesAreBypassed) {
  EndBlock(Opcode::kBranch, Variable(Type::kBool), 2, 1);
  Store(Kind::kI32, Int(1));
  EndBlock(Opcode::kReturn);
  function.blocks.back().is_cold = true;
  EndBlock(Opcode::kJump, kNoReg, 3);
  Store(Kind::kI32, Int(3));
  EndBlock(Opcode::kReturn);
  EXPECT_THAT(ptx::Emit(function, 75), HasSubstr(R"(
  setp.le.s32 %p1, 0, %r2;
  @%p1 bra $B1;
  st.global.u32 [%rd2], 3;
  ret;
$B1:
  st.global.u32 [%rd2], 1;
  ret;
})"));
}

TEST_F(TextTest, ALoopIsTestedAtItsBottom) {
  EndBlock(Opcode::kJump, kNoReg, 1);
  EndBlock(Opcode::kBranch, Variable(Type::kBool), 3, 2);
  Store(Kind::kI32, Int(2));
  EndBlock(Opcode::kJump, kNoReg, 1);
  EndBlock(Opcode::kReturn);
  EXPECT_THAT(ptx::Emit(function, 75), HasSubstr(R"(
  setp.lt.s32 %p1, %r2, 0;
  @%p1 bra $B3;
$B2:
  st.global.u32 [%rd2], 2;
  ld.global.u32 %r2, [%rd2];
  setp.le.s32 %p1, 0, %r2;
  @%p1 bra $B2;
$B3:
)"));
}

TEST_F(TextTest, AConditionWithOtherUsesKeepsItsValue) {
  const Reg condition = Variable(Type::kBool);
  EndBlock(Opcode::kBranch, condition, 1, 2);
  Define(Type::kBool, {.opcode = Opcode::kNot, .in = {condition, kNoReg, kNoReg, kNoReg}});
  EndBlock(Opcode::kReturn);
  EndBlock(Opcode::kReturn);
  EXPECT_THAT(ptx::Emit(function, 75), HasSubstr("setp.lt.s32 %p1, %r2, 0;\n  @!%p1 bra $B2;"));
}

TEST_F(TextTest, SourceLinesNameTheirFilesAndFileNamesStayText) {
  const Method plain = {"f", "Blur.java"};
  const Method hostile = {"g", "a\";\n ret; \\\xc3\xa9 /* // %s #r"};
  const Method nameless = {"h", ""};
  origins.positions = {{&plain, 7}, {&hostile, 9}, {&plain, 0}, {&nameless, 5}, {&plain, 8}};
  for (const PositionId position : {0, 0, 1, 2, 3, 4}) Store(Kind::kI32, Int(position), position);
  EndBlock(Opcode::kReturn);

  const std::string ptx = ptx::Emit(function, 75);
  EXPECT_THAT(ptx, HasSubstr(R"(
  .loc 1 7 0
  st.global.u32 [%rd2], 0;
  st.global.u32 [%rd2], 0;
  .loc 2 9 0
  st.global.u32 [%rd2], 1;
  st.global.u32 [%rd2], 2;
  st.global.u32 [%rd2], 3;
  .loc 1 8 0
  st.global.u32 [%rd2], 4;
  ret;
}
.file 1 "Blur.java"
.file 2 "a_;_ ret; ___ /* // %s #r"
)"));
  ExpectLoads("cuda-sim", ptx);
  if (HasPtxas()) EXPECT_EQ(RunPtxas(ptx, 75).status(), absl::OkStatus());

  const std::string hsail = hsail::Emit(function);
  EXPECT_THAT(hsail, HasSubstr("  loc 7 \"Blur.java\";\n"));
  EXPECT_THAT(hsail, HasSubstr("  loc 9 \"a_;_ ret; ___ /* // %s #r\";\n"));
  EXPECT_THAT(hsail, Not(HasSubstr("loc 5")));
  ExpectLoads("hsa-sim", hsail);
}

}  // namespace
}  // namespace sunda
