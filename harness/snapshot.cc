#include "harness/snapshot.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <iterator>
#include <utility>

#include "runtime/support/element_type.h"

namespace sunda {
namespace {

bool IsFloating(Kind kind) { return IsFloat(TypeOf(kind)); }

double AsDouble(Datum datum) {
  return datum.kind == Kind::kF32 ? datum.value.f32() : datum.value.f64();
}

double LargestFloat(const Snapshot& snapshot) {
  double largest = 0;
  const auto consider = [&](Datum datum) {
    if (IsFloating(datum.kind) && std::isfinite(AsDouble(datum))) {
      largest = std::max(largest, std::abs(AsDouble(datum)));
    }
  };
  std::ranges::for_each(snapshot.arguments, consider);
  consider(snapshot.result);
  for (const ObjectImage& object : snapshot.objects) {
    for (size_t i = 0; i < object.size(); ++i) consider(object[i]);
  }
  return largest;
}

std::string Describe(const Snapshot& snapshot, Datum datum) {
  if (datum.kind != Kind::kRef) return ToString(datum);
  if (!datum.is_object()) return "null";
  const ObjectImage& object = snapshot.ObjectOf(datum);
  if (object.text) return "the " + object.type + " \"" + *object.text + "\"";
  if (object.element == Kind::kVoid) return "an object of class " + object.type;
  const std::string type =
      object.has_primitives() ? std::string(NameOf(object.element)) + "[]" : object.type;
  return "an array " + type + " of length " + std::to_string(object.size());
}

// Walks the actual snapshot breadth first. Each of its objects is paired with the object at the
// same place in the expected snapshot, and in the alternative; meeting it elsewhere tests identity.
class Comparison {
 public:
  Comparison(const Snapshot& actual, const Snapshot& expected, const Leeway& leeway)
      : actual_(actual),
        slack_(leeway.tolerance > 0 ? leeway.tolerance * LargestFloat(expected) : 0),
        is_reached_(actual.objects.size() + 1) {
    for (const Snapshot* answer : {&expected, leeway.alternative}) {
      if (answer == nullptr) continue;
      answers_.push_back({answer, std::vector<uint64_t>(actual.objects.size() + 1),
                          std::vector<bool>(answer->objects.size() + 1)});
    }
  }

  std::optional<std::string> Run() {
    for (size_t i = 0; i <= actual_.arguments.size(); ++i) {
      const auto root_of = [&](const Snapshot& snapshot) {
        return i < snapshot.arguments.size() ? snapshot.arguments[i] : snapshot.result;
      };
      Options options;
      for (size_t a = 0; a < answers_.size(); ++a) options[a] = root_of(*answers_[a].snapshot);
      if (!Accept({root_of(actual_), kRoot, i}, options)) return difference_;
    }
    size_t root = actual_.arguments.size();
    for (const auto& [name, datum] : actual_.statics) {
      ++root;
      Options options;
      for (size_t a = 0; a < answers_.size(); ++a) {
        const auto& statics = answers_[a].snapshot->statics;
        if (statics.contains(name)) options[a] = statics.at(name);
      }
      if (options[0] && !Accept({datum, kRoot, root}, options)) return difference_;
    }
    for (size_t next = 0; next < reached_.size(); ++next) {
      if (!AcceptParts(next)) return difference_;
    }
    return std::nullopt;
  }

 private:
  static constexpr size_t kRoot = SIZE_MAX;

  struct Answer {
    const Snapshot* snapshot;
    std::vector<uint64_t> partner;  // By actual reference; 0 if it has none.
    std::vector<bool> is_taken;     // By this snapshot's reference.
  };

  struct Place {
    Datum datum;
    size_t holder;  // In `reached_`.
    size_t index;
  };

  // What each answer has at a place, if it has the place.
  using Options = std::array<std::optional<Datum>, 2>;

  bool AcceptParts(size_t holder) {
    const Datum reference = reached_[holder].datum;
    const ObjectImage& object = actual_.ObjectOf(reference);
    std::array<const ObjectImage*, 2> partners = {};
    for (size_t a = 0; a < answers_.size(); ++a) {
      const uint64_t partner = answers_[a].partner[reference.value.bits];
      if (partner == 0) continue;
      partners[a] = &answers_[a].snapshot->ObjectOf({Kind::kRef, {partner}});
      if (object.has_primitives() && object.elements == partners[a]->elements) return true;
    }
    for (size_t i = 0; i < object.size(); ++i) {
      Options options;
      for (size_t a = 0; a < partners.size(); ++a) {
        if (partners[a] != nullptr) options[a] = (*partners[a])[i];
      }
      if (!Accept({object[i], holder, i}, options)) return false;
    }
    return true;
  }

  bool Accept(const Place& place, const Options& options) {
    bool is_right = false;
    for (size_t a = 0; a < answers_.size(); ++a) {
      if (options[a] && Match(place.datum, *options[a], answers_[a])) is_right = true;
    }
    if (!is_right) {
      const size_t a = options[0] ? 0 : 1;
      const std::string is = Describe(actual_, place.datum);
      const std::string should = Describe(*answers_[a].snapshot, *options[a]);
      difference_ = PathOf(place) + " is " + is + ", but should be " +
                    (is == should ? "another one" : should);
    } else if (place.datum.is_object() && !is_reached_[place.datum.value.bits]) {
      is_reached_[place.datum.value.bits] = true;
      reached_.push_back(place);
    }
    return is_right;
  }

  bool Match(Datum actual, Datum expected, Answer& answer) const {
    if (actual.kind != expected.kind) return false;
    if (!actual.is_object() || !expected.is_object()) {
      if (actual.value == expected.value) return true;
      if (!IsFloating(actual.kind)) return false;
      const double a = AsDouble(actual), b = AsDouble(expected);
      return (std::isnan(a) && std::isnan(b)) || std::abs(a - b) < slack_;
    }
    uint64_t& partner = answer.partner[actual.value.bits];
    if (partner != 0 || answer.is_taken[expected.value.bits]) return partner == expected.value.bits;
    const ObjectImage& a = actual_.ObjectOf(actual);
    const ObjectImage& b = answer.snapshot->ObjectOf(expected);
    if (a.type != b.type || a.element != b.element || a.size() != b.size() || a.text != b.text ||
        a.original != b.original) {
      return false;
    }
    partner = expected.value.bits;
    answer.is_taken[partner] = true;
    return true;
  }

  // The arguments come first, then the result, then the static fields.
  std::string NameOfRoot(size_t index) const {
    const size_t result = actual_.arguments.size();
    if (index < result) return "argument " + std::to_string(index + 1);
    if (index == result) return "the result";
    return std::next(actual_.statics.begin(), static_cast<ptrdiff_t>(index - result - 1))->first;
  }

  std::string PathOf(Place place) const {
    std::vector<std::string> steps;
    for (; place.holder != kRoot; place = reached_[place.holder]) {
      const ObjectImage& holder = actual_.ObjectOf(reached_[place.holder].datum);
      steps.push_back(holder.element == Kind::kVoid ? "." + holder.field_names[place.index]
                                                    : "[" + std::to_string(place.index) + "]");
    }
    std::string path = NameOfRoot(place.index);
    for (size_t i = steps.size(); i-- > 0;) path += steps[i];
    return path;
  }

  const Snapshot& actual_;
  double slack_;
  std::vector<Answer> answers_;
  std::vector<bool> is_reached_;  // By reference.
  std::vector<Place> reached_;
  std::string difference_;
};

}  // namespace

size_t ObjectImage::size() const {
  return has_primitives() ? elements.size() / SizeOf(element) : parts.size();
}

Datum ObjectImage::operator[](size_t index) const {
  if (!has_primitives()) return parts[index];
  uint64_t raw = 0;
  WithElementType(SizeOf(element), [&]<typename T>(T bits) {
    std::memcpy(&bits, &elements[index * sizeof(T)], sizeof(T));
    raw = bits;
  });
  return {element, Value::Stored(element, raw)};
}

void ObjectImage::Append(Datum datum) {
  if (!has_primitives()) {
    parts.push_back(datum);
    return;
  }
  const auto* bytes = reinterpret_cast<const std::byte*>(&datum.value.bits);
  elements.insert(elements.end(), bytes, bytes + SizeOf(element));
}

Datum Snapshot::Add(ObjectImage object) {
  objects.push_back(std::move(object));
  return {Kind::kRef, {objects.size()}};
}

std::string ToString(Datum primitive) {
  std::array<char, 32> room;
  return std::string(ToChars(primitive, room));
}

std::string_view ToChars(Datum primitive, std::array<char, 32>& room) {
  if (primitive.kind == Kind::kVoid) return "nothing";
  if (primitive.kind == Kind::kBoolean) return primitive.value.bits != 0 ? "true" : "false";
  const auto digits_of = [&](auto number) {
    return std::string_view(room.data(), std::to_chars(room.begin(), room.end(), number).ptr);
  };
  if (!IsFloating(primitive.kind)) return digits_of(primitive.value.i64());
  const double number = AsDouble(primitive);
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  const std::string_view digits =
      primitive.kind == Kind::kF32 ? digits_of(primitive.value.f32()) : digits_of(number);
  if (std::ranges::any_of(digits, [](char c) { return c == '.' || c == 'e'; })) return digits;
  return {room.data(), std::copy_n(".0", 2, &room[digits.size()])};
}

std::optional<std::string> FindDifference(const Snapshot& actual, const Snapshot& expected,
                                          const Leeway& leeway) {
  const auto thrown = [](const Snapshot& snapshot) {
    return snapshot.exception ? snapshot.exception->summary : "nothing";
  };
  if (thrown(actual) != thrown(expected)) {
    return "the call threw " + thrown(actual) + ", but should throw " + thrown(expected);
  }
  return Comparison(actual, expected, leeway).Run();
}

}  // namespace sunda
