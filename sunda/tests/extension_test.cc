// What a language can change without editing Sunda.

#include <unistd.h>

#include <cstdint>

#include "sunda/core.h"
#include "sunda/tests/support.h"

namespace sunda {
namespace {

using Floats = std::span<float>;

// x[i] = value(x[i])
const Function& DefineMap(Module& module,
                          const std::function<Expr(FunctionBuilder&, Expr)>& value) {
  return Define(module, {ArrayOf(kF32), kI32}, kVoid, [&](FunctionBuilder& b) {
    b.Store(b.Param(0), b.Param(1), value(b, b.Load(b.Param(0), b.Param(1))));
  });
}

// x * y + z  =>  fma(x, y, z), for a language that allows it.
class FuseProducts final : public Copier {
 public:
  using Copier::Copier;

 private:
  NodeId CopyFloating(NodeId id) override {
    const Node& sum = source_[id];
    for (int side = 0; side < 2 && sum.op == Op::kAdd && IsFloat(sum.type); ++side) {
      const Node& product = source_[sum.in[side]];
      if (product.op != Op::kMul) continue;
      return b_.Floating(Op::kFma, sum.type, Map(product.in[0]), Map(product.in[1]),
                         Map(sum.in[1 - side]));
    }
    return Copier::CopyFloating(id);
  }
};

TEST(ExtensionTest, APhaseIsAddedToOneSuiteOnly) {
  Module module;
  const Function& function =
      DefineMap(module, [](FunctionBuilder& b, Expr x) { return b.Add(b.Mul(x, x), b.F32(-1)); });
  const auto run = [&](const Options& options) -> absl::StatusOr<float> {
    float x[] = {1 + 0x1p-13F};
    absl::Status status = Install<void(Floats)>(function, *OpenDevice("cpu"), options).Launch(1, x);
    if (!status.ok()) return status;
    return x[0];
  };
  Options fusing;
  fusing.suite.InsertAfter("inline", "fuse-products", CopyWith<FuseProducts>);
  EXPECT_EQ(run(fusing).value(), 0x1p-12F + 0x1p-26F);
  EXPECT_EQ(run({}).value(), 0x1p-12F);

  fusing.suite.InsertAfter("unroll", "again", CopyWith<FuseProducts>);
  EXPECT_TRUE(MessageOf(run(fusing).status())
                  .starts_with("the phase again cannot follow unroll; it may follow inline, "));
}

TEST(ExtensionTest, ASubstituteKeepsAHostFunctionOnTheDeviceAndCanBeReplaced) {
  for (const auto& device : TestDevices()) {
    Module module;
    const Function& twice = module.DeclareHostFunction(
        "twice", {kF32}, kF32,
        [](Heap&, auto arguments) { return 2 * *arguments[0].template As<float>(); });
    const auto map = Install<void(Floats)>(
        DefineMap(module, [&](FunctionBuilder& b, Expr x) { return b.Call(twice, {x}); }), device);
    const auto times = [&](float factor) -> const Function& {
      return Define(module, {kF32}, kF32,
                    [&](auto& b) { b.Return(b.Mul(b.Param(0), b.F32(factor))); });
    };
    float x[] = {1};
    if (device->name() != "interp") {
      EXPECT_EQ(map.Launch(1, x), absl::UnimplementedError(
                                      "test.lang:1: cannot offload: every work item calls twice, "
                                      "which is a host function"));
    }
    for (const float factor : {2, 5}) {
      ASSERT_EQ(module.Substitute(twice, times(factor)), absl::OkStatus());
      ASSERT_EQ(map.Launch(1, x), absl::OkStatus());
    }
    EXPECT_EQ(x[0], 10);
    EXPECT_EQ(MessageOf(module.Substitute(twice, map.executable().function())),
              "cannot substitute f for twice: their types differ");
  }
}

TEST(ExtensionTest, AWayThatTheProfileNeverTookIsLeftOut) {
  for (const uint64_t times_negative : {0, 1}) {
    Module module;
    const Function& root = DefineMap(module, [&](FunctionBuilder& b, Expr x) {
      const Variable result = b.NewVariable(x);
      b.If(b.Profiled(b.Lt(x, b.F32(0)), times_negative, 1000), [&] { b.Set(result, b.Neg(x)); });
      return b.Sqrt(b.Get(result));
    });
    std::vector<float> x = {4, -9, 16};
    const auto map = Install<void(Floats)>(root, *OpenDevice("cpu"));
    EXPECT_EQ(map.Start(3, x).get().value().host_items, 1 - times_negative);
    EXPECT_EQ(x, std::vector<float>({2, 3, 4}));
  }
}

TEST(ExtensionTest, DumpsAreAnOption) {
  Module module;
  const Function& function = DefineMap(module, [](FunctionBuilder& b, Expr x) { return b.Neg(x); });
  const std::string directory = testing::TempDir() + "/dump";
  float x[] = {1};
  const auto map = Install<void(Floats)>(function, *OpenDevice("cpu"), {.dump = {directory}});
  ASSERT_EQ(map.Launch(1, x), absl::OkStatus());
  EXPECT_EQ(access((directory + "/index.html").c_str(), R_OK), 0);
}

// A language that writes its own graph, for: if (i == 2) log(root(i * 8.0)).
class OwnProgram final : public Program {
 public:
  OwnProgram() {
    Builder b(kernel);
    const Label rare = b.NewLabel(), done = b.NewLabel();
    const NodeId x = b.Binary(Op::kMul, b.Floating(Op::kConvert, Type::kF64, b.Param(0)), b.F64(8));
    const NodeId y = b.Fixed(Op::kCall, Type::kF64, {{x}}, ToPayload(root));
    b.If(b.Compare(Op::kEq, b.Param(0), b.I32(2)), rare, done);
    b.Bind(rare);
    b.Fixed(Op::kCall, Type::kVoid, {{y}}, ToPayload(log));
    b.Goto(done);
    b.Bind(done);
    b.Return();
    graph_ = b.Finish();
  }

  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override {
    if (&method == &kernel) return &graph_;
    return absl::UnimplementedError("is built in");
  }

  const Method kernel = {.name = "kernel", .parameters = {{Kind::kI32}}};
  const Method root = {.name = "root", .parameters = {{Kind::kF64}}, .result = {Kind::kF64}};
  const Method log = {.name = "log", .parameters = {{Kind::kF64}}};

 private:
  StructuredGraph graph_;
};

struct OwnHost final : PlainHost {
  Completion Call(const Method& /*method*/, std::span<const Value> arguments) override {
    logged.push_back(arguments[0].f64());
    return {};
  }

  std::vector<double> logged;
};

TEST(ExtensionTest, ALanguageHasItsOwnProgramAndHost) {
  OwnProgram language;
  ASSERT_EQ(Verify(**language.Body(language.kernel)), absl::OkStatus());
  Substitutions program(language);
  program.Replace("root", Op::kSqrt);
  for (const auto& device : TestDevices()) {
    OwnHost host;
    const auto kernel =
        ExternalMethod::Install(program, language.kernel, device, {.dimensions = 1});
    EXPECT_FALSE(kernel.value()->Launch(host, {}, {100, 1, 1}).value().threw());
    EXPECT_EQ(host.logged, std::vector({4.0}));
  }
  const auto text = TextProgram::Parse(PrintText(program, language.kernel), "kernel.sir").value();
  const auto ptx = Compile(*text, **text->Find("kernel"), {Architecture::kPtx}, {.dimensions = 1});
  EXPECT_NE(ptx.value().code.find(".entry"), std::string::npos);
}

}  // namespace
}  // namespace sunda
