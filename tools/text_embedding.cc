#include "tools/text_embedding.h"

#include <deque>
#include <optional>
#include <utility>

#include "base/status.h"
#include "graph/text.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/plain_host.h"
#include "tools/files.h"

namespace sunda::tools {
namespace {

class TextEmbedding final : public Embedding {
 public:
  explicit TextEmbedding(std::unique_ptr<TextProgram> program) : program_(std::move(program)) {}

  Program& program() override { return *program_; }
  Host& host() override { return *host_; }

  absl::StatusOr<const Method*> FindMethod(std::string_view name) override {
    return program_->Find(name);
  }
  absl::Status Prepare(const Method& /*method*/) override { return absl::OkStatus(); }
  absl::StatusOr<const Method*> Reload(const Method& method) override {
    host_.emplace();
    return &method;
  }

  ParameterType TypeOfParameter(const Method& method, size_t index) override {
    const Declared type = method.parameters[index];
    const bool is_array = type.element != Kind::kVoid;
    const Kind leaf = is_array ? type.element : type.kind;
    return {.rank = is_array ? 1 : 0, .leaf = leaf, .leaf_name = std::string(NameOf(leaf))};
  }

  ExceptionImage DescribeException(Value exception) override {
    const PlainException& thrown = host_->ExceptionOf(exception);
    return {thrown.message, thrown.ToString()};
  }

  Completion CallReference(const Method& method, std::span<const Value> arguments) override {
    return Interpreter(*program_, *host_).Run(method, arguments);
  }

 private:
  // A class of the text form does not list its fields.
  std::vector<const Field*> Inspect(Value /*object*/, const Scope& /*scope*/,
                                    ObjectImage& image) override {
    image.type = image.element == Kind::kRef ? "ref[]" : "ref";
    return {};
  }

  absl::StatusOr<Value> Allocate(const ObjectImage& image, int32_t length) override {
    const Class& type = array_classes_.emplace_back(
        Class{.name = std::string(NameOf(image.element)) + "[]", .element = image.element});
    const Value lengths[] = {Value::I32(length)};
    const Completion array = host_->NewArray(type, lengths);
    if (!array.threw()) return array.value;
    return absl::ResourceExhaustedError(DescribeException(array.exception).summary);
  }

  std::unique_ptr<TextProgram> program_;
  std::deque<Class> array_classes_;
  std::optional<PlainHost> host_{std::in_place};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Embedding>> OpenSirFile(const std::string& path) {
  SUNDA_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  SUNDA_ASSIGN_OR_RETURN(std::unique_ptr<TextProgram> program, TextProgram::Parse(text, path));
  return std::make_unique<TextEmbedding>(std::move(program));
}

}  // namespace sunda::tools
