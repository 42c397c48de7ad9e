// Field and method descriptors (JVMS 4.3), such as "[F" and "(I[F)V".

#ifndef SUNDA_JAVA_FRONTEND_DESCRIPTOR_H_
#define SUNDA_JAVA_FRONTEND_DESCRIPTOR_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/symbols.h"

namespace sunda::jvm {

// A method descriptor, cut into field descriptors that point into it.
struct MethodDescriptor {
  std::vector<std::string_view> parameters;
  std::string_view result;  // "V" for void.
};

absl::StatusOr<MethodDescriptor> ParseMethodDescriptor(std::string_view descriptor);

// The type that a well-formed field descriptor, or "V", stands for. boolean is Kind::kBoolean,
// byte is kI8 and char is kU16.
Declared DeclaredOf(std::string_view descriptor);

// How many locals a value takes.
constexpr int SlotsOf(Declared type) { return Is64Bit(TypeOf(type.kind)) ? 2 : 1; }

// Fills in the method's parameters and result.
absl::Status SetSignature(std::string_view descriptor, bool has_receiver, Method& method);

// A field descriptor as Java source spells it: "[Ljava/lang/String;" is "java.lang.String[]".
std::string SourceNameOf(std::string_view descriptor);

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_DESCRIPTOR_H_
