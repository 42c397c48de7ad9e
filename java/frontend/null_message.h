// The message that HotSpot gives a NullPointerException (JEP 358), such as
//   Cannot load from int array because "rows[i]" is null

#ifndef SUNDA_JAVA_FRONTEND_NULL_MESSAGE_H_
#define SUNDA_JAVA_FRONTEND_NULL_MESSAGE_H_

#include <cstdint>
#include <string>

#include "graph/symbols.h"
#include "java/frontend/class_file.h"
#include "java/frontend/constant_pool.h"

namespace sunda::jvm {

// In modified UTF-8. `code` has been translated, and `bci` is the tag of a kNullPointer Check.
std::string NullPointerMessage(const Method& method, bool is_static, const ConstantPool& pool,
                               const Code& code, uint32_t bci);

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_NULL_MESSAGE_H_
