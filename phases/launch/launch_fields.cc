#include "phases/launch/launch_fields.h"

namespace sunda {

NodeId ReadBeforeLaunch(Builder& b, Compilation& compilation, LaunchInvariants& invariants,
                        NodeId object, const Field& field) {
  const Type type = TypeOf(field.type.kind);
  const NodeId read = b.Floating(object == kNoNode ? Op::kLaunchStatic : Op::kLaunchField, type,
                                 object, kNoNode, kNoNode, ToPayload(field));
  b.Narrow(read, Stamp::Of(field.type.kind));
  PrologueBuilder& prologue = compilation.prologue;
  if (!IsInteger(type) || !prologue.may_assume() || !compilation.is_constant_field ||
      !compilation.is_constant_field(field)) {
    return read;
  }
  return b.Constant(type, prologue.AssumeSampleValue(invariants.StepOf(read)));
}

}  // namespace sunda
