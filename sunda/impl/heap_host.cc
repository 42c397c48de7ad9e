#include "sunda/impl/heap_host.h"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "sunda/impl/draft.h"
#include "sunda/impl/module_tables.h"

namespace sunda::inline v1 {
namespace {

ErrorCode CodeOf(Trap trap) {
  switch (trap) {
    case Trap::kNullPointer: return ErrorCode::kNullReference;
    case Trap::kOutOfBounds: return ErrorCode::kOutOfBounds;
    case Trap::kDivisionByZero: return ErrorCode::kDivisionByZero;
    case Trap::kStackOverflow: return ErrorCode::kStackOverflow;
    default: return ErrorCode::kHost;
  }
}

[[gnu::cold, gnu::noinline]] absl::Status WrongType(ValueType wanted, ValueType given) {
  return absl::InvalidArgumentError(
      absl::StrCat("must be ", wanted.ToString(), ", not ", given.ToString()));
}

}  // namespace

HeapObject::~HeapObject() {
  const HeapHost::Turn turn(*host);
  host->Release(handle);
}

HeapHost::Turn::Turn(HeapHost& host, const Device* device)
    : host_(host),
      lock_(host.mutex_),
      outer_device_(std::exchange(host.device_, device)),
      outer_loans_(host.loans_.size()) {}

HeapHost::Turn::~Turn() {
  for (std::vector<Value>& loans = host_.loans_; loans.size() > outer_loans_; loans.pop_back()) {
    host_.Release(loans.back());
  }
  host_.device_ = outer_device_;
}

absl::StatusOr<Value> HeapHost::Turn::Import(const Datum& datum, ValueType type) {
  if (!type.has_values() || !type.Accepts(datum.type_)) return WrongType(type, datum.type_);
  if (!type.is_reference() || datum.is_null()) return datum.value_;
  SUNDA_ASSIGN_OR_RETURN(const Value handle, host_.NewHandle(datum));
  return host_.loans_.emplace_back(handle);
}

absl::Status HeapHost::Turn::Finish() {
  host_.cache().Flush();
  const absl::Status lost = std::exchange(host_.cache().status(), {});
  if (lost.ok()) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat(
      lost.message(), "\n  the host could not reach a buffer, so results may be wrong"));
}

std::shared_ptr<HeapHost> HeapHost::Of(const Datum& datum) {
  return datum.object_ ? datum.object_->host : nullptr;
}

std::shared_ptr<HeapHost> HeapHost::Share() {
  was_shared_.store(true, std::memory_order_relaxed);
  return shared_from_this();
}

// The array for a buffer on a GPU has its address there, which serves only to find overlaps.
absl::StatusOr<Value> HeapHost::NewHandle(const Datum& datum) {
  if (datum.object_) {
    if (datum.object_->host.get() != this) return absl::InvalidArgumentError("is in another heap");
    return Duplicate(datum.object_->handle);
  }
  absl::StatusOr<Value> array =
      Wrap(datum.type_.element().kind(), std::bit_cast<void*>(datum.value_.bits), datum.length_);
  if (!array.ok()) {
    return absl::InvalidArgumentError(absl::StrCat("is no good: ", array.status().message()));
  }
  if (datum.buffer_) buffers_[array->bits] = datum.buffer_;
  return array;
}

Datum HeapHost::Export(Value value, ValueType type) {
  Datum datum;
  datum.type_ = type;
  if (!type.is_reference()) {
    datum.value_ = value;
  } else if (value.bits != 0) {
    datum.object_ = std::make_shared<HeapObject>(Share(), value);
    datum.length_ = type.is_array() ? Length(value) : 0;
  }
  return datum;
}

absl::Status HeapHost::ExportException(Value exception) {
  const PlainException& thrown = ExceptionOf(exception);
  const Cause& cause = causes_[exception.bits];
  Failure failure = {cause.code, thrown.message};
  if (!thrown.frames.empty()) {
    failure.file = thrown.frames[0].method->source_file;
    failure.line = thrown.frames[0].line;
  }
  if (cause.passed_on) failure = *cause.passed_on;
  absl::Status status = ToStatus(failure, thrown.ToString().substr(failure.message.size()));
  Release(exception);
  return status;
}

void HeapHost::Forget(Value object) {
  if (!buffers_.empty()) buffers_.erase(object.bits);
  if (!causes_.empty()) causes_.erase(object.bits);
}

Completion HeapHost::Call(const Method& method, std::span<const Value> arguments) {
  const Function* function = ModuleTables::Of(module_).HostFunction(method);
  if (function == nullptr) return PlainHost::Call(method, arguments);
  const absl::StatusOr<Value> result = CallBack(*function, arguments);
  if (result.ok()) return {*result};

  std::string message(result.status().message());
  std::optional<Failure> failure = FailureOf(result.status());
  if (failure) {
    // The frames of this launch will follow those of the inner one.
    const size_t trace = ToStatus(*failure, "").message().size();
    message = failure->message + message.substr(std::min(trace, message.size()));
  }
  const Completion thrown = Throw(std::move(message));
  causes_[thrown.exception.bits].passed_on = std::move(failure);
  return thrown;
}

absl::StatusOr<Value> HeapHost::CallBack(const Function& function,
                                         std::span<const Value> arguments) {
  std::vector<Datum> data;
  for (const ValueType type : function.parameter_types) {
    const Value value = arguments[data.size()];
    data.push_back(Export(type.is_reference() && value.bits != 0 ? Duplicate(value) : value, type));
  }
  // The callback may use the buffers by other means. A loss is for this turn to report, not its.
  cache().Flush();
  SUNDA_RETURN_IF_ERROR(cache().status());
  Heap heap(Share());
  SUNDA_ASSIGN_OR_RETURN(const Datum result, function.callback(heap, data));
  if (function.result_type == kVoid) return Value();

  Turn turn(*this);
  const absl::StatusOr<Value> value = turn.Import(result, function.result_type);
  if (!value.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the result of ", function.name, " ", value.status().message()));
  }
  return function.result_type.is_reference() && value->bits != 0 ? Duplicate(*value) : *value;
}

Value HeapHost::MakeException(const Method& method, TrapInfo trap, std::span<const Value> details) {
  const std::optional<ErrorCode> code = library::TaggedError(trap);
  const std::optional<std::string> message =
      code ? ModuleTables::Of(module_).MessageOf(*code) : std::nullopt;
  const Value exception =
      message ? Throw(*message).exception : PlainHost::MakeException(method, trap, details);
  causes_[exception.bits].code = code.value_or(CodeOf(trap.trap));
  return exception;
}

absl::Status HeapHost::Pin(std::span<PinnedArray> arrays) {
  for (const PinnedArray& pinned : arrays) {
    const auto* const found = OnGpu(pinned.array);
    if (found == nullptr) continue;
    const BufferMemory& buffer = **found;
    if (buffer.device->name() != device_->name()) {
      return absl::InvalidArgumentError(absl::StrCat("a kernel on ", std::string(device_->name()),
                                                     " cannot use a buffer of ",
                                                     std::string(buffer.device->name())));
    }
  }
  return ResidentHost::Pin(arrays);
}

const std::shared_ptr<const BufferMemory>* HeapHost::OnGpu(Value array) const {
  if (buffers_.empty()) return nullptr;
  const auto found = buffers_.find(array.bits);
  return found == buffers_.end() || found->second->gpu == nullptr ? nullptr : &found->second;
}

ResidentArray HeapHost::FindResident(Value array) {
  const auto* const found = OnGpu(array);
  if (found == nullptr) return {};
  const BufferMemory& buffer = **found;
  // The cache may outlive the handle, so it keeps the whole buffer alive.
  return {{*found, buffer.gpu.get()}, buffer.element_bytes(), buffer.length};
}

}  // namespace sunda::inline v1
