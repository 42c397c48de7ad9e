#include "tests/sir/random_nests.h"

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tests/sir/random_shape.h"

namespace sunda::sir {
namespace {

// What `j`, the index that is meant for the lanes, counts.
enum class Axis : uint8_t {
  kLoopOfCall,  // The arrays may overlap in any way.
  kLoopOfItem,  // Each of a few items has a row of `out`.
  kItems,
};

constexpr int kRowLength = 100;  // Of `out`, for an item.
constexpr int kMaxInnerTrips = 11;
constexpr int kMargin = 4;  // No constant in an index is larger.

class NestWriter {
 public:
  explicit NestWriter(Random& random)
      : random_(random),
        axis_(
            Pick(std::array{Axis::kLoopOfCall, Axis::kLoopOfCall, Axis::kLoopOfItem, Axis::kItems},
                 random)),
        kind_(
            Pick(std::array{"i8", "u8", "i16", "u16", "i32", "i32", "i64", "f32", "f64"}, random)),
        is_skewed_(axis_ == Axis::kItems && Chance(40, random)) {}

  std::string Write(int launches) {
    Line("func kernel(out: %s[], a: %s[], b: %s[], first: i32, n: i32, m: i32, bad: i32%s) {",
         kind_, kind_, kind_,
         axis_ == Axis::kLoopOfCall ? ""
         : axis_ == Axis::kItems    ? ", j: i32"
                                    : ", i: i32");
    if (kind_ == "i32" && Chance(30, random_)) skip_ = Value("And %s, 3", Value("b[0]"));
    if (axis_ == Axis::kItems) {
      Trip();
    } else {
      if (axis_ == Axis::kLoopOfItem) row_ = Value("Mul i, %d", kRowLength);
      Line("  Goto outer(first)\nouter(j):");
      Line("  If %s, body, done\nbody:", Value("%s j, n", Chance(80, random_) ? "Lt" : "Le"));
      Trip();
      Line("  Goto outer(%s)\ndone:", Value("Add j, 1"));
    }
    Line("  Return\n}");
    // Several threads would take spans too short to refill.
    if (is_skewed_) Line("; with: max_threads 1");
    for (int launch = 0; launch < launches; ++launch) Run(/*is_first=*/launch == 0);
    return text_;
  }

 private:
  int UpTo(int limit) { return static_cast<int>(random_() % (limit + 1)); }
  std::string NewName() { return absl::StrCat("v", name_count_++); }

  template <typename... Arguments>
  void Line(const absl::FormatSpec<Arguments...>& format, const Arguments&... arguments) {
    absl::StrAppend(&text_, absl::StrFormat(format, arguments...), "\n");
  }
  template <typename... Arguments>
  std::string Value(const absl::FormatSpec<Arguments...>& format, const Arguments&... arguments) {
    std::string name = NewName();
    Line("  %s = %s", name, absl::StrFormat(format, arguments...));
    return name;
  }

  std::string_view AnyInput() { return Chance(50, random_) ? "a" : "b"; }
  std::string Near(std::string_view index) { return Value("Add %s, %d", index, UpTo(kMargin)); }

  // Items must keep to their own elements.
  std::string OutputIndex() {
    if (axis_ == Axis::kItems) return "j";
    const std::string index = Near("j");
    return row_.empty() ? index : Value("Add %s, %s", index, row_);
  }

  std::string Load() {
    if (Chance(20, random_)) return Value("out[%s]", OutputIndex());
    std::string index = Near("j");
    if (Chance(10, random_)) index = Value("Max %s, 0", Value("Sub j, 1"));
    if (Chance(8, random_)) index = Near("first");
    if (Chance(8, random_)) index = Near(Value("Mul j, %d", 2 + UpTo(1)));
    return Value("%s[%s]", AnyInput(), index);
  }

  // On the edges of what bytes and shorts hold, with a sign and without.
  std::string MixNarrow(std::string_view x, std::string_view y) {
    const int edge = Pick(std::array{1, -2, 100, 127, 128, 255, -129, 256, 32767, 32768}, random_);
    const std::string other = Chance(50, random_) ? std::string(y) : absl::StrCat(edge);
    const int choice = UpTo(3);
    if (choice == 0) {
      const char* const shift = Pick(std::array{"Shl", "Shr", "UShr"}, random_);
      return Value("Add %s, %s", Value("%s %s, %d", shift, x, UpTo(9)), other);
    }
    if (choice == 1) {
      const std::string test =
          Value("%s %s, %s", Pick(std::array{"Eq", "Lt", "Below"}, random_), x, other);
      return Value("Select %s, %s, %s", test, y,
                   Value("%s %s", Chance(50, random_) ? "Abs" : "Not", x));
    }
    return Value("%s %s, %s", Pick(std::array{"And", "Or", "Xor", "Min", "Sub"}, random_), x,
                 other);
  }

  std::string Mix(std::string_view x, std::string_view y) {
    const bool is_narrow = kind_.ends_with("8") || kind_.ends_with("16");
    if (is_narrow && Chance(60, random_)) return MixNarrow(x, y);
    return Value("%s %s, %s", Pick(std::array{"Add", "Add", "Sub", "Mul", "Max"}, random_), x, y);
  }

  // No range of values proves it, and it fails in one trip at most.
  void Check() { Line("  Check DivisionByZero, %s", Value("Ne %s, bad", Value("Xor j, 5"))); }

  // Along a row of each lane's own, down a column, or for as long as an element says.
  std::string InnerLoop(std::string_view start) {
    const std::string name = NewName();
    std::string trips = "m";
    if (is_skewed_) {
      const std::string is_long = Value("Lt %s, 2", Value("And %s, 15", Value("Mul j, 7")));
      trips = Value("Select %s, %s, 1", is_long, Value("Add %s, 90", Value("And j, 63")));
    }
    const std::string before = Load();
    Line("  Goto %s_head(0, %s)\n%s_head(%s_k, %s_sum):", name, start, name, name, name);
    Line("  If %s, %s_body, %s_done\n%s_body:", Value("Lt %s_k, %s", name, trips), name, name,
         name);
    const std::string k = name + "_k";
    const std::string so_far = name + "_sum";
    std::string term = before;
    if (is_skewed_) {
      // Lanes are refilled only where the loop is most of the work.
      for (int count = 2 + UpTo(3); count > 0; --count) term = Mix(term, so_far);
    } else {
      const bool is_row = Chance(60, random_);
      const std::string offset = is_row ? Value("Mul j, m") : Value("Mul %s, n", k);
      term = Value("%s[%s]", AnyInput(), Value("Add %s, %s", offset, is_row ? k : "j"));
    }
    const std::string sum = Mix(so_far, term);
    Line("  Goto %s_head(%s, %s)\n%s_done:", name, Value("Add %s, 1", k), sum, name);
    return Mix(so_far, before);
  }

  void Store(std::string_view value) {
    const std::string name = NewName();
    const bool is_conditional = Chance(20, random_);
    if (is_conditional) {
      Line("  If %s, %s_then, %s_end\n%s_then:", Value("Lt %s, %s", value, Load()), name, name,
           name);
    }
    Line("  out[%s] = %s", OutputIndex(), value);
    if (is_conditional) Line("  Goto %s_end\n%s_end:", name, name);
  }

  // Two that cancel, at an index that nothing else needs.
  std::string WithDeadLoads(std::string_view value) {
    const std::string_view array = AnyInput();
    const std::string index = Value("Add j, %s", skip_);
    const std::string one = Value("%s[%s]", array, index);
    return Value("Add %s, %s", value, Value("Sub %s, %s", one, Value("%s[%s]", array, index)));
  }

  void Trip() {
    std::string value = Load();
    if (!skip_.empty()) value = WithDeadLoads(value);
    for (int count = 1 + UpTo(1); count > 0; --count) {
      if (Chance(10, random_)) Check();
      value = Mix(value, Load());
      if (is_skewed_ ? count == 1 : Chance(30, random_)) value = InnerLoop(value);
      Store(value);
      if (Chance(25, random_)) Check();
    }
  }

  std::string Elements(int count) {
    std::vector<int> numbers(count);
    const bool is_signed = !kind_.starts_with('u');
    const int most = kind_.ends_with("16") && Chance(50, random_) ? 65534 : 254;
    for (int& number : numbers) number = UpTo(most) - (is_signed ? most / 2 : 0);
    return absl::StrCat("[", absl::StrJoin(numbers, " "), "]");
  }

  // A kernel is compiled for its first launch, and assumes that arrays are apart if they are there.
  void Run(bool is_first) {
    const int n = is_skewed_ ? 900 : 20 + UpTo(kRowLength - 22 - kMargin);
    const int m = is_skewed_ ? 1 : UpTo(kMaxInnerTrips);
    const int items = axis_ == Axis::kItems ? n : 1 + UpTo(2);
    const int length = (n + 1) * std::max(m + 1, 3) + 2 * kMargin + kRowLength;
    const auto input = [&] {
      if (axis_ == Axis::kLoopOfCall && Chance(is_first ? 60 : 40, random_)) {
        return absl::StrCat("$0+", Pick(std::array{1, 2, 3, 7, 15, 31, 63}, random_));
      }
      return Elements(Chance(5, random_) ? UpTo(n) + 1 : length);
    };
    const std::string out = Elements(axis_ == Axis::kLoopOfCall ? length + 64
                                     : axis_ == Axis::kItems    ? items
                                                                : items * kRowLength);
    const std::string a = input();
    const std::string b = input();
    const int first = UpTo(3);
    // Items beyond one that throws may or may not have run, which is slow to check.
    const int bad =
        Chance(axis_ == Axis::kLoopOfCall ? 40 : 10, random_) && !is_skewed_ ? UpTo(n) : n + 8;
    Line("; run: kernel%s(%s, %s, %s, %d, %d, %d, %d)",
         axis_ == Axis::kLoopOfCall ? "" : absl::StrCat("<", items, ">"), out, a, b, first, n, m,
         bad);
  }

  Random& random_;
  const Axis axis_;
  const std::string_view kind_;
  const bool is_skewed_;  // A few items make far more trips than the rest.
  std::string text_;
  std::string row_;
  std::string skip_;  // Loaded before any loop; or none.
  int name_count_ = 0;
};

}  // namespace

std::string RandomNest(int launches, Random& random) { return NestWriter(random).Write(launches); }

}  // namespace sunda::sir
