// A function that is installed on a device, and called like any other.
//
//   using Saxpy = Callable<void(float, std::span<const float>, std::span<float>)>;
//   absl::StatusOr<Saxpy> saxpy = Saxpy::Install(function, device);
//   absl::Status status = saxpy->Launch(y.size(), 2, x, y);
//
// A signature has scalars, and std::spans of them for arrays. For a span the caller passes any
// adjacent elements, or a Buffer. Functions that take or give records are run as an Executable, and
// executable.h says what a launch guarantees.

#ifndef SUNDA_SUNDA_CALLABLE_H_
#define SUNDA_SUNDA_CALLABLE_H_

#include <array>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "sunda/buffer.h"
#include "sunda/datum.h"
#include "sunda/executable.h"

namespace sunda::inline v1 {

// What the caller passes for a parameter that the signature gives as T.
template <typename T>
struct Argument : Datum {
  static_assert(Scalar<T>, "a parameter is a bool, a number or a std::span of either");
  static constexpr ValueType kType = kTypeOf<T>;

  Argument(T scalar) : Datum(scalar) {}  // NOLINT(google-explicit-constructor)
};

template <Scalar T>
struct Argument<std::span<T>> : Datum {
  static constexpr ValueType kType =
      std::is_const_v<T> ? ConstArrayOf(kTypeOf<T>) : ArrayOf(kTypeOf<T>);

  // NOLINTBEGIN(google-explicit-constructor,bugprone-forwarding-reference-overload)
  template <ScalarRange Elements>
    requires std::is_convertible_v<Elements, std::span<T>>
  Argument(Elements&& elements) : Datum(std::span<T>(std::forward<Elements>(elements))) {}
  Argument(const Buffer<std::remove_const_t<T>>& buffer) : Datum(buffer) {}
  // NOLINTEND(google-explicit-constructor,bugprone-forwarding-reference-overload)
};

template <typename Signature>
class Callable;

// The function's parameters are these, and then an i32 for each index of a launch. Copies share the
// compiled code, and any number of threads may use one at once.
template <typename R, typename... Parameters>
class Callable<R(Parameters...)> {
 public:
  // kInvalidArgument if the function has another type.
  static absl::StatusOr<Callable> Install(const Function& function,
                                          const std::shared_ptr<Device>& device,
                                          const Options& options = {}) {
    if (absl::Status status = Check(function); !status.ok()) return status;
    const auto dimensions = static_cast<int>(function.parameters.size() - sizeof...(Parameters));
    return Typed(Executable::Install(function, device, dimensions, options));
  }

  // As Executable::InstallReduction, for Reduce. The signature is that of `item`.
  static absl::StatusOr<Callable> InstallReduction(const Function& item, const Function& combine,
                                                   Commutes commutes,
                                                   const std::shared_ptr<Device>& device,
                                                   const Options& options = {}) {
    if (absl::Status status = Check(item); !status.ok()) return status;
    return Typed(Executable::InstallReduction(item, combine, commutes, device, options));
  }

  // Runs a work item for each index of `range`, and waits for them.
  absl::Status Launch(Range range, const Argument<Parameters>&... arguments) const {
    return executable_.Run(Data(arguments...), range).status();
  }

  // The same without waiting, as Executable::Start.
  [[nodiscard]] std::future<absl::StatusOr<Result>> Start(
      Range range, const Argument<Parameters>&... arguments) const {
    return executable_.Start({static_cast<const Datum&>(arguments)...}, range);
  }

  // Calls a function that has no indices. Gives an absl::Status, or an absl::StatusOr<R>.
  auto operator()(const Argument<Parameters>&... arguments) const {
    const absl::StatusOr<Value> result = Call(arguments...);
    if constexpr (std::is_void_v<R>) {
      return result.status();
    } else {
      return result.ok() ? absl::StatusOr<R>(FromValue<R>(*result)) : result.status();
    }
  }

  // Runs a reduction. An empty range gives nothing.
  template <Scalar T = R>
  absl::StatusOr<std::optional<T>> Reduce(Range range,
                                          const Argument<Parameters>&... arguments) const {
    if (!executable_.is_reduction()) {
      return absl::InvalidArgumentError(executable_.function().name +
                                        " is not installed as a reduction");
    }
    const absl::StatusOr<Result> result = executable_.Run(Data(arguments...), range);
    if (!result.ok()) return result.status();
    return result->value.As<T>();
  }

  // The untyped form, whose Run also says how many items deoptimized.
  const Executable& executable() const { return executable_; }

 private:
  explicit Callable(const Executable& executable) : executable_(executable) {}

  static absl::Status Check(const Function& function) {
    ValueType result;
    if constexpr (!std::is_void_v<R>) result = kTypeOf<R>;
    const std::array<ValueType, sizeof...(Parameters)> types = {Argument<Parameters>::kType...};
    return CheckSignature(function, types, result);
  }

  static absl::StatusOr<Callable> Typed(const absl::StatusOr<Executable>& executable) {
    if (!executable.ok()) return executable.status();
    return Callable(*executable);
  }

  absl::StatusOr<Value> Call(const Argument<Parameters>&... arguments) const {
    if constexpr ((Scalar<Parameters> && ...)) {
      return executable_.CallWithScalars(
          std::array<Value, sizeof...(Parameters)>{arguments.value_...});
    } else {
      const absl::StatusOr<Result> result = executable_.Call(Data(arguments...));
      return result.ok() ? absl::StatusOr<Value>(result->value.value_) : result.status();
    }
  }

  template <Scalar T>
  static T FromValue(Value value) {
    if constexpr (std::is_same_v<T, float>) return value.f32();
    return std::is_same_v<T, double> ? static_cast<T>(value.f64()) : static_cast<T>(value.i64());
  }

  static std::array<Datum, sizeof...(Parameters)> Data(const Argument<Parameters>&... arguments) {
    return {static_cast<const Datum&>(arguments)...};
  }

  Executable executable_;
};

}  // namespace sunda::inline v1

#endif  // SUNDA_SUNDA_CALLABLE_H_
