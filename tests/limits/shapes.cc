#include "tests/limits/shapes.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"

namespace sunda {
namespace {

// `step` for each k below `count`, with k as $0, k + 1 as $1, an arbitrary number as $2, and
// k modulo `period` as $3.
std::string Repeat(int count, const char* step, int period = 1) {
  std::string text;
  for (int k = 0; k < count; ++k) {
    absl::SubstituteAndAppend(&text, step, k, k + 1, 3 + ((k * 7919LL) % 99'991), k % period);
  }
  return text;
}

// `body` leads from x0 to the value with the number `last`.
std::string Kernel(const std::string& body, int last) {
  return absl::StrCat("func kernel(data: i32[], out: i32[], once: i32, i: i32) {\n x0 = data[i]\n",
                      body, " out[i] = x", last, "\n Return\n}\n");
}

std::string KernelOf(int count, const char* step) { return Kernel(Repeat(count, step), count); }

std::string Chain(int nodes) {
  return KernelOf(nodes / 4, " m$0 = Mul x$0, $2\n r$0 = Xor m$0, i\n x$1 = Sub r$0, x$0\n");
}

// Their arms cannot become Selects.
std::string Diamonds(int nodes) {
  return KernelOf(nodes / 20, R"( low$0 = And x$0, 131071
 is$0 = Lt low$0, $2
 If is$0, left$0, right$0
left$0:
 out[i] = x$0
 l$0 = Mul x$0, $2
 Goto join$0(l$0)
right$0:
 r$0 = Sub low$0, i
 Goto join$0(r$0)
join$0(x$1):
)");
}

std::string Selects(int nodes) {
  return KernelOf(nodes / 10, R"( is$0 = Lt x$0, $2
 If is$0, left$0, right$0
left$0:
 l$0 = Mul x$0, $2
 Goto join$0(l$0)
right$0:
 r$0 = Sub i, x$0
 Goto join$0(r$0)
join$0(x$1):
)");
}

// Each is inside the one before.
std::string NestedIfs(int nodes) {
  const int count = nodes / 10;
  std::string text = Repeat(count, R"( is$0 = Ne x$0, $2
 If is$0, then$0, end$0(x$0)
then$0:
 m$0 = Mul x$0, $2
 x$1 = Xor m$0, i
)");
  absl::StrAppend(&text, " e", count, " = Not x", count, "\n");
  for (int k = count - 1; k >= 0; --k) {
    absl::SubstituteAndAppend(&text, " Goto end$0(e$1)\nend$0(p$0):\n e$0 = Sub p$0, i\n", k,
                              k + 1);
  }
  return Kernel(absl::StrCat(text, " x", count + 1, " = Not e0\n"), count + 1);
}

std::string Nests(int count, int depth) {
  std::string text;
  for (int nest = 0; nest < count; ++nest) {
    absl::SubstituteAndAppend(&text, " in$0_0 = Add x$0, 1\n", nest);
    for (int level = 0; level < depth; ++level) {
      absl::SubstituteAndAppend(&text, R"( Goto loop$0_$1(0, in$0_$1)
loop$0_$1(k$0_$1, v$0_$1):
 more$0_$1 = Lt k$0_$1, once
 If more$0_$1, body$0_$1, done$0_$1
body$0_$1:
 d$0_$1 = data[k$0_$1]
 in$0_$2 = Sub d$0_$1, v$0_$1
)",
                                nest, level, level + 1);
    }
    absl::SubstituteAndAppend(&text, " v$0_$1 = Mul in$0_$1, 3\n", nest, depth);
    for (int level = depth - 1; level >= 0; --level) {
      absl::SubstituteAndAppend(
          &text, " n$0_$1 = Add k$0_$1, 1\n Goto loop$0_$1(n$0_$1, v$0_$2)\ndone$0_$1:\n", nest,
          level, level + 1);
    }
    absl::SubstituteAndAppend(&text, " x$1 = Xor v$0_0, i\n", nest, nest + 1);
  }
  return Kernel(text, count);
}

constexpr int kNodesPerLoop = 20;

std::string NestedLoops(int nodes) {
  constexpr int kDepth = 50;
  return Nests(nodes / kNodesPerLoop / kDepth, kDepth);
}

std::string LoopsInARow(int nodes) { return Nests(nodes / kNodesPerLoop, 1); }

// A balanced tree of tests. Case k is block k of a heap, and all cases meet at one block.
std::string SwitchOf(int cases) {
  std::string text = " hash = Mul x0, 0x9E3779B1\n Goto case1\n";
  for (int k = 1; k < cases; ++k) {
    int level = 0;
    while (k >> (level + 1) != 0) ++level;
    const int64_t middle = (((2LL * (k - (1 << level))) + 1) << (31 - level)) + INT32_MIN;
    absl::SubstituteAndAppend(&text, "case$0:\n is$0 = Lt hash, $1\n If is$0, case$2, case$3\n", k,
                              middle, 2 * k, (2 * k) + 1);
  }
  for (int k = cases; k < 2 * cases; ++k) {
    absl::SubstituteAndAppend(&text, "case$0:\n c$0 = Mul x0, $0\n Goto done(c$0)\n", k);
  }
  return Kernel(text + "done(x1):\n", 1);
}

std::string Switch(int nodes) { return SwitchOf(nodes / 6); }

// Each load may alias every store, and keeps its check.
std::string Accesses(int nodes) {
  return KernelOf(nodes / 20, R"( at$0 = UShr x$0, 26
 d$0 = data[at$0]
 m$0 = Mul x$0, $2
 x$1 = Add m$0, d$0
 out[i] = x$1
)");
}

// Each may leave the kernel after an effect, and so needs a frame state.
std::string Exits(int nodes) {
  return KernelOf(nodes / 14, R"( out[i] = x$0
 ok$0 = Ne x$0, $2
 Check DivisionByZero, ok$0
 m$0 = Mul x$0, $2
 x$1 = Add m$0, i
)");
}

std::string Calls(int nodes) {
  return KernelOf(nodes / 10, " x$1 = Call step(x$0, $2, i)\n") + R"(
func step(x: i32, c: i32, i: i32) -> i32 {
 is = Lt x, c
 If is, left, right
left:
 l = Mul x, c
 Return l
right:
 r = Sub i, x
 Return r
})";
}

std::string Objects(int nodes) {
  return "class Box\nfield value: i32 in Box\n" + KernelOf(nodes / 12, R"( box$0 = New Box
 StoreField value, box$0, x$0
 is$0 = Lt x$0, $2
 If is$0, left$0, join$0
left$0:
 l$0 = Mul x$0, $2
 StoreField value, box$0, l$0
 Goto join$0
join$0:
 v$0 = LoadField value, box$0
 x$1 = Sub i, v$0
)");
}

// Too long to be inlined whole.
std::string CallChain(int nodes) {
  const int count = nodes / 10;
  return Kernel(" x1 = Call f0(x0, i)\n", 1) + Repeat(count, R"(func f$0(x: i32, i: i32) -> i32 {
 m = Mul x, $2
 r = Xor m, i
 y = Call f$1(r, i)
 z = Sub y, i
 Return z
}
)") + absl::StrCat("func f", count, "(x: i32, i: i32) -> i32 {\n Return x\n}\n");
}

// Objects that escape. $3 is the number of one's class.
std::string EscapingObjects(int count, int classes) {
  return Repeat(classes, "class C$0\nfield f$0: i32 in C$0\n") + "class Refs: ref[]\n" +
         Kernel(" all = NewArray Refs, once\n" + Repeat(count, R"( box$0 = New C$3
 StoreField f$3, box$0, x$0
 Store ref, all, 0, box$0
 again$0 = Load ref, all, 0
 v$0 = LoadField f$3, again$0
 x$1 = Sub i, v$0
)",
                                                        classes),
                count);
}

std::string Escapes(int nodes) { return EscapingObjects(nodes / 10, std::min(nodes / 100, 900)); }

// All that `step` computes as y$0 stays live to the end.
std::string AllLive(int count, const char* step) {
  return Kernel(Repeat(count, step) + Repeat(count, " m$0 = Mul x$0, 31\n x$1 = Xor m$0, y$0\n"),
                count);
}

std::string Spills(int nodes) {
  return AllLive(nodes / 8,
                 " at$0 = Add x0, $2\n in$0 = And at$0, 63\n y$0 = Load i32, data, in$0\n");
}

// Each check follows a store, and its state has all the values that are yet to be used.
std::string SavedValues(int nodes) {
  const int count = nodes / 16;
  return Kernel(
      Repeat(count, " at$0 = Add x0, $2\n in$0 = And at$0, 63\n y$0 = Load i32, data, in$0\n") +
          " out[i] = x0\n" + Repeat(count, " ok$0 = Ne y$0, -$2\n Check DivisionByZero, ok$0\n") +
          Repeat(count, " m$0 = Mul x$0, 31\n x$1 = Xor m$0, y$0\n"),
      count);
}

// A loop along a row, which reads many values from before it.
std::string LongRow(int nodes) {
  const int count = nodes / 7;
  return Kernel(
      Repeat(count, " at$0 = Add x0, $2\n in$0 = And at$0, 63\n y$0 = Load i32, data, in$0\n") +
          R"( end = Add i, once
 Goto loop(i)
loop(j):
 more = Lt j, end
 If more, body, done
body:
 s0 = Not j
)" + Repeat(count, " m$0 = Mul s$0, 31\n s$1 = Xor m$0, y$0\n") +
          absl::StrCat(" Store i32, out, j, s", count, R"(
 next = Add j, 1
 Goto loop(next)
done:
 x1 = Load i32, out, i
)"),
      1);
}

std::string TooManyNodes() { return Chain(450'000); }
std::string TooManyStatements() { return Chain(2'000'000); }

std::string TooManyInvariants() {
  return KernelOf(50'000, " c$0 = Mul once, $2\n m$0 = Mul x$0, c$0\n x$1 = Xor m$0, i\n");
}

std::string TooManyCases() { return SwitchOf(70'000); }
std::string TooManyClasses() { return EscapingObjects(10'000, 10'000); }
std::string TooDeep() { return Nests(1, 5000); }

std::string TooManyStateValues() {
  return AllLive(5000, R"( y$0 = Mul x0, $2
 out[i] = y$0
 ok$0 = Ne y$0, $2
 Check DivisionByZero, ok$0
)");
}

// Nothing in it needs a frame state.
std::string TooManyLiveValues() {
  return AllLive(15'000, R"( y$0 = Load i32, out, i
 is$0 = Lt y$0, $2
 If is$0, left$0, join$0
left$0:
 Store i32, out, i, $2
 Goto join$0
join$0:
)");
}

constexpr Shape kShapes[] = {
    {"chain", Chain},
    {"diamonds", Diamonds},
    {"nested_loops", NestedLoops},
    {"switch", Switch},
    {"selects", Selects},
    {"nested_ifs", NestedIfs},
    {"loops_in_a_row", LoopsInARow},
    {"accesses", Accesses},
    {"exits", Exits},
    {"calls", Calls},
    {"call_chain", CallChain},
    {"objects", Objects},
    {"escapes", Escapes},
    {"spills", Spills},
    {"saved_values", SavedValues},
    {"long_row", LongRow},
};

constexpr Excess kExcesses[] = {
    {"nodes", TooManyNodes, "400000 nodes"},
    {"statements", TooManyStatements, "400000 nodes"},
    {"invariants", TooManyInvariants, "4096 bytes"},
    {"cases", TooManyCases, "65535"},
    {"classes", TooManyClasses, "2000 fields and classes"},
    {"loop_depth", TooDeep, "255 nested loops"},
    {"state_values", TooManyStateValues, "values in frame states"},
    {"live_values", TooManyLiveValues, "live values"},
};

}  // namespace

std::span<const Shape> Shapes() { return kShapes; }
std::span<const Excess> Excesses() { return kExcesses; }

}  // namespace sunda
