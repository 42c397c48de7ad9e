#include <array>
#include <cstdint>
#include <random>

#include "sunda/tests/support.h"

namespace sunda {
namespace {

// Launches `value(i)` for each i, on every device.
void ExpectValues(const std::function<Expr(FunctionBuilder&, Expr i)>& value,
                  const std::vector<int32_t>& expected) {
  Module module;
  const Function& function = Define(module, {ArrayOf(kI32), kI32}, kVoid, [&](FunctionBuilder& b) {
    b.Store(b.Param(0), b.Param(1), value(b, b.Param(1)));
  });
  for (const auto& device : TestDevices()) {
    std::vector<int32_t> actual(expected.size());
    EXPECT_EQ(Install<void(std::span<int32_t>)>(function, device).Launch(actual.size(), actual),
              absl::OkStatus());
    EXPECT_EQ(actual, expected) << device->name();
  }
}

TEST(BuilderTest, WhileAndIf) {
  const auto collatz_steps = [](FunctionBuilder& b, Expr i) {
    const Variable n = b.NewVariable(b.Add(i, b.I32(1)));
    const Variable steps = b.NewVariable(b.I32(0));
    b.While([&] { return b.Ne(b.Get(n), b.I32(1)); },
            [&] {
              const Expr old = b.Get(n);
              b.If(
                  b.Eq(b.Rem(old, b.I32(2)), b.I32(0)), [&] { b.Set(n, b.Div(old, b.I32(2))); },
                  [&] { b.Set(n, b.Add(b.Mul(old, b.I32(3)), b.I32(1))); });
              b.Set(steps, b.Add(b.Get(steps), b.I32(1)));
            });
    return b.Get(steps);
  };
  ExpectValues(collatz_steps, {0, 1, 7, 2, 5, 8, 16, 3, 19, 6});
}

TEST(BuilderTest, BreakAndContinueReachTheLoopAroundASwitch) {
  const auto sum = [](FunctionBuilder& b, Expr i) {
    const Variable total = b.NewVariable(kU8);
    b.Set(total, b.I32(0));
    const auto add = [&](int amount) { b.Set(total, b.Add(b.Get(total), b.I32(amount))); };
    b.For(b.I32(-1), i, [&](Expr k) {
      b.Switch(
          k,
          {{{-1, 3}, [&] { add(100); }}, {{1}, [&] { b.Continue(); }}, {{6}, [&] { b.Break(); }}},
          [&] { add(20); });
      add(1);
    });
    return b.Get(total);
  };
  ExpectValues(sum, {101, 122, 122, 143, 244, 9, 30, 30, 30});
}

// Blocks that jump at random, so that loops nest, overlap and have several entries. Each updates a
// variable and a flag, and uses up some fuel.
TEST(BuilderTest, RandomPlainBlocks) {
  constexpr int kBlocks = 7;
  constexpr int kFuel = 25;
  struct Step {
    uint32_t to, from, on_true, on_false;
  };
  for (uint32_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::minstd_rand random(seed + 1);
    const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() / 16 % limit); };
    std::array<Step, kBlocks> steps;
    for (Step& step : steps) step = {below(3), below(3), below(kBlocks), below(kBlocks)};

    std::vector<int32_t> expected;
    for (uint32_t i = 0; i < 40; ++i) {
      std::array<uint32_t, 3> v = {i, 1, 2};
      bool flag = false;
      for (uint32_t at = 0, fuel = kFuel; fuel > 0; --fuel) {
        const Step step = steps[at];
        v[step.to] = v[step.to] * 3 + v[step.from] + at;
        at = std::exchange(flag, (v[step.to] & 4) != 0) ? step.on_true : step.on_false;
      }
      expected.push_back(static_cast<int32_t>(v[0] ^ v[1] ^ v[2]));
    }

    const auto run = [&](FunctionBuilder& b, Expr i) {
      const std::array v = {b.NewVariable(i), b.NewVariable(b.I32(1)), b.NewVariable(b.I32(2))};
      const Variable flag = b.NewVariable(b.Bool(false));
      const Variable fuel = b.NewVariable(b.I32(kFuel));
      std::array<BlockLabel, kBlocks> labels;
      for (BlockLabel& label : labels) label = b.NewLabel();
      const BlockLabel done = b.NewLabel();
      b.Goto(labels[0]);
      for (int at = kBlocks - 1; at >= 0; --at) {
        const Step step = steps[at];
        b.Bind(labels[at]);
        const Expr old_flag = b.Get(flag);
        const Expr sum = b.Add(b.Mul(b.Get(v[step.to]), b.I32(3)), b.Get(v[step.from]));
        b.Set(v[step.to], b.Add(sum, b.I32(at)));
        b.Set(flag, b.Ne(b.And(b.Get(v[step.to]), b.I32(4)), b.I32(0)));
        b.Set(fuel, b.Sub(b.Get(fuel), b.I32(1)));
        b.If(b.Eq(b.Get(fuel), b.I32(0)), [&] { b.Goto(done); });
        b.Branch(old_flag, labels[step.on_true], labels[step.on_false]);
      }
      b.Bind(done);
      return b.Xor(b.Get(v[0]), b.Xor(b.Get(v[1]), b.Get(v[2])));
    };
    ExpectValues(run, expected);
  }
}

TEST(BuilderTest, DeepNestingTakesNoStack) {
  Module module;
  const Function& count = Define(module, {kI32}, kI32, [](FunctionBuilder& b) {
    constexpr int kDepth = 50'000;
    const Variable depth = b.NewVariable(b.I32(0));
    for (int i = 1; i <= kDepth; ++i) {
      b.BeginIf(b.Le(b.I32(i), b.Param(0)));
      b.Set(depth, b.I32(i));
    }
    for (int i = 0; i < kDepth; ++i) b.End();
    b.Return(b.Get(depth));
  });
  EXPECT_EQ(Install<int32_t(int32_t)>(count, *OpenDevice("interp"))(43'210).value(), 43'210);
}

TEST(BuilderTest, AMisuseNamesItsPosition) {
  Module module, other_module;
  const Record& point = module.DeclareRecord("Point");
  const Member& x = module.DeclareField(point, "x", kF32);
  const Function& callee = module.Declare("g", {kI64});
  const Function& foreign = other_module.Declare("h", {});
  FunctionBuilder other_builder(callee);
  const Expr foreign_value = other_builder.I32(1);

  // f(n: i32, a: const f32[]) -> i32, from line 7.
  using B = FunctionBuilder;
  const std::pair<Write, const char*> misuses[] = {
      {[](B& b) { b.Add(b.Param(0), b.F32(1)); }, "Add is not defined on i32 and f32"},
      {[](B& b) { b.Lt(b.Param(0), b.Integer(kU32, 1)); }, "Lt is not defined on i32 and u32"},
      {[](B& b) { b.Sqrt(b.Param(0)); }, "Sqrt is not defined on i32"},
      {[](B& b) { b.Convert(b.Param(1), kI32); }, "cannot Convert const f32[] to i32"},
      {[](B& b) { b.Bitcast(b.Param(0), kF64); }, "cannot Bitcast i32 to f64"},
      {[](B& b) { b.Param(2); }, "there is no parameter 2: the function has 2"},
      {[](B& b) { b.Neg({}); }, "Neg is given a value that this builder did not make"},
      {[&](B& b) { b.Neg(foreign_value); }, "Neg is given a value that this builder did not make"},
      {[](B& b) { b.NewVariable(kVoid); }, "a variable cannot be void"},
      {[](B& b) { b.Set(b.NewVariable(kF64), b.F32(0)); },
       "the variable's new value must be f64, not f32"},
      {[](B& b) { b.Load(b.Param(0), b.Param(0)); }, "Load needs an array, not i32"},
      {[](B& b) { b.Load(b.Param(1), b.F32(0)); }, "an index must be an integer, not f32"},
      {[](B& b) { b.Store(b.Param(1), b.I32(0), b.F32(0)); },
       "Store needs an array that it may write, not const f32[]"},
      {[](B& b) { b.AtomicAdd(b.NewArray(kF32, b.I32(1)), b.I32(0), b.F32(0)); },
       "AtomicAdd is not defined on an array of f32"},
      {[&](B& b) { b.Load(b.Param(1), x); },
       "the object of a Load of Point.x must be Point, not const f32[]"},
      {[&](B& b) { b.Call(callee, {}); }, "g takes 1 arguments, not 0"},
      {[&](B& b) { b.Call(callee, {b.I32(0)}); }, "argument 1 of g must be i64, not i32"},
      {[&](B& b) { b.Return(b.Call(callee, {b.I64(0)})); },
       "the result is given a call that has no result"},
      {[&](B& b) { b.Call(foreign, {}); }, "h is of another module"},
      {[](B& b) { b.Return(); }, "Return needs a value of type i32"},
      {[](B& b) { b.Fail(ErrorCode{99}); }, "the module has no error 99"},
      {[](B& b) { b.If(b.Param(0), nullptr); }, "the condition of If must be bool, not i32"},
      {[](B& b) { b.Switch(b.Param(0), {{{1, 1}}}); }, "the Switch has a case 1 already"},
      {[](B& b) { b.Switch(b.Param(0), {{{INT64_MAX}}}); }, "case 9223372036854775807 is no i32"},
      {[](B& b) { b.Break(); }, "Break is not in a loop"},
      {[](B& b) { b.BeginLoop(), b.Else(); }, "Else is not directly in an If"},
      {[](B& b) { b.End(); }, "End has no If, loop or Switch to end"},
      {[](B& b) { b.BeginLoop(), b.SetLine(9); }, "this loop has no End"},
      {[](B& b) { b.Length(b.Param(1)); },
       "the block is unfinished: it needs a Return, Goto, Branch or Fail"},
      {[](B& b) { b.Goto(b.NewLabel()); }, "this goes to a label that is never bound"},
      {[](B& b) {
         const BlockLabel label = b.NewLabel();
         b.Goto(label), b.Bind(label), b.Bind(label);
       },
       "the label is bound already"},
      {[](B& b) { b.Return(b.Get(b.NewVariable(kI32))); },
       "the variable from line 7 is read, but not set on every path to here"},
      {[](B& b) {
         Expr inner;
         b.If(b.Bool(true), [&] { b.SetLine(5), inner = b.Neg(b.Param(0)), b.SetLine(7); });
         b.Return(inner);
       },
       "the value from line 5 is not computed on every path to here; use a Variable"},
  };
  const Function& f = module.Declare("f", {kI32, ConstArrayOf(kF32)}, kI32, {"test.lang", 3});
  for (const auto& [write, message] : misuses) {
    FunctionBuilder b(f);
    b.SetLine(7);
    write(b);
    EXPECT_EQ(b.Finish(), absl::InvalidArgumentError(std::string("test.lang:7: in f: ") + message));
  }

  FunctionBuilder b(f);
  b.Return(b.I32(0));
  EXPECT_EQ(b.Finish(), absl::OkStatus());
  EXPECT_EQ(MessageOf(b.Finish()), "test.lang:3: in f: the function has a body already");
}

// Any calls in any order give a function that verifies, or a misuse.
TEST(BuilderTest, RandomCallsNeverCrash) {
  Module module;
  const Record& node = module.DeclareRecord("Node");
  const Member& next = module.DeclareField(node, "next", node);
  const std::vector<ValueType> types = {kI32, kBool, kU64, kF32, kI8, ArrayOf(kI32), node, kVoid};
  int finished = 0;
  for (uint32_t seed = 1; seed <= 20'000; ++seed) {
    std::minstd_rand random(seed);
    const auto pick = [&](const auto& all) { return all[random() / 16 % all.size()]; };
    const Function& f = module.Declare("f", {types.begin(), types.end() - 1});
    FunctionBuilder b(f);
    std::vector<Expr> values;
    values.reserve(f.parameters.size());
    for (int i = 0; i < std::ssize(f.parameters); ++i) values.push_back(b.Param(i));
    const std::array variables = {b.NewVariable(values[0]), b.NewVariable(kBool)};
    const std::array labels = {b.NewLabel(), b.NewLabel()};
    const auto any = [&] { return pick(values); };
    const auto keep = [&](Expr value) { values.push_back(value); };
    const std::vector<std::function<void()>> calls = {
        [&] { keep(b.Unary(static_cast<UnaryOp>(random() % 16), any())); },
        [&] { keep(b.Binary(static_cast<BinaryOp>(random() % 20), values.back(), any())); },
        [&] { keep(b.Convert(any(), pick(types))); },
        [&] { keep(b.Bitcast(any(), pick(types))); },
        [&] { keep(b.Integer(pick(types), -1)); },
        [&] { keep(b.Null(pick(types))); },
        [&] { keep(b.Select(values[1], values.back(), any())); },
        [&] { keep(b.NewArray(pick(types), any())); },
        [&] { keep(b.Load(values[5], any())); },
        [&] { keep(b.Load(any(), next)); },
        [&] { keep(b.Get(pick(variables))); },
        [&] { keep(b.BeginFor(values[0], any())); },
        [&] { b.Set(pick(variables), any()); },
        [&] { b.Store(any(), values[0], any()); },
        [&] { b.SetSemantics({.check_overflow = true}); },
        [&] { b.BeginIf(values[1]); },
        [&] { b.BeginSwitch(any()); },
        [&] { b.Case({{1, 2}}); },
        [&] { b.Else(); },
        [&] { b.End(); },
        [&] { b.Continue(); },
        [&] { b.Bind(pick(labels)); },
        [&] { b.Goto(pick(labels)); },
    };
    for (uint32_t count = 1 + seed % 8; count > 0; --count) pick(calls)();
    b.Return();
    const absl::Status misuse = b.Finish();
    finished += misuse.ok() ? 1 : 0;
    // The verifier's complaints, which would be the builder's bugs, do not name the function.
    ASSERT_TRUE(misuse.ok() || MessageOf(misuse).find(": in f: ") != std::string::npos) << misuse;
  }
  EXPECT_GT(finished, 500);
}

}  // namespace
}  // namespace sunda
