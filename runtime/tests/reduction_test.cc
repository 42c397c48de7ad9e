// Reductions, on every device.

#include "runtime/reduction.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "runtime/tests/harness.h"

namespace sunda {
namespace {

using Ints = std::vector<int32_t>;

constexpr std::string_view kSource = R"(
func element(a: i32[], i: i32) -> i32 {
  x = a[i]
  Return x
}
func is_odd(a: i32[], i: i32) -> boolean {
  x = a[i]
  odd = And x, 1
  Return odd
}
func add(x: i32, y: i32) -> i32 {
  sum = Add x, y
  Return sum
}
func first(x: i32, y: i32) -> i32 { Return x }
func last(a: i32[], x: i32, y: i32) -> i32 { Return y }
func add_below_1000(x: i32, y: i32) -> i32 {
  sum = Add x, y
  fits = Lt sum, 1000
  Check OutOfBounds, fits, sum, 1000
  Return sum
}

func real(a: f64[], i: i32) -> f64 {
  x = a[i]
  Return x
}
func add_reals(x: f64, y: f64) -> f64 {
  sum = Add x, y
  Return sum
}

; Counts its runs. Deoptimizes where a[i] is 1, and throws where it is 2.
func visit(a: i32[], runs: i32[], i: i32) -> i32 {
  before = runs[i]
  after = Add before, 1
  runs[i] = after
  x = a[i]
  fine = Ne x, 2
  Check OutOfBounds, fine, i, 0
  leaves = Eq x, 1
  If leaves, leave, done
leave:
  LeaveDevice
  Goto done
done:
  Return i
}

func native(a: i32[], i: i32) -> i32
func calls_native(a: i32[], i: i32) -> i32 {
  x = Call native(a, i)
  Return x
}

; The map t -> scale * t + shift.
class Affine
field scale: i32 in Affine
field shift: i32 in Affine
func affine(a: i32[], i: i32) -> ref {
  x = a[i]
  odd = Or x, 1
  map = New Affine
  StoreField scale, map, odd
  StoreField shift, map, i
  Return map
}
func compose(f: ref, g: ref) -> ref {
  fs = LoadField scale, f
  ft = LoadField shift, f
  gs = LoadField scale, g
  gt = LoadField shift, g
  s = Mul gs, fs
  scaled = Mul gs, ft
  t = Add scaled, gt
  map = New Affine
  StoreField scale, map, s
  StoreField shift, map, t
  Return map
}
)";

// Around a line, a run, and a stage of partial results.
constexpr int32_t kSizes[] = {1, 2, 31, 32, 33, 257, 1000, 2049, 5000, 65'536, 140'001};

Ints Scrambled(int32_t size) {
  Ints values(size);
  for (uint32_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<int32_t>((i + 1) * 2654435761U >> 19);
  }
  return values;
}

// The scale and shift of `affine` for each index, composed in order.
std::array<int32_t, 2> Composed(const Ints& values) {
  uint32_t scale = 1;
  uint32_t shift = 0;
  for (uint32_t i = 0; i < values.size(); ++i) {
    scale *= values[i] | 1;
    shift = shift * (values[i] | 1) + i;
  }
  return {static_cast<int32_t>(scale), static_cast<int32_t>(shift)};
}

class ReductionTest : public DeviceTest {
 protected:
  const Method& Find(std::string_view name) { return *Must(text_->Find(name)); }
  Reducer Of(std::string_view item, std::string_view combine, bool is_commutative,
             const Method* filter = nullptr) {
    Reducer reducer = Must(Reducer::Of(Find(item), Find(combine), filter));
    reducer.is_commutative = is_commutative;
    return reducer;
  }
  absl::StatusOr<std::unique_ptr<Reduction>> TryInstall(const Reducer& reducer) {
    return Reduction::Install(*text_, reducer, device_, {.verify = true});
  }
  std::unique_ptr<Reduction> InstallReducer(const Reducer& reducer) {
    return Must(TryInstall(reducer));
  }

  // Fails the test if a handle is kept.
  ReductionOutcome Reduce(Reduction& reduction, const std::vector<Value>& arguments, size_t end,
                          const LaunchOptions& options = {}, size_t new_handles = 0) {
    const size_t handles = host_.handle_count();
    ReductionOutcome outcome =
        Must(reduction.Reduce(host_, arguments, static_cast<int32_t>(end), options));
    EXPECT_EQ(host_.handle_count(), handles + (outcome.threw() ? 1 : new_handles));
    if (outcome.threw()) EXPECT_TRUE(outcome.words.empty());
    return outcome;
  }

  // The words of a reduction in which no run deoptimizes.
  Ints WordsOver(Reduction& reduction, Ints values) {
    const ReductionOutcome outcome = Reduce(reduction, {host_.Wrap(values)}, values.size());
    EXPECT_EQ(outcome.started_items, values.size());
    if (!is_interpreter()) EXPECT_EQ(outcome.host_items, 0);
    Ints words;
    for (const Value word : outcome.words) words.push_back(word.i32());
    return words;
  }

  std::unique_ptr<TextProgram> text_ = Must(TextProgram::Parse(kSource, "reductions.sir"));
};

TEST_P(ReductionTest, SumsEveryIndexOnce) {
  for (const bool is_commutative : {false, true}) {
    const auto sum = InstallReducer(Of("element", "add", is_commutative));
    EXPECT_EQ(WordsOver(*sum, {}), Ints{});
    for (const int32_t size : kSizes) {
      const Ints values = Scrambled(size);
      EXPECT_EQ(WordsOver(*sum, values), Ints{std::reduce(values.begin(), values.end())}) << size;
      if (!is_interpreter()) {
        EXPECT_EQ(sum->first_stage().latest_compilation()->kernel.record_bytes, 0);
      }
    }
  }
}

TEST_P(ReductionTest, KeepsTheOrderOfSeveralWords) {
  Reducer reducer = {"affine", {{Kind::kRef, Kind::kI32}}, {Kind::kI32, Kind::kI32}};
  reducer.item = [&](ReducerWriter& out, NodeId index) -> Words {
    Builder& b = out.builder();
    return {b.Binary(Op::kOr, out.Call(Find("element"), {{b.Param(0), index}}), b.I32(1)), index};
  };
  reducer.combine = [](ReducerWriter& out, const Words& f, const Words& g) -> Words {
    Builder& b = out.builder();
    return {b.Binary(Op::kMul, g[0], f[0]),
            b.Binary(Op::kAdd, b.Binary(Op::kMul, g[0], f[1]), g[1])};
  };
  const auto reduction = InstallReducer(reducer);
  for (const int32_t size : kSizes) {
    const auto [scale, shift] = Composed(Scrambled(size));
    EXPECT_EQ(WordsOver(*reduction, Scrambled(size)), (Ints{scale, shift})) << size;
  }
}

TEST_P(ReductionTest, CombinesObjectsInOrder) {
  const auto reduction = InstallReducer(Of("affine", "compose", false));
  for (const int32_t size : {1, 33, 5000}) {
    Ints values = Scrambled(size);
    const Value map = Reduce(*reduction, {host_.Wrap(values)}, size, {}, 1).words.at(0);
    EXPECT_EQ(host_.LoadField(map, *text_->fields()[0]).i32(), Composed(values)[0]) << size;
    EXPECT_EQ(host_.LoadField(map, *text_->fields()[1]).i32(), Composed(values)[1]) << size;
  }
}

TEST_P(ReductionTest, SkipsWhatTheFilterDrops) {
  const auto first = InstallReducer(Of("element", "first", false, &Find("is_odd")));
  const auto last = InstallReducer(Of("element", "last", false, &Find("is_odd")));
  const auto sum = InstallReducer(Of("element", "add", true, &Find("is_odd")));
  Ints values(140'001, 2);
  EXPECT_EQ(WordsOver(*first, values), Ints{});
  EXPECT_EQ(WordsOver(*sum, values), Ints{});
  values[70'000] = 3;
  values[70'001] = 5;
  values.back() = 7;
  EXPECT_EQ(WordsOver(*first, values), Ints{3});
  EXPECT_EQ(WordsOver(*last, values), Ints{7});
  EXPECT_EQ(WordsOver(*sum, values), Ints{15});
}

TEST_P(ReductionTest, GroupsFloatsAlikeEveryTime) {
  std::vector<double> values(140'001);
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = (i % 3 == 0 ? -1e9 : 0.1) / static_cast<double>(i + 1);
  }
  const auto sum = InstallReducer(Of("real", "add_reals", true));
  const std::vector<Value> once = Reduce(*sum, {host_.Wrap(values)}, values.size()).words;
  EXPECT_NEAR(once.at(0).f64(), std::accumulate(values.begin(), values.end(), 0.0), 1e-2);
  for (const int max_threads : {1, 2, 0}) {
    EXPECT_EQ(Reduce(*sum, {host_.Wrap(values)}, values.size(), {.max_threads = max_threads}).words,
              once);
  }
}

TEST_P(ReductionTest, IncludesTheRunsThatDeoptimize) {
  for (const bool is_commutative : {false, true}) {
    const auto sum = InstallReducer(Of("visit", "add", is_commutative));
    for (const int32_t every : {1, 100, 4999}) {
      Ints actions(5000);
      for (int32_t i = every - 1; i < 5000; i += every) actions[i] = 1;
      Ints runs(actions.size());
      const ReductionOutcome outcome = Reduce(*sum, {host_.Wrap(actions), host_.Wrap(runs)}, 5000);
      EXPECT_EQ(outcome.words, std::vector{Value::I32(4999 * 2500)});
      EXPECT_EQ(runs, Ints(runs.size(), 1));
      if (!is_interpreter() && every == 4999) EXPECT_EQ(outcome.host_items, 1);
    }
  }
}

TEST_P(ReductionTest, ThrowsForTheLowestIndex) {
  // In an interleaved run, the higher index of each pair is met first.
  const Ints failures[] = {{0}, {1031, 1056}, {1031, 1280}, {139'990, 140'000}, {5, 70'000}};
  for (const bool is_commutative : {false, true}) {
    const auto sum = InstallReducer(Of("visit", "add", is_commutative));
    for (const Ints& failing : failures) {
      Ints actions(140'001);
      for (const int32_t index : failing) actions[index] = 2;
      Ints runs(actions.size());
      EXPECT_EQ(MessageOf(Reduce(*sum, {host_.Wrap(actions), host_.Wrap(runs)}, runs.size())),
                "index " + std::to_string(failing[0]) + " is out of bounds for length 0");
      EXPECT_GT(std::ranges::find(runs, 0) - runs.begin(), failing[0]);
      EXPECT_EQ(std::ranges::max(runs), 1);
    }
  }
}

TEST_P(ReductionTest, StopsSoonWhenEveryIndexThrows) {
  if (!is_interpreter()) GTEST_SKIP() << "a device chooses how many items it starts at once";
  Ints actions(140'001, 2);
  Ints runs(actions.size());
  const auto sum = InstallReducer(Of("visit", "add", true));
  const ReductionOutcome outcome =
      Reduce(*sum, {host_.Wrap(actions), host_.Wrap(runs)}, runs.size());
  EXPECT_EQ(MessageOf(outcome), "index 0 is out of bounds for length 0");
  EXPECT_EQ(outcome.host_items, 33);
}

TEST_P(ReductionTest, PassesOnWhatTheOperatorThrows) {
  Ints ones(5000, 1);
  const auto sum = InstallReducer(Of("element", "add_below_1000", true));
  EXPECT_TRUE(Reduce(*sum, {host_.Wrap(ones)}, ones.size()).threw());
  EXPECT_EQ(Reduce(*sum, {host_.Wrap(ones)}, 999).words, std::vector{Value::I32(999)});
}

TEST_P(ReductionTest, GoesOnFromWhereItStopped) {
  for (const bool is_commutative : {false, true}) {
    const auto sum = InstallReducer(Of("visit", "add", is_commutative));
    Ints actions(40'001, 1);
    Ints runs(actions.size());
    int32_t total = 0;
    for (uint64_t next = 7; next < runs.size();) {
      const ReductionOutcome part =
          Reduce(*sum, {host_.Wrap(actions), host_.Wrap(runs)}, runs.size(),
                 {.first_item = next, .may_stop_early = true});
      total += part.words.at(0).i32();
      next += part.started_items;
      ASSERT_EQ(std::ranges::count(runs, 1), next - 7);
    }
    EXPECT_EQ(total, 40'001 * 20'000 - 21);
  }
}

TEST_P(ReductionTest, IsRefusedIfEveryIndexWouldDeoptimize) {
  if (is_interpreter()) GTEST_SKIP() << "it refuses nothing";
  for (const bool is_commutative : {false, true}) {
    Ints values(5000);
    const absl::Status status = InstallReducer(Of("calls_native", "add", is_commutative))
                                    ->Reduce(host_, {{host_.Wrap(values)}}, 5000)
                                    .status();
    EXPECT_TRUE(absl::IsUnimplemented(status)) << status;
    EXPECT_NE(status.message().find("calls native"), std::string::npos) << status;
  }
}

TEST_P(ReductionTest, NamesWhatDoesNotFit) {
  EXPECT_EQ(Reducer::Of(Find("real"), Find("add")).status().message(),
            "add cannot be a reduction's operator: it must take two f64 values, alone or after the "
            "arguments of real, and return one");
  Reducer reducer = Of("element", "add", true);
  const auto sum = InstallReducer(reducer);
  EXPECT_EQ(sum->Reduce(host_, {}, 1).status().message(), "element: takes 1 argument, not 0");
  EXPECT_EQ(sum->Reduce(host_, {{Value{}}}, -1).status().message(),
            "element: the indices start at 0, and cannot end at -1");

  reducer.combine = [&](ReducerWriter& out, const Words& x, const Words& y) -> Words {
    return {out.builder().Fixed(Op::kCall, Type::kI32, {{x[0], y[0]}}, ToPayload(Find("add")))};
  };
  EXPECT_EQ(TryInstall(reducer).status().message(),
            "the reduction element has a Call that was not written by ReducerWriter::Throwing");
  reducer.words = {Kind::kF32};
  EXPECT_EQ(TryInstall(reducer).status().message(),
            "the reduction element has an item that does not give its words");
}

INSTANTIATE_TEST_SUITE_P(, ReductionTest, testing::ValuesIn(TestDevices()), TestNameOf);

}  // namespace
}  // namespace sunda
