#include "sunda/types.h"

#include <string>

namespace sunda::inline v1 {

std::string ValueType::ToString() const {
  std::string prefix;
  std::string suffix;
  for (ValueType level = *this; level.is_array(); level = level.element()) {
    if (level.is_const_array()) prefix += "const ";
    suffix += "[]";
  }
  std::string name(NameOf(kind_));
  if (record_ != nullptr) name = record_->name;
  if (kind_ == Kind::kBoolean) name = "bool";
  if (is_unsigned_) name[0] = 'u';
  return prefix + name + suffix;
}

}  // namespace sunda::inline v1
