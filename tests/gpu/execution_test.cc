// Compiled kernels on the two simulators, against the evaluator.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "compiler/compiler.h"
#include "graph/evaluate.h"
#include "graph/text.h"
#include "graph/text/words.h"
#include "runtime/discovery.h"
#include "runtime/external_method.h"
#include "runtime/plain_host.h"
#include "tests/gpu/assemblers.h"
#include "tests/gpu/forms.h"
#include "tests/selected_device.h"

namespace sunda {
namespace {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

std::vector<const char*> Devices() {
  if (const char* selected = SelectedDevice()) return {selected};
  return {"cuda-sim", "hsa-sim"};
}

// A function (in: i64[], out: i64[], i: i32).
class TextKernel {
 public:
  TextKernel(const std::string& name, const std::string& body)
      : program_(
            TextProgram::Parse(StrCat("func ", text::Spell(name),
                                      "(in: i64[], out: i64[], i: i32) {\n", body, "Return\n}\n"),
                               name + ".sir")
                .value()),
        method_(*program_->Find(name).value()) {}

  std::vector<int64_t> Run(const std::string& device, std::vector<int64_t> in, size_t outputs,
                           int32_t items) {
    std::vector<int64_t> out(outputs);
    PlainHost host;
    const Value arguments[] = {host.Wrap(std::span(in)), host.Wrap(std::span(out))};
    const auto installed =
        ExternalMethod::Install(*program_, method_, OpenDevice(device).value(), {.dimensions = 1});
    const Outcome outcome = installed.value()->Launch(host, arguments, {items, 1, 1}).value();
    EXPECT_EQ(outcome.host_items, 0);
    return out;
  }

  std::string CodeFor(Architecture architecture) {
    return Compile(*program_, method_, {architecture}, {.dimensions = 1}).value().code;
  }

 private:
  std::unique_ptr<TextProgram> program_;
  const Method& method_;
};

std::string Name(Type type) { return std::string(NameOf(type)); }

// Statements that make `to`, of `type`, from the i64 `from` that has its Value's bits.
std::string FromBits(const std::string& to, Type type, const std::string& from) {
  switch (type) {
    case Type::kBool: return Substitute("$0 = Ne $1, 0\n", to, from);
    case Type::kI32: return Substitute("$0: i32 = Convert $1\n", to, from);
    case Type::kI64: return Substitute("$0 = Add $1, 0\n", to, from);
    case Type::kF32: return Substitute("$0_: i32 = Convert $1\n$0 = Bitcast $0_\n", to, from);
    default: return Substitute("$0 = Bitcast $1\n", to, from);
  }
}

// The other way.
std::string ToBits(const std::string& to, Type type, const std::string& from) {
  switch (type) {
    case Type::kBool: return Substitute("$0 = Select $1, 1:i64, 0:i64\n", to, from);
    case Type::kI32: return Substitute("$0: i64 = Convert $1\n", to, from);
    case Type::kF32: return Substitute("$0_ = Bitcast $1\n$0 = ZeroExtend $0_\n", to, from);
    default: return FromBits(to, type, from);
  }
}

// Both arrays are tables with a column for each item.
std::string LoadRow(const std::string& name, size_t row, size_t items) {
  return Substitute("$0_at = Add i, $1\n$0 = Load i64, in, $0_at\n", name, row * items);
}

std::string StoreRow(const std::string& name, size_t row, size_t items) {
  return Substitute("$0_at = Add i, $1\nStore i64, out, $0_at, $0\n", name, row * items);
}

bool IsNan(Type type, Value value) {
  return IsFloat(type) && std::isnan(type == Type::kF32 ? value.f32() : value.f64());
}

class OpTest : public testing::TestWithParam<Op> {};

// Each item takes a pair of edges. The kernel applies the op to those, and again with each input
// replaced by each edge as a constant.
TEST_P(OpTest, GivesTheEvaluatorsResults) {
  constexpr size_t kItems = kEdgeCount * kEdgeCount;
  struct Case {
    Form form;
    std::vector<std::vector<Value>> inputs;  // By input, then by item.
  };
  std::vector<Case> cases;
  std::vector<int64_t> in;
  std::string body;
  const auto add_case = [&](Case added, const std::vector<std::string>& operands) {
    const std::string name = StrCat("r", cases.size());
    StrAppend(&body, name, ": ", Name(added.form.result), " = ",
              std::string(InfoOf(GetParam()).name), " ", absl::StrJoin(operands, ", "), "\n",
              ToBits(name + "b", added.form.result, name),
              StoreRow(name + "b", cases.size(), kItems));
    cases.push_back(std::move(added));
  };

  for (const Form& form : FormsOf(GetParam())) {
    Case variable = {form};
    std::vector<std::string> operands;
    for (const Type type : form.inputs) {
      const std::string name = StrCat("x", in.size() / kItems);
      StrAppend(&body, LoadRow(name + "b", in.size() / kItems, kItems),
                FromBits(name, type, name + "b"));
      std::vector<Value>& values = variable.inputs.emplace_back();
      for (size_t item = 0; item < kItems; ++item) {
        const size_t picks[] = {item, item / kEdgeCount, item + 1};
        values.push_back(EdgesOf(type)[picks[operands.size()] % kEdgeCount]);
        in.push_back(values.back().i64());
      }
      operands.push_back(name);
    }
    add_case(variable, operands);
    for (size_t i = 0; i < operands.size() && operands.size() > 1; ++i) {
      for (const Value edge : EdgesOf(form.inputs[i])) {
        Case constant = variable;
        constant.inputs[i].assign(kItems, edge);
        std::vector<std::string> replaced = operands;
        replaced[i] = text::PrintLiteral(edge, form.inputs[i]);
        add_case(std::move(constant), replaced);
      }
    }
  }

  TextKernel kernel("op", body);
  for (const char* device : Devices()) {
    const std::vector<int64_t> out = kernel.Run(device, in, cases.size() * kItems, kItems);
    for (size_t at = 0; at < out.size(); ++at) {
      const auto& [form, inputs] = cases[at / kItems];
      Value x[3];
      for (size_t i = 0; i < inputs.size(); ++i) x[i] = inputs[i][at % kItems];
      const Value expected = Evaluate(form.op, form.result, form.inputs[0], x[0], x[1], x[2]);
      if (IsNan(form.result, expected) && IsNan(form.result, Value::I64(out[at]))) continue;
      ASSERT_EQ(out[at], expected.i64())
          << device << ", r" << at / kItems << ": " << Name(form.inputs[0]) << " to "
          << Name(form.result) << std::hex << " of bits " << x[0].bits << ", " << x[1].bits << ", "
          << x[2].bits;
    }
  }
  if (HasPtxas()) {
    EXPECT_EQ(RunPtxas(kernel.CodeFor(Architecture::kPtx), 75).status(), absl::OkStatus());
  }
}

INSTANTIATE_TEST_SUITE_P(, OpTest, testing::ValuesIn(ArithmeticOps()),
                         [](const auto& info) { return std::string(InfoOf(info.param).name); });

class SpillTest : public testing::TestWithParam<Type> {};

// A loop passes each of its variables on to the next, so all are live throughout.
TEST_P(SpillTest, MoreLiveValuesThanRegistersRunRight) {
  constexpr size_t kValues = 300;
  constexpr size_t kItems = 301;  // More than a work-group.
  std::string body;
  std::string after;
  std::vector<std::string> first, current, next;
  for (size_t v = 0; v < kValues; ++v) {
    first.push_back(StrCat("x", v));
    current.push_back(StrCat("y", v));
    next.push_back(StrCat("y", (v + 1) % kValues));
    StrAppend(&body, LoadRow(first[v] + "b", v, kItems),
              FromBits(first[v], GetParam(), first[v] + "b"));
    StrAppend(&after, ToBits(current[v] + "b", GetParam(), current[v]),
              StoreRow(current[v] + "b", v, kItems));
  }
  StrAppend(&body,
            Substitute("Goto loop(0, $0)\nloop(n, $1):\nmore = Lt n, i\nm = Add n, 1\n"
                       "If more, loop(m, $2), done\ndone:\n",
                       absl::StrJoin(first, ", "), absl::StrJoin(current, ", "),
                       absl::StrJoin(next, ", ")),
            after);
  TextKernel kernel("rotate", body);
  const std::string hsail = kernel.CodeFor(Architecture::kHsail);
  EXPECT_TRUE(absl::StrContains(hsail, GetParam() == Type::kBool ? "cvt_u32_b1" : "st_spill"));

  std::vector<int64_t> in(kValues * kItems);
  std::vector<int64_t> expected(in.size());
  for (size_t at = 0; at < in.size(); ++at) {
    in[at] = static_cast<int64_t>(GetParam() == Type::kBool ? at * at / 7 % 2 : at);
  }
  for (size_t at = 0; at < in.size(); ++at) {
    expected[at] = in[(at + at % kItems * kItems) % in.size()];
  }
  for (const char* device : Devices()) {
    EXPECT_TRUE(kernel.Run(device, in, in.size(), kItems) == expected) << device;
  }
}

INSTANTIATE_TEST_SUITE_P(, SpillTest,
                         testing::Values(Type::kBool, Type::kI32, Type::kF32, Type::kF64),
                         [](const auto& info) { return Name(info.param); });

TEST(NameTest, AnyNameOfAMethodOrFileRuns) {
  const std::string names[] = {"_",
                               "9",
                               "WARP_SZ",
                               "function_name",
                               "inlined_at",
                               "exit",
                               "main",
                               "init",
                               "__hsail_workitemid",
                               "a.b$c<init>",
                               "x\"){ret;}\n$(touch y) \xe2\x82\xac",
                               std::string(5000, 'n')};
  for (const std::string& name : names) {
    TextKernel kernel(name, "x = Load i64, in, i\nStore i64, out, i, x\n");
    for (const char* device : Devices()) {
      EXPECT_THAT(kernel.Run(device, {4, 5}, 2, 2), testing::ElementsAre(4, 5))
          << device << " " << name;
    }
    if (HasPtxas()) {
      EXPECT_EQ(RunPtxas(kernel.CodeFor(Architecture::kPtx), 75).status(), absl::OkStatus());
    }
  }
}

}  // namespace
}  // namespace sunda
