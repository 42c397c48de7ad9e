// Holds every snippet to MPFR. The `cpu` device computes the general form, and the speculative form
// and the interpreter must give its bits.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/str_format.h"
#include "base/check.h"
#include "graph/tests/support.h"
#include "graph/text.h"
#include "runtime/discovery.h"
#include "runtime/external_method.h"
#include "runtime/plain_host.h"
#include "runtime/substitutions.h"
#include "snippets/snippets.h"
#include "tests/math/inputs.h"
#include "tests/math/oracle.h"

ABSL_FLAG(uint64_t, samples, 20000, "How many random inputs to give each function.");
ABSL_FLAG(uint64_t, seed, 1, "Of the random inputs.");

namespace sunda {
namespace {

constexpr uint64_t kBatch = 100000;
constexpr size_t kInterpretedOfBatch = 1000;

constexpr char kKernel[] = R"(
func function(x: f64, y: f64, otherwise: f64) -> f64
func each(xs: f64[], ys: f64[], results: f64[], i: i32) {
  x = xs[i]
  y = ys[i]
  otherwise = results[i]
  result = Call function(x, y, otherwise)
  results[i] = result
  Return
}
)";

enum class Form { kOp, kGeneral, kSpeculative };

// One form of a function, installed on a device. A function of floats takes and gives doubles.
class Kernel {
 public:
  Kernel(const Overload& function, Form form, const char* device)
      : text_(TextProgram::Parse(kKernel, "each.sir").value()), program_(*text_) {
    program_.Replace("function", [=](Builder& b) { return Build(b, function, form); });
    method_ = ExternalMethod::Install(program_, *text_->Find("each").value(),
                                      OpenDevice(device).value(), {.dimensions = 1, .verify = true})
                  .value();
  }

  // Where the form is not valid, the result is left as `results` has it.
  std::vector<double> Run(std::span<const Input> inputs, std::vector<double> results = {}) {
    std::vector<double> xs, ys;
    for (const auto [x, y] : inputs) {
      xs.push_back(x);
      ys.push_back(y);
    }
    results.resize(inputs.size());
    PlainHost host;
    const Value arrays[] = {host.Wrap(std::span(xs)), host.Wrap(std::span(ys)),
                            host.Wrap(std::span(results))};
    const Extent extent = {static_cast<int32_t>(inputs.size()), 1, 1};
    const Outcome outcome = method_->Launch(host, arrays, extent, {.max_threads = 1}).value();
    SUNDA_CHECK(!outcome.threw() && outcome.interruption.ok());
    return results;
  }

 private:
  static NodeId Build(Builder& b, const Overload& function, Form form) {
    const auto as = [&](Type type, NodeId value) {
      return b.type(value) == type ? value : b.Floating(Op::kConvert, type, value);
    };
    const NodeId parameters[] = {b.Param(0), b.Param(1), b.Param(2)};
    const NodeId x = as(function.result, parameters[0]);
    const NodeId y = function.inputs.size() == 2 ? as(function.result, parameters[1]) : kNoNode;
    if (form == Form::kOp) return as(Type::kF64, b.Floating(function.op, function.result, x, y));
    const Expansion expansion = ExpandSnippet(b, function.op, x, y, form == Form::kSpeculative);
    const NodeId value = as(Type::kF64, expansion.value);
    return expansion.valid_if == kNoNode ? value
                                         : b.Select(expansion.valid_if, value, parameters[2]);
  }

  std::unique_ptr<TextProgram> text_;
  Substitutions program_;
  std::unique_ptr<ExternalMethod> method_;
};

std::string Show(Input input) { return absl::StrFormat("%.17g, %.17g", input.x, input.y); }

// Java asks this of all but these.
bool MustBeSemiMonotonic(Op op) {
  return op != Op::kSinh && op != Op::kCosh && op != Op::kTanh && op != Op::kCbrt &&
         op != Op::kFloatRem;
}

class AccuracyTest : public testing::TestWithParam<Overload> {
 protected:
  void Check(std::vector<Input> inputs, size_t interpreted) {
    if (GetParam().result == Type::kF32) {
      for (Input& input : inputs) {
        input = {static_cast<float>(input.x), static_cast<float>(input.y)};
      }
    }
    const std::vector<double> results = general_.Run(inputs);
    ExpectSame("speculative", inputs, speculative_.Run(inputs, results), results);
    ExpectSame("interpreted", inputs,
               interpreter_.Run(std::span(inputs).first(std::min(interpreted, inputs.size()))),
               results);
    if (MustBeSemiMonotonic(op_)) {
      ExpectSemiMonotonic(&Input::x, inputs, results);
      if (GetParam().inputs.size() == 2) ExpectSemiMonotonic(&Input::y, inputs, results);
    }
    for (size_t i = 0; i < inputs.size(); ++i) {
      const double error = ErrorInUlps(op_, inputs[i], results[i]);
      ASSERT_LT(error, 1) << Show(inputs[i]) << absl::StrFormat(" gives %.17g", results[i]);
      if (error > worst_error_) {
        worst_error_ = error;
        worst_input_ = inputs[i];
      }
    }
    count_ += inputs.size();
  }

  std::string Summary() const {
    return absl::StrFormat("%-8s %s: %d inputs, at most %.3f ulp (%s)", InfoOf(op_).name,
                           NameOf(GetParam().result), count_, worst_error_, Show(worst_input_));
  }

  const Op op_ = GetParam().op;

 private:
  static void ExpectSame(const char* form, std::span<const Input> inputs,
                         std::span<const double> actual, std::span<const double> expected) {
    for (size_t i = 0; i < actual.size(); ++i) {
      ASSERT_TRUE(SameValue(Type::kF64, Value::F64(actual[i]), Value::F64(expected[i])))
          << form << ": " << Show(inputs[i]);
    }
  }

  // From an argument to the next double, the result must not move against the function. Results
  // that are within an ulp can do so only by one step. MPFR is slow, so it is asked only about such
  // a step that a longer stride does not bear out.
  void ExpectSemiMonotonic(double Input::* argument, std::span<const Input> inputs,
                           std::span<const double> results) {
    const auto moved = [&](int ulps) {
      std::vector<Input> all(inputs.begin(), inputs.end());
      for (Input& input : all) input.*argument = Moved(input.*argument, ulps);
      return all;
    };
    const std::vector<Input> neighbours = moved(1);
    const std::vector<double> next = general_.Run(neighbours);
    const std::vector<double> far = general_.Run(moved(1024));
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (next[i] == results[i] || std::nextafter(results[i], next[i]) != next[i]) continue;
      if (next[i] > results[i] ? far[i] > results[i] : far[i] < results[i]) continue;
      ASSERT_FALSE(next[i] > results[i] ? Rises(op_, neighbours[i], inputs[i])
                                        : Rises(op_, inputs[i], neighbours[i]))
          << "not semi-monotonic at " << Show(inputs[i]);
    }
  }

  Kernel general_{GetParam(), Form::kGeneral, "cpu"};
  Kernel speculative_{GetParam(), Form::kSpeculative, "cpu"};
  Kernel interpreter_{GetParam(), Form::kOp, "interp"};
  uint64_t count_ = 0;
  double worst_error_ = 0;
  Input worst_input_ = {};
};

TEST_P(AccuracyTest, IsWithinAnUlp) {
  Check(SpecialInputs(op_), SIZE_MAX);
  Random random(absl::GetFlag(FLAGS_seed));
  const uint64_t samples = absl::GetFlag(FLAGS_samples);
  for (uint64_t done = 0; done < samples && !HasFailure(); done += kBatch) {
    Check(RandomInputs(op_, std::min(kBatch, samples - done), random), kInterpretedOfBatch);
  }
  std::puts(Summary().c_str());
  std::fflush(stdout);
}

INSTANTIATE_TEST_SUITE_P(, AccuracyTest, testing::ValuesIn(OverloadsWith(kSnippet)),
                         [](const testing::TestParamInfo<Overload>& each) {
                           return absl::StrFormat("%s_%s", InfoOf(each.param.op).name,
                                                  NameOf(each.param.result));
                         });

}  // namespace
}  // namespace sunda

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  absl::ParseCommandLine(argc, argv);
  return RUN_ALL_TESTS();
}
