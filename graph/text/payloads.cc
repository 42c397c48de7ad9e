#include "graph/text/payloads.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "graph/text/words.h"

namespace sunda::text {

size_t PayloadLength(const Statement& statement) {
  const std::vector<Operand>& operands = statement.operands;
  if (operands.empty() || statement.is_subscript || statement.op == Op::kConstant ||
      InfoOf(statement.op).payload == Payload::kNone) {
    return 0;
  }
  const bool has_class = statement.op == Op::kFrameState && operands.size() > 1 &&
                         operands[0].text == kResumeNames[ResumePoint::kObject];
  return has_class ? 2 : 1;
}

absl::Status PayloadReader::Fail(std::string_view message) const {
  return ErrorAt(file_name_, line_, message);
}

absl::StatusOr<uint32_t> PayloadReader::Number(const std::string& text) const {
  uint32_t number = 0;
  if (text.empty() || absl::SimpleAtoi(text, &number)) return number;
  return Fail("expected a number, found " + text);
}

absl::StatusOr<uint8_t> PayloadReader::OneOf(std::span<const std::string_view> names,
                                             const Atom& atom) const {
  const auto found = std::ranges::find(names, atom.text);
  if (found != names.end()) return static_cast<uint8_t>(found - names.begin());
  return Fail(atom.text + " is none of " +
              absl::StrJoin(std::vector<std::string>(names.begin(), names.end()), ", "));
}

absl::StatusOr<uint64_t> PayloadReader::Read(const Statement& statement) {
  line_ = statement.line;
  const Operand& first = statement.operands[0];
  const Payload sort = InfoOf(statement.op).payload;
  if (!first.arguments.empty() && sort != Payload::kAccess && sort != Payload::kMethod) {
    return Fail(first.text + " takes no arguments");
  }
  switch (sort) {
    case Payload::kIndex: return Number(first.text);
    case Payload::kAddress: {
      uint64_t address = 0;
      if (absl::SimpleAtoi(first.text, &address)) return address;
      return Fail("expected an address, found " + first.text);
    }
    case Payload::kAccess: return ReadAccess(first);
    case Payload::kExit: return ReadExit(first);
    case Payload::kResumePoint: return ReadResumePoint(statement);
    case Payload::kTrap: {
      SUNDA_ASSIGN_OR_RETURN(const uint8_t trap, OneOf(kTrapNames, first));
      SUNDA_ASSIGN_OR_RETURN(const uint32_t tag, Number(first.suffix));
      return ToPayload(TrapInfo{static_cast<Trap>(trap), tag});
    }
    default:
      if (!first.suffix.empty()) return Fail(first.text + " cannot have a suffix");
      return symbols_.Find(sort, first.text, line_);
  }
}

absl::StatusOr<uint64_t> PayloadReader::ReadAccess(const Operand& operand) const {
  const std::optional<Kind> kind = KindNamed(operand.text);
  if (!kind) {
    return Fail("expected the kind of the element first, such as f32, found " + operand.text);
  }
  SUNDA_ASSIGN_OR_RETURN(const uint32_t alias_class, Number(operand.suffix));
  if (operand.arguments.empty()) return ToPayload(Access{*kind, alias_class});
  if (operand.arguments.size() > 1) return Fail("an access has one order");
  SUNDA_ASSIGN_OR_RETURN(const uint8_t order, OneOf(kOrderNames, operand.arguments[0]));
  return ToPayload(Access{*kind, alias_class, static_cast<Order>(order)});
}

absl::StatusOr<uint64_t> PayloadReader::ReadExit(const Atom& atom) {
  SUNDA_ASSIGN_OR_RETURN(const uint8_t cause, OneOf(kExitNames, atom));
  Exit exit{static_cast<ExitCause>(cause)};
  if (exit.cause == ExitCause::kUnsupported) {
    exit.reason = static_cast<uint32_t>(origins_.reasons.size());
    origins_.reasons.push_back(atom.suffix);
  } else {
    SUNDA_ASSIGN_OR_RETURN(exit.reason, Number(atom.suffix));
  }
  return ToPayload(exit);
}

absl::StatusOr<uint64_t> PayloadReader::ReadResumePoint(const Statement& statement) {
  const bool is_virtual = statement.op == Op::kVirtual;
  const Atom& atom = statement.operands[0];
  SUNDA_ASSIGN_OR_RETURN(const uint32_t number, Number(is_virtual ? atom.text : atom.suffix));
  points_.try_emplace(0, 0);
  const uint32_t point = points_.try_emplace(number, points_.size()).first->second;
  origins_.resume_points.resize(points_.size());
  mentions_.resize(points_.size());
  const Statement*& first_virtual = mentions_[point].first_virtual;
  if (is_virtual && first_virtual == nullptr) first_virtual = &statement;
  return point;
}

absl::Status PayloadReader::ReadObject(const Operand& operand, ResumePoint& point) const {
  SUNDA_ASSIGN_OR_RETURN(const uint64_t type, symbols_.Find(Payload::kClass, operand.text, line_));
  point.type = std::bit_cast<const Class*>(type);
  for (const Atom& name : operand.arguments) {
    SUNDA_ASSIGN_OR_RETURN(const uint64_t field, symbols_.Find(Payload::kField, name.text, line_));
    point.fields.push_back(std::bit_cast<const Field*>(field));
  }
  if (point.type->element == Kind::kVoid && point.fields.size() != point.value_count) {
    return Fail(Spell(operand.text) + " needs a value for each field that it lists");
  }
  return absl::OkStatus();
}

absl::Status PayloadReader::Describe(const Statement& statement, uint32_t point,
                                     size_t value_count) {
  SUNDA_ASSIGN_OR_RETURN(const uint8_t sort, OneOf(kResumeNames, statement.operands[0]));
  ResumePoint read{static_cast<ResumePoint::Sort>(sort), static_cast<uint32_t>(value_count)};
  if (point == 0 && read.sort != ResumePoint::kStart) {
    return Fail("resume point 0 is the Start; give this one a number, as in Frame:1");
  }
  if (read.sort == ResumePoint::kFrame) {
    read.live.resize(value_count);
    std::iota(read.live.begin(), read.live.end(), 0);
  } else if (read.sort == ResumePoint::kObject) {
    if (statement.operands.size() < 2) return Fail("an Object needs its class");
    SUNDA_RETURN_IF_ERROR(ReadObject(statement.operands[1], read));
  }
  const auto facts = [](const ResumePoint& p) {
    return std::tie(p.sort, p.value_count, p.type, p.fields);
  };
  ResumePoint& known = origins_.resume_points[point];
  if (std::exchange(mentions_[point].is_described, true) && facts(known) != facts(read)) {
    return Fail("an earlier FrameState describes this resume point otherwise");
  }
  known = std::move(read);
  return absl::OkStatus();
}

absl::Status PayloadReader::Finish() {
  for (size_t point = 0; point < mentions_.size(); ++point) {
    const Statement* use = mentions_[point].first_virtual;
    if (use != nullptr && origins_.resume_points[point].sort != ResumePoint::kObject) {
      line_ = use->line;
      return Fail("no FrameState describes object " + use->operands[0].text);
    }
  }
  return absl::OkStatus();
}

}  // namespace sunda::text
