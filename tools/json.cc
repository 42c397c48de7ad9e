// Numbers go straight between their digits and their own type, never through a double or a tree.

#include "tools/json.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "nlohmann/json.hpp"

namespace sunda::tools {
namespace {

using Json = nlohmann::json;

std::string Quote(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

// The UTF-16 code unit that is all of the well-formed `utf8`.
std::optional<int64_t> OnlyCodeUnit(const std::string& utf8) {
  if (utf8.empty()) return std::nullopt;
  const auto lead = static_cast<uint8_t>(utf8[0]);
  const size_t size = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : 3;
  if (utf8.size() != size) return std::nullopt;
  int64_t unit = size == 1 ? lead : lead & (0x7F >> size);
  for (size_t i = 1; i < size; ++i) unit = unit << 6 | (utf8[i] & 0x3F);
  return unit;
}

class ArgumentReader final : public nlohmann::json_sax<Json> {
 public:
  // `has_moved` if the text's columns are no longer the user's.
  ArgumentReader(const ParameterType& type, Snapshot& snapshot, bool has_moved)
      : type_(type), snapshot_(snapshot), has_moved_(has_moved) {}

  const absl::Status& status() const { return status_; }

  bool null() override { return kind() == Kind::kRef ? Add({}) : Unexpected("null"); }

  bool boolean(bool value) override {
    return kind() == Kind::kBoolean ? Add(Value::Bool(value))
                                    : Unexpected(value ? "true" : "false");
  }

  // Only a number with a minus sign comes here, so a zero is "-0".
  bool number_integer(int64_t value) override {
    return value == 0 && wants_float() ? AddFloat(-0.0) : AddInteger(value);
  }

  bool number_unsigned(uint64_t value) override {
    if (value <= INT64_MAX) return AddInteger(static_cast<int64_t>(value));
    return number_float(static_cast<double>(value), std::to_string(value));
  }

  bool number_float(double value, const std::string& digits) override {
    if (wants_integer() && digits.find_first_of(".eE") == std::string::npos) {
      return OutOfRange(digits);
    }
    if (kind() != Kind::kF32) return kind() == Kind::kF64 ? AddFloat(value) : Unexpected(digits);
    float narrow = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), narrow).ec == std::errc()) {
      return Add(Value::F32(narrow));
    }
    return std::abs(value) < 1 ? AddFloat(std::copysign(0.0, value)) : OutOfRange(digits);
  }

  bool string(std::string& text) override {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    if (wants_float()) {
      if (text == "NaN") return AddFloat(std::numeric_limits<double>::quiet_NaN());
      if (text == "Infinity") return AddFloat(kInfinity);
      if (text == "-Infinity") return AddFloat(-kInfinity);
    } else if (kind() == Kind::kU16) {
      if (const std::optional<int64_t> unit = OnlyCodeUnit(text)) return AddInteger(*unit);
    } else if (rank() == 0 && type_.leaf_is_text) {
      return Add(snapshot_.Add({.type = type_.leaf_name, .text = std::move(text)}).value);
    }
    return Unexpected(text.size() <= 40 ? Quote(text) : "a string");
  }

  bool start_array(size_t /*size*/) override {
    if (rank() == 0) return Unexpected("an array");
    ObjectImage array = {.element = rank() == 1 ? type_.leaf : Kind::kRef};
    if (!array.has_primitives()) array.type = type_.NameAtRank(rank());
    open_.push_back(std::move(array));
    return true;
  }

  bool end_array() override {
    const Datum array = snapshot_.Add(std::move(open_.back()));
    open_.pop_back();
    return Add(array.value);
  }

  bool start_object(size_t /*size*/) override { return Unexpected("an object"); }
  bool key(std::string& /*name*/) override { return false; }
  bool end_object() override { return false; }
  bool binary(Json::binary_t& /*bytes*/) override { return false; }

  bool parse_error(size_t /*position*/, const std::string& token,
                   const Json::exception& error) override {
    constexpr int kNumberOverflow = 406;
    if (error.id == kNumberOverflow) return OutOfRange(token);
    // Leaves out the library's tag in front, and its echo of the input, which has no bound.
    std::string cause = error.what();
    cause = cause.substr(0, cause.find("; last read")).substr(cause.find("] ") + 2);
    if (const size_t column = cause.find(", column "); has_moved_ && column != std::string::npos) {
      cause.erase(column, cause.find(':') - column);
    }
    return Fail("not JSON: " + cause);
  }

 private:
  // Of the value that comes next.
  int rank() const { return type_.rank - static_cast<int>(open_.size()); }
  Kind kind() const { return rank() > 0 ? Kind::kRef : type_.leaf; }
  bool wants_float() const { return IsFloat(TypeOf(kind())); }
  bool wants_integer() const { return IsInteger(TypeOf(kind())) && kind() != Kind::kBoolean; }

  bool Add(Value value) {
    if (open_.empty()) {
      snapshot_.arguments.push_back({kind(), value});
    } else {
      open_.back().Append({kind(), value});
    }
    return true;
  }

  template <typename Number>
  bool AddFloat(Number value) {
    return Add(kind() == Kind::kF32 ? Value::F32(static_cast<float>(value))
                                    : Value::F64(static_cast<double>(value)));
  }

  bool AddInteger(int64_t value) {
    if (wants_float()) return AddFloat(value);
    if (!wants_integer()) return Unexpected(std::to_string(value));
    const bool fits = Value::Stored(kind(), value) == Value::I64(value);
    return fits ? Add(Value::I64(value)) : OutOfRange(std::to_string(value));
  }

  bool Unexpected(const std::string& found) {
    const char* expected = rank() > 0                 ? "an array or null"
                           : wants_float()            ? "a number"
                           : kind() == Kind::kU16     ? "an integer or one character"
                           : wants_integer()          ? "an integer"
                           : kind() == Kind::kBoolean ? "true or false"
                           : type_.leaf_is_text       ? "a string or null"
                                                      : "null (JSON cannot give such an object)";
    return Fail(absl::StrCat("expected ", expected, ", not ", found));
  }

  bool OutOfRange(const std::string& digits) {
    return Fail(digits + " is out of range for " + type_.leaf_name);
  }

  bool Fail(const std::string& cause) {
    std::string element;
    for (const ObjectImage& array : open_) absl::StrAppend(&element, "[", array.size(), "]");
    status_ =
        absl::InvalidArgumentError(element.empty() ? cause : "element " + element + ": " + cause);
    return false;
  }

  const ParameterType& type_;
  Snapshot& snapshot_;
  bool has_moved_;
  std::vector<ObjectImage> open_;  // The arrays that have begun, outermost first.
  absl::Status status_;
};

// Large inputs are flat arrays of numbers, on which the library's lexer is several times as slow as
// this. It takes only what the library would, and leaves all else and every message to that.
class NumberArrayReader {
 public:
  explicit NumberArrayReader(const std::string& json)
      : next_(json.c_str()), end_(next_ + json.size()) {}

  std::optional<ObjectImage> Read(Kind element) {
    switch (element) {
      case Kind::kI8: return Read<int8_t>(element);
      case Kind::kU8: return Read<uint8_t>(element);
      case Kind::kI16: return Read<int16_t>(element);
      case Kind::kU16: return Read<uint16_t>(element);
      case Kind::kI32: return Read<int32_t>(element);
      case Kind::kI64: return Read<int64_t>(element);
      case Kind::kF32: return Read<float>(element);
      case Kind::kF64: return Read<double>(element);
      default: return std::nullopt;
    }
  }

 private:
  template <typename T>
  std::optional<ObjectImage> Read(Kind element) {
    if (!Skip('[')) return std::nullopt;
    ObjectImage array = {.element = element};
    array.elements.resize(sizeof(T) * (std::count(next_, end_, ',') + 1));
    std::byte* place = array.elements.data();
    do {
      T number = 0;
      const auto [after, error] = std::from_chars(next_, end_, number);
      if (error != std::errc() || !IsJsonNumber(after)) return std::nullopt;
      std::memcpy(std::exchange(place, place + sizeof(T)), &number, sizeof(T));
      next_ = after;
    } while (Skip(','));
    return Skip(']') && next_ == end_ ? std::optional(std::move(array)) : std::nullopt;
  }

  // std::from_chars also takes "nan", "007", ".5" and "5.".
  bool IsJsonNumber(const char* after) const {
    const char* first = *next_ == '-' ? next_ + 1 : next_;
    const char* rest = std::find_if_not(first, after, IsDigit);
    return rest > first && (*first != '0' || rest == first + 1) &&
           (*rest != '.' || IsDigit(rest[1]));
  }

  static bool IsDigit(char c) { return '0' <= c && c <= '9'; }

  // With the spaces around it.
  bool Skip(char mark) {
    SkipSpaces();
    if (*next_ != mark) return false;
    ++next_;
    SkipSpaces();
    return true;
  }

  void SkipSpaces() {
    while (*next_ == ' ' || *next_ == '\n' || *next_ == '\r' || *next_ == '\t') ++next_;
  }

  const char* next_;
  const char* const end_;  // At a zero byte.
};

class OutcomeWriter {
 public:
  explicit OutcomeWriter(const Snapshot& snapshot)
      : snapshot_(snapshot), is_open_(snapshot.objects.size() + 1) {}

  std::string Run() && {
    json_ = R"({"result": )";
    Write(snapshot_.result);
    json_ += R"(, "args": [)";
    for (const Datum& argument : snapshot_.arguments) {
      if (&argument != snapshot_.arguments.data()) json_ += ", ";
      Write(argument);
    }
    json_ += "]";
    if (snapshot_.exception) json_ += R"(, "exception": )" + Quote(snapshot_.exception->summary);
    json_ += "}\n";
    return std::move(json_);
  }

 private:
  struct OpenObject {
    Datum reference;
    size_t next = 0;
  };

  void Write(Datum root) {
    Begin(root);
    while (!open_.empty()) {
      const Datum reference = open_.back().reference;
      const ObjectImage& object = snapshot_.ObjectOf(reference);
      const size_t index = open_.back().next++;
      if (index == object.size()) {
        json_ += object.element == Kind::kVoid ? '}' : ']';
        is_open_[reference.value.bits] = false;
        open_.pop_back();
        continue;
      }
      if (index > 0) json_ += ", ";
      if (object.element == Kind::kVoid) json_ += Quote(object.field_names[index]) + ": ";
      Begin(object[index]);
    }
  }

  // Writes all of a value that holds no references, or else its opening bracket.
  void Begin(Datum datum) {
    if (datum.kind != Kind::kRef && datum.kind != Kind::kVoid) {
      WritePrimitive(datum);
    } else if (!datum.is_object()) {
      json_ += "null";
    } else if (const ObjectImage& object = snapshot_.ObjectOf(datum); object.text) {
      json_ += Quote(*object.text);
    } else if (object.has_primitives()) {
      json_ += '[';
      for (size_t i = 0, size = object.size(); i < size; ++i) {
        if (i > 0) (json_ += ',') += ' ';
        WritePrimitive(object[i]);
      }
      json_ += ']';
    } else if (is_open_[datum.value.bits]) {
      json_ += R"json("(cycle)")json";
    } else {
      json_ += object.element == Kind::kVoid ? '{' : '[';
      is_open_[datum.value.bits] = true;
      open_.push_back({datum});
    }
  }

  void WritePrimitive(Datum datum) {
    std::array<char, 32> room;
    const std::string_view text = ToChars(datum, room);
    if (text == "NaN" || text.ends_with("Infinity")) {
      json_ += Quote(std::string(text));
    } else {
      json_ += text;
    }
  }

  const Snapshot& snapshot_;
  std::vector<OpenObject> open_;
  std::vector<bool> is_open_;  // By reference.
  std::string json_;
};

}  // namespace

absl::Status ReadArgument(std::string json, const ParameterType& type, Snapshot& snapshot) {
  if (json.starts_with("\xFF\xFE") || json.starts_with("\xFE\xFF")) {
    return absl::InvalidArgumentError("not JSON: line 1 is UTF-16; save the file as UTF-8");
  }
  if (type.rank == 1) {
    if (std::optional<ObjectImage> array = NumberArrayReader(json).Read(type.leaf)) {
      snapshot.arguments.push_back(snapshot.Add(*std::move(array)));
      return absl::OkStatus();
    }
  }
  // The library would take a zero byte for the end, and so "12\0\0" for a whole number.
  std::ranges::replace(json, '\0', '\1');
  const size_t size = json.size();
  // JSON has no such words, but Python and JavaScript write them. The longest match wins.
  if (IsFloat(TypeOf(type.leaf))) {
    absl::StrReplaceAll({{"NaN", R"("NaN")"},
                         {"Infinity", R"("Infinity")"},
                         {"-Infinity", R"("-Infinity")"},
                         {R"("NaN")", R"("NaN")"},
                         {R"("Infinity")", R"("Infinity")"},
                         {R"("-Infinity")", R"("-Infinity")"}},
                        &json);
  }
  ArgumentReader reader(type, snapshot, json.size() != size);
  Json::sax_parse(json, &reader);
  return reader.status();
}

std::string OutcomeAsJson(const Snapshot& snapshot) { return OutcomeWriter(snapshot).Run(); }

}  // namespace sunda::tools
