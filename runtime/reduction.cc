#include "runtime/reduction.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "runtime/interpreter/host_math.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/reduction_kernels.h"

namespace sunda {
namespace {

// How the indices are cut into runs.
struct Shape {
  int32_t width;      // Of a line of interleaved runs.
  int32_t runs;       // Enough to keep the device busy. Runs grow once there are more...
  int32_t max_trips;  // ...up to this: all of one that deoptimizes goes to the host.
  int32_t fan_in;     // The length of a run of partial results.
};

Shape ShapeFor(const Reducer& reducer, const Device& device) {
  if (device.target().value_or(Target{}).architecture != Architecture::kAmd64) {
    return {reducer.is_commutative ? 256 : 1, 1 << 16, 4096, 256};
  }
  // A line is as many lanes as the kernel can have, which is fewer the more wide words it carries.
  // A longer one is read in several passes.
  const auto wide = std::ranges::count_if(reducer.words, [](Kind k) { return SizeOf(k) == 8; });
  const int32_t lanes = wide == 0 ? 32 : wide == 1 ? 16 : 8;
  // Runs whose length is a power of two would all meet in one set of the cache.
  return {reducer.is_commutative ? lanes : 1, 1024, 1000, 40};
}

int32_t DivideUp(int32_t a, int32_t b) { return a / b + (a % b != 0 ? 1 : 0); }

void AddCosts(Outcome& total, const Outcome& part) {
  total.host_items += part.host_items;
  total.lanes = std::max(total.lanes, part.lanes);
  total.interruption.Update(part.interruption);
  for (size_t cause = 0; cause < total.exits.size(); ++cause) {
    total.exits[cause] += part.exits[cause];
  }
  total.costs.compile_time += part.costs.compile_time;
  total.costs.copy_time += part.costs.copy_time;
  total.costs.kernel_time += part.costs.kernel_time;
  total.costs.bytes_to_device += part.costs.bytes_to_device;
  total.costs.bytes_from_device += part.costs.bytes_from_device;
}

}  // namespace

struct Reduction::State {
  bool is_interleaved() const { return shape.width > 1; }

  Shape shape;
  bool matches_host_math = false;
  Method signature;  // The name and parameters that the caller knows.
  std::vector<Kind> words;
  std::deque<Class> own_classes;
  std::vector<const Class*> array_classes;  // Of the words, the marks and the failure.
  std::unique_ptr<ReductionKernels> kernels;
  std::unique_ptr<ExternalMethod> of_items;
  std::unique_ptr<ExternalMethod> of_partials;
};

// One call of Reduce, over at least one index.
class Reduction::Invocation {
 public:
  Invocation(State& state, Host& host, std::span<const Value> arguments, int32_t count,
             const LaunchOptions& options)
      : state_(state),
        shape_(state.shape),
        host_(host),
        arguments_(arguments),
        options_(options),
        first_(static_cast<int32_t>(options.first_item)),
        count_(count),
        trips_(std::clamp(count / shape_.runs, 1, shape_.max_trips)),
        rows_(std::max(DivideUp(count / shape_.width, trips_), 1)),
        columns_(std::min(shape_.width, count)) {}
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;
  ~Invocation() {
    for (const Value array : arrays_) host_.Release(array);
  }

  absl::Status Prepare() {
    SUNDA_RETURN_IF_ERROR(Allocate(rows_ * columns_));
    SUNDA_RETURN_IF_ERROR(state_.of_items->Prepare(host_, ArgumentsOfItems(), ExtentOfItems()));
    const int32_t partials = rows_ * columns_;
    if (partials == 1) return absl::OkStatus();
    return state_.of_partials->Prepare(
        host_, ArgumentsOfPartials(ReductionKernels::kFirstPartial, partials),
        {DivideUp(partials, shape_.fan_in), 1, 1});
  }

  absl::StatusOr<ReductionOutcome> Run() {
    SUNDA_RETURN_IF_ERROR(Allocate(rows_ * columns_));
    SUNDA_ASSIGN_OR_RETURN(const int32_t started, FoldItems());
    outcome_.started_items = started == rows_ ? count_ : StartOf(started);

    int32_t at = ReductionKernels::kFirstPartial;
    for (int32_t partials = started * columns_; partials > 1 && !outcome_.threw();) {
      SUNDA_RETURN_IF_ERROR(FoldPartials(at, partials));
      at += partials;
      partials = DivideUp(partials, shape_.fan_in);
    }
    if (!outcome_.threw() && Mark(at) != 0) {
      for (size_t i = 0; i < state_.words.size(); ++i) {
        outcome_.words.push_back(host_.LoadElement(arrays_[i], at, state_.words[i]));
      }
    }
    return std::move(outcome_);
  }

 private:
  // How many indices come before the row.
  uint64_t StartOf(uint64_t row) const { return row * trips_ * shape_.width; }

  int32_t Mark(int32_t index) {
    return host_.LoadElement(arrays_[state_.words.size()], index, Kind::kI32).i32();
  }

  // Each stage's partial results follow those of the stage before.
  absl::Status Allocate(int32_t partials) {
    int32_t length = ReductionKernels::kFirstPartial + partials;
    while (partials > 1) length += partials = DivideUp(partials, shape_.fan_in);
    arrays_.reserve(state_.array_classes.size());
    for (const Class* type : state_.array_classes) {
      const Value lengths[] = {Value::I32(arrays_.size() <= state_.words.size() ? length : 1)};
      const Completion made = host_.NewArray(*type, lengths);
      if (made.threw()) {
        host_.Release(made.exception);
        return absl::ResourceExhaustedError(absl::StrCat(
            state_.signature.name, ": the host has no room for ", length, " partial results"));
      }
      arrays_.push_back(made.value);
    }
    return absl::OkStatus();
  }

  // As runtime/launch/reduction_kernels.h lists them.
  std::vector<Value> Arguments(size_t arrays, const std::array<int32_t, 4>& numbers) const {
    std::vector<Value> all;
    all.reserve(arguments_.size() + arrays + numbers.size() + 1);
    all.assign(arguments_.begin(), arguments_.end());
    for (size_t i = 0; i < arrays; ++i) all.push_back(arrays_[i]);
    for (const int32_t number : numbers) all.push_back(Value::I32(number));
    return all;
  }

  std::vector<Value> ArgumentsOfItems() const {
    return Arguments(arrays_.size(), {first_, count_, trips_, ReductionKernels::kFirstPartial});
  }

  std::vector<Value> ArgumentsOfPartials(int32_t first, int32_t count) const {
    return Arguments(state_.words.size() + 1, {first, count, shape_.fan_in, first + count});
  }

  Extent ExtentOfItems() const {
    return state_.is_interleaved() ? Extent{columns_, rows_, 1} : Extent{rows_, 1, 1};
  }

  // Gives the number of runs that it started.
  absl::StatusOr<uint64_t> Launch(ExternalMethod& kernel, std::span<const Value> arguments,
                                  Extent extent, LaunchOptions options) {
    options.work_arrays = arrays_;
    SUNDA_ASSIGN_OR_RETURN(const Outcome part, kernel.Launch(host_, arguments, extent, options));
    AddCosts(outcome_, part);
    outcome_.exception = part.exception;
    outcome_.failed_item = first_ + StartOf(std::min<uint64_t>(part.failed_item, rows_ - 1));
    for (const uint64_t run : part.handed_back) HandBack(run);
    if (part.obstacle != Obstacle::kNone) outcome_.obstacle = part.obstacle;
    return part.started_items;
  }

  // The run has left no partial result.
  void HandBack(uint64_t run) {
    const uint64_t row = run / columns_;
    const uint64_t end = std::cmp_equal(row + 1, rows_) ? count_ : StartOf(row + 1);
    for (uint64_t offset = StartOf(row) + run % columns_; offset < end; offset += shape_.width) {
      outcome_.handed_back.push_back(first_ + offset);
    }
  }

  // For what follows the first launch, when it is too late to refuse.
  absl::Status Complete(ExternalMethod& kernel, std::vector<Value> arguments, Extent extent,
                        uint64_t first_item) {
    LaunchOptions options = options_;
    options.first_item = first_item;
    options.may_stop_early = false;
    options.sharing = {};
    absl::Status status = Launch(kernel, arguments, extent, options).status();
    if (status.ok() || absl::IsDataLoss(status)) return status;
    outcome_.interruption.Update(status);
    Interpreter interpreter(*state_.kernels, host_,
                            state_.matches_host_math ? HostMath(*state_.kernels, host_) : nullptr);
    const size_t x = arguments.size();
    arguments.resize(x + kernel.dimensions(), Value::I32(extent[1] - 1));
    for (auto run = static_cast<int32_t>(first_item % extent[0]);
         run < extent[0] && !outcome_.threw(); ++run, ++outcome_.host_items) {
      arguments[x] = Value::I32(run);
      outcome_.exception = interpreter.Run(kernel.method(), arguments).exception;
    }
    return absl::OkStatus();
  }

  // Gives the number of rows that have run, all in full.
  absl::StatusOr<int32_t> FoldItems() {
    ExternalMethod& kernel = *state_.of_items;
    const std::vector<Value> arguments = ArgumentsOfItems();
    LaunchOptions options = options_;
    options.first_item = options.sharing.max_items = 0;
    options.sharing.hands_back &= state_.is_interleaved();
    SUNDA_ASSIGN_OR_RETURN(const uint64_t runs,
                           Launch(kernel, arguments, ExtentOfItems(), options));
    const int32_t started = DivideUp(static_cast<int32_t>(runs), columns_);
    if (!state_.is_interleaved()) return started;
    if (runs % columns_ != 0 && !outcome_.threw()) {
      SUNDA_RETURN_IF_ERROR(CompleteRow(arguments, started, runs));
    }
    std::ranges::sort(outcome_.handed_back);
    if (const int32_t mark = Mark(0); mark != 0) {
      if (outcome_.threw()) host_.Release(outcome_.exception);
      outcome_.exception = host_.LoadElement(arrays_.back(), 0, Kind::kRef);
      outcome_.failed_item = first_ + mark - 1;
    }
    return started;
  }

  // The indices that have started must be a prefix.
  absl::Status CompleteRow(const std::vector<Value>& arguments, int32_t rows, uint64_t run) {
    const Extent extent = {columns_, rows, 1};
    if (!options_.sharing.hands_back) return Complete(*state_.of_items, arguments, extent, run);
    LaunchOptions options = options_;
    options.first_item = run;
    options.sharing.max_items = 0;
    options.sharing.max_time = {};
    const absl::StatusOr<uint64_t> started = Launch(*state_.of_items, arguments, extent, options);
    if (absl::IsDataLoss(started.status())) return started.status();
    for (run += started.value_or(0); run % columns_ != 0; ++run) HandBack(run);
    return absl::OkStatus();
  }

  absl::Status FoldPartials(int32_t first, int32_t count) {
    return Complete(*state_.of_partials, ArgumentsOfPartials(first, count),
                    {DivideUp(count, shape_.fan_in), 1, 1}, 0);
  }

  State& state_;
  const Shape& shape_;
  Host& host_;
  const std::span<const Value> arguments_;
  const LaunchOptions& options_;
  const int32_t first_;
  const int32_t count_;
  const int32_t trips_;
  const int32_t rows_;
  const int32_t columns_;
  std::vector<Value> arrays_;  // As State::array_classes.
  ReductionOutcome outcome_;
};

absl::StatusOr<std::unique_ptr<Reduction>> Reduction::Install(Program& program,
                                                              const Reducer& reducer,
                                                              const std::shared_ptr<Device>& device,
                                                              InstallOptions options) {
  if (device == nullptr) return absl::InvalidArgumentError("there is no device to install on");
  auto state = std::make_unique<State>(ShapeFor(reducer, *device));
  state->signature = {.name = reducer.name, .parameters = reducer.parameters};
  state->words = reducer.words;
  state->matches_host_math = options.policy.matches_host_math;
  SUNDA_ASSIGN_OR_RETURN(state->kernels,
                         ReductionKernels::Write(program, reducer, state->shape.width));

  std::vector<Kind> elements = reducer.words;
  elements.push_back(Kind::kI32);
  if (state->is_interleaved()) elements.push_back(Kind::kRef);
  for (const Kind element : elements) {
    state->array_classes.push_back(
        reducer.array_class
            ? &reducer.array_class(element)
            : &state->own_classes.emplace_back(std::string(NameOf(element)) + "[]", element));
  }

  ReductionKernels& kernels = *state->kernels;
  options.dimensions = state->is_interleaved() ? 2 : 1;
  SUNDA_ASSIGN_OR_RETURN(state->of_items,
                         ExternalMethod::Install(kernels, kernels.of_items(), device, options));
  options.dimensions = 1;
  options.warm_up_items = 0;
  SUNDA_ASSIGN_OR_RETURN(state->of_partials,
                         ExternalMethod::Install(kernels, kernels.of_partials(), device, options));
  return std::unique_ptr<Reduction>(new Reduction(std::move(state)));
}

Reduction::Reduction(std::unique_ptr<State> state) : state_(std::move(state)) {}
Reduction::~Reduction() = default;

absl::StatusOr<int32_t> Reduction::Check(Host& host, std::span<const Value> arguments, int32_t end,
                                         const LaunchOptions& options) const {
  SUNDA_RETURN_IF_ERROR(CheckArguments(state_->signature, 0, arguments, host));
  if (std::cmp_less(end, options.first_item)) {
    return absl::InvalidArgumentError(absl::StrCat(state_->signature.name,
                                                   ": the indices start at ", options.first_item,
                                                   ", and cannot end at ", end));
  }
  const uint64_t count = end - options.first_item;
  const uint64_t most = options.sharing.max_items;
  return static_cast<int32_t>(most != 0 ? std::min(most, count) : count);
}

absl::StatusOr<ReductionOutcome> Reduction::Reduce(Host& host, std::span<const Value> arguments,
                                                   int32_t end, const LaunchOptions& options) {
  SUNDA_ASSIGN_OR_RETURN(const int32_t count, Check(host, arguments, end, options));
  if (count == 0) return ReductionOutcome{};
  return Invocation(*state_, host, arguments, count, options).Run();
}

absl::Status Reduction::Prepare(Host& host, std::span<const Value> arguments, int32_t end,
                                const LaunchOptions& options) {
  SUNDA_ASSIGN_OR_RETURN(const int32_t count, Check(host, arguments, end, options));
  if (count == 0) return absl::OkStatus();
  return Invocation(*state_, host, arguments, count, options).Prepare();
}

const ExternalMethod& Reduction::first_stage() const { return *state_->of_items; }

}  // namespace sunda
