#include "runtime/launch/reduction_kernels.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "graph/builder.h"
#include "graph/verifier.h"

namespace sunda {
namespace {

enum class Source : uint8_t { kItems, kPartials };

absl::Status Invalid(const Reducer& reducer, const std::string& what) {
  return absl::InvalidArgumentError(absl::StrCat("the reduction ", reducer.name, " ", what));
}

Method Declare(const Reducer& reducer, int32_t width) {
  Method method = {.name = reducer.name, .parameters = reducer.parameters};
  for (const Kind word : reducer.words) method.parameters.push_back({Kind::kRef, word});
  method.parameters.push_back({Kind::kRef, Kind::kI32});
  if (width > 1) method.parameters.push_back({Kind::kRef, Kind::kRef});
  method.parameters.insert(method.parameters.end(), width > 1 ? 6 : 5, {Kind::kI32});
  return method;
}

class KernelWriter {
 public:
  KernelWriter(const Reducer& reducer, const Method& method, int32_t width)
      : reducer_(reducer), width_(width), b_(method) {
    auto next = static_cast<uint32_t>(reducer.parameters.size());
    for (size_t i = 0; i < reducer.words.size(); ++i) arrays_.push_back(b_.Param(next++));
    marks_ = b_.Param(next++);
    if (is_interleaved()) failure_ = b_.Param(next++);
    for (NodeId* parameter : {&first_, &count_, &trips_, &to_, &x_}) *parameter = b_.Param(next++);
    row_ = is_interleaved() ? b_.Param(next) : x_;
    if (is_interleaved()) handler_ = b_.NewLabel();
  }

  absl::StatusOr<StructuredGraph> Write(Source source) {
    const NodeId first_line = b_.Binary(Op::kMul, row_, trips_);
    const NodeId lines = LinesOfRun(first_line);

    // What is carried is the partial result, whether it has a value yet, and the trip.
    Words carried;
    for (const Kind word : reducer_.words) carried.push_back(b_.Constant(TypeOf(word), {}));
    carried.insert(carried.end(), 2, b_.I32(0));
    const BlockId loop = b_.BeginLoop(carried);
    carried = Merged();
    const NodeId trip = carried.back();
    carried.pop_back();
    // The clamps change nothing, but show the prologue the range of the index.
    const NodeId line =
        Add(first_line, b_.Binary(Op::kMin, b_.Binary(Op::kMax, trip, b_.I32(0)), trips_));
    const NodeId offset = b_.Binary(Op::kMin, OffsetIn(line), Add(count_, b_.I32(-1)));
    SUNDA_ASSIGN_OR_RETURN(const Words partial, Accumulate(source, Add(first_, offset), carried));

    carried = partial;
    carried.push_back(Add(trip, b_.I32(1)));
    const Label again = b_.NewLabel();
    const Label done = b_.NewLabel();
    b_.If(b_.Compare(Op::kLt, carried.back(), lines), again, done);
    b_.Bind(again);
    b_.EndLoop(loop, carried);
    b_.Bind(done);
    const NodeId slot = Add(to_, OffsetIn(row_));
    for (size_t i = 0; i < arrays_.size(); ++i) {
      Store(reducer_.words[i], arrays_[i], slot, partial[i]);
    }
    Store(Kind::kI32, marks_, slot, partial.back());
    b_.Return();
    if (handler_ && b_.Bind(*handler_)) NoteFailure(b_.merged(0), offset, first_line);

    StructuredGraph graph = b_.Finish();
    SUNDA_RETURN_IF_ERROR(Verify(graph));
    return graph;
  }

 private:
  bool is_interleaved() const { return width_ > 1; }
  Words Merged() const { return {b_.merged().begin(), b_.merged().end()}; }
  NodeId Add(NodeId a, NodeId b) { return b_.Binary(Op::kAdd, a, b); }
  NodeId IsZero(NodeId value) { return b_.Compare(Op::kEq, value, b_.I32(0)); }
  NodeId Load(Kind kind, NodeId array, NodeId index) {
    return b_.Fixed(Op::kLoad, TypeOf(kind), {{array, index}}, ToPayload(Access{kind}));
  }
  void Store(Kind kind, NodeId array, NodeId index, NodeId value) {
    b_.Fixed(Op::kStore, Type::kVoid, {{array, index, value}}, ToPayload(Access{kind}));
  }
  NodeId StartOf(NodeId line) { return b_.Binary(Op::kMul, line, b_.I32(width_)); }
  NodeId OffsetIn(NodeId line) { return is_interleaved() ? Add(StartOf(line), x_) : line; }

  // On the CPU all lanes get the same number, except in the one vector where the indices end.
  NodeId LinesOfRun(NodeId first_line) {
    const int shift = std::countr_zero(static_cast<uint32_t>(width_));
    const NodeId full_lines = b_.Binary(Op::kShr, count_, b_.I32(shift));
    const NodeId left = b_.Binary(Op::kSub, full_lines, first_line);
    const NodeId lines = b_.Binary(Op::kMin, trips_, left);
    if (!is_interleaved()) return lines;
    const NodeId is_last = b_.Compare(Op::kLe, left, trips_);
    const NodeId has_more = b_.Compare(Op::kLt, OffsetIn(Add(first_line, lines)), count_);
    return b_.Select(b_.Binary(Op::kAnd, is_last, has_more), Add(lines, b_.I32(1)), lines);
  }

  // `before` and the result are the words, then 1 if they hold a value.
  absl::StatusOr<Words> Accumulate(Source source, NodeId index, const Words& before) {
    const Label skip = b_.NewLabel();
    const Label combine = b_.NewLabel();
    const Label done = b_.NewLabel();
    const NodeId one = b_.I32(1);
    ReducerWriter item(b_, skip, handler_);
    NodeId start = b_.graph().node_count();
    Words value = source == Source::kItems ? reducer_.item(item, index) : PartialAt(item, index);
    SUNDA_RETURN_IF_ERROR(CheckCode("item", start, value));
    Words alone = value;
    alone.push_back(one);
    b_.If(IsZero(before.back()), done, alone, combine, {});

    b_.Bind(combine);
    ReducerWriter combiner(b_, std::nullopt, handler_);
    start = b_.graph().node_count();
    value = reducer_.combine(combiner, {before.begin(), before.end() - 1}, value);
    SUNDA_RETURN_IF_ERROR(CheckCode("operator", start, value));
    value.push_back(one);
    b_.Goto(done, value);
    if (b_.Bind(skip)) b_.Goto(done, before);
    b_.Bind(done);
    return Merged();
  }

  Words PartialAt(ReducerWriter& out, NodeId index) {
    out.SkipUnless(b_.Compare(Op::kNe, Load(Kind::kI32, marks_, index), b_.I32(0)));
    Words words;
    for (size_t i = 0; i < arrays_.size(); ++i) {
      words.push_back(Load(reducer_.words[i], arrays_[i], index));
    }
    return words;
  }

  // Of what the client wrote, from the node `start` on.
  absl::Status CheckCode(const char* role, NodeId start, const Words& value) const {
    const StructuredGraph& graph = b_.graph();
    const auto fits = [&](NodeId id, Kind word) {
      return id < graph.node_count() && graph[id].type == TypeOf(word);
    };
    if (!b_.is_open() || !std::ranges::equal(value, reducer_.words, fits)) {
      return Invalid(reducer_, absl::StrCat("has an ", role, " that does not give its words"));
    }
    for (NodeId id = start; handler_ && id < graph.node_count(); ++id) {
      const Node& node = graph[id];
      const bool can_throw = node.op == Op::kStore ? node.access().kind == Kind::kRef
                                                   : Has(node.op, kThrows) || node.op == Op::kThrow;
      if (can_throw && (id + 1 == graph.node_count() || graph[id + 1].op != Op::kCatch)) {
        return Invalid(reducer_, absl::StrCat("has a ", std::string(InfoOf(node.op).name),
                                              " that was not written by ReducerWriter::Throwing"));
      }
    }
    return absl::OkStatus();
  }

  void NoteFailure(NodeId exception, NodeId offset, NodeId first_line) {
    const Label lowest = b_.NewLabel();
    const Label higher = b_.NewLabel();
    const Label stop = b_.NewLabel();
    const Label done = b_.NewLabel();
    b_.Fixed(Op::kLeaveDevice, Type::kVoid, {});
    const NodeId zero = b_.I32(0);
    // It is kept plus one, so that none at all reads as the highest unsigned number.
    const NodeId known = Add(Load(Kind::kI32, marks_, zero), b_.I32(-1));
    b_.If(b_.Compare(Op::kBelow, offset, known), lowest, higher);
    b_.Bind(lowest);
    Store(Kind::kI32, marks_, zero, Add(offset, b_.I32(1)));
    Store(Kind::kRef, failure_, zero, exception);
    b_.Goto(done);
    b_.Bind(higher);
    b_.If(b_.Compare(Op::kLt, known, StartOf(first_line)), stop, done);
    b_.Bind(stop);
    b_.Throw(exception);
    b_.Bind(done);
    b_.Return();
  }

  const Reducer& reducer_;
  const int32_t width_;
  Builder b_;
  std::optional<Label> handler_;
  Words arrays_;
  NodeId marks_ = kNoNode;
  NodeId failure_ = kNoNode;
  NodeId first_ = kNoNode;
  NodeId count_ = kNoNode;
  NodeId trips_ = kNoNode;
  NodeId to_ = kNoNode;
  NodeId x_ = kNoNode;
  NodeId row_ = kNoNode;  // The index that says which lines the run has.
};

}  // namespace

absl::StatusOr<std::unique_ptr<ReductionKernels>> ReductionKernels::Write(Program& client,
                                                                          const Reducer& reducer,
                                                                          int32_t width) {
  const auto is_word = [](Kind kind) {
    return kind != Kind::kVoid && KindOf(TypeOf(kind)) == kind;
  };
  if (reducer.words.empty() || !std::ranges::all_of(reducer.words, is_word)) {
    return Invalid(reducer, "needs one or more words, each i32, i64, f32, f64 or ref");
  }
  if (!reducer.item || !reducer.combine) return Invalid(reducer, "needs an item and an operator");

  std::unique_ptr<ReductionKernels> kernels(new ReductionKernels(client));
  const auto write = [&](Kernel& kernel, Source source, int32_t columns) -> absl::Status {
    kernel.method = Declare(reducer, columns);
    SUNDA_ASSIGN_OR_RETURN(kernel.body,
                           KernelWriter(reducer, kernel.method, columns).Write(source));
    return absl::OkStatus();
  };
  SUNDA_RETURN_IF_ERROR(write(kernels->of_items_, Source::kItems, width));
  SUNDA_RETURN_IF_ERROR(write(kernels->of_partials_, Source::kPartials, 1));
  kernels->of_partials_.method.name += ".partials";
  return kernels;
}

const StructuredGraph* ReductionKernels::OwnBody(const Method& method) const {
  if (&method == &of_items_.method) return &of_items_.body;
  return &method == &of_partials_.method ? &of_partials_.body : nullptr;
}

}  // namespace sunda
