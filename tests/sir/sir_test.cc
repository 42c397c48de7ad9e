// Runs the directives in the comments of the `.sir` files that it is given. See docs/sir.md.

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "base/status.h"
#include "compiler/compiler.h"
#include "graph/schedule.h"
#include "graph/tests/support.h"
#include "graph/text.h"
#include "graph/text/words.h"
#include "tests/sir/differential.h"
#include "tests/sir/invocation.h"

namespace sunda {
namespace {

absl::Status Malformed(const std::string& why) { return absl::InvalidArgumentError(why); }

class SirFile : public testing::Test {
 public:
  explicit SirFile(std::string path) : path_(std::move(path)) {}

  void TestBody() override {
    const std::string source = ReadData(path_);
    auto program = TextProgram::Parse(source, path_);
    ASSERT_TRUE(program.ok()) << program.status();
    program_ = *std::move(program);
    int number = 0;
    for (const std::string& line : std::vector<std::string>(absl::StrSplit(source, '\n'))) {
      const testing::ScopedTrace trace(path_.c_str(), ++number, line.substr(0, 100));
      const bool is_run = line.starts_with("; run:");
      if (!is_run && !line.starts_with("; after ")) continue;
      Words words(line.substr(line.find(' ', 2)));
      const absl::Status status = is_run ? RunDirective(words) : AfterDirective(words);
      EXPECT_TRUE(status.ok()) << status;
    }
    EXPECT_TRUE(invocation_) << "the file has no `; run:` line";
  }

 private:
  // What the line says is checked of the interpreter, and then each device is held to that.
  absl::Status RunDirective(Words& words) {
    SUNDA_ASSIGN_OR_RETURN(invocation_, words.TakeInvocation(*program_));
    const Reference reference(*program_, *invocation_);
    std::optional<Value> host_items;
    bool refused = false;
    while (!words.empty()) {
      if (words.Accept("exits")) {
        SUNDA_ASSIGN_OR_RETURN(host_items, words.TakeValue(Kind::kI32));
      } else if (words.Accept("refused")) {
        refused = true;
      } else {
        SUNDA_RETURN_IF_ERROR(Expect(words, reference.expected()));
      }
    }
    for (const std::shared_ptr<Device>& device : devices_) {
      SCOPED_TRACE(device->name());
      const absl::StatusOr<Observation> actual = ObserveOn(device);
      if (refused && device->target()) {
        EXPECT_TRUE(absl::IsUnimplemented(actual.status())) << actual.status();
        continue;
      }
      EXPECT_EQ(actual.ok() ? reference.Objection(*actual) : actual.status().ToString(), "");
      if (actual.ok() && host_items && device->target()) {
        EXPECT_EQ(actual->host_items, host_items->bits);
      }
    }
    return absl::OkStatus();
  }

  // A method stays installed, so that later lines meet the variants that earlier ones compiled.
  absl::StatusOr<Observation> ObserveOn(const std::shared_ptr<Device>& device) {
    const int dimensions = invocation_->dimensions;
    auto& installed = installed_[{device.get(), invocation_->method, dimensions}];
    if (installed == nullptr) {
      SUNDA_ASSIGN_OR_RETURN(installed,
                             ExternalMethod::Install(*program_, *invocation_->method, device,
                                                     {dimensions, /*verify=*/true}));
    }
    return Observe(*installed, *invocation_);
  }

  absl::Status Expect(Words& words, const Observation& seen) {
    const Method& method = *invocation_->method;
    if (words.Accept("throws")) {
      const std::optional<Trap> trap = seen.exception ? seen.exception->trap : std::nullopt;
      EXPECT_EQ(trap ? text::kTrapNames[static_cast<int>(*trap)] : "no trap", words.Take());
      return absl::OkStatus();
    }
    const std::optional<size_t> array = words.AcceptArgumentNumber();
    if (!words.Accept("==") || array >= seen.arrays.size()) return Malformed("unknown expectation");
    if (array) {
      const Kind kind = method.parameters[*array].element;
      SUNDA_ASSIGN_OR_RETURN(const Elements elements, words.TakeElements(kind));
      EXPECT_EQ(ToString(seen.arrays[*array], kind), ToString(elements, kind));
      return absl::OkStatus();
    }
    SUNDA_ASSIGN_OR_RETURN(const Value result, words.TakeValue(method.result.kind));
    const Type type = TypeOf(method.result.kind);
    EXPECT_FALSE(seen.exception) << seen.exception->ToString();
    EXPECT_TRUE(SameValue(type, seen.result, result)) << "it is " << Show(type, seen.result);
    return absl::OkStatus();
  }

  // Compiles the last `run` line's launch.
  absl::StatusOr<StructuredGraph> GraphAfter(const std::string& phase, Architecture architecture) {
    LiveArguments live(*invocation_);
    const Launch sample{live.values(), invocation_->extent, &live.host()};
    absl::StatusOr<StructuredGraph> graph = Malformed("there is no phase " + phase);
    const CompileOptions options{
        .dimensions = invocation_->dimensions,
        .sample = &sample,
        .verify = true,
        .after_phase = [&](std::string_view name, const StructuredGraph& after) {
          if (name == phase) graph = after;
        }};
    SUNDA_RETURN_IF_ERROR(
        Compile(*program_, *invocation_->method, {architecture}, options).status());
    return graph;
  }

  absl::Status AfterDirective(Words& words) {
    if (!invocation_) return Malformed("`after` needs a `run` line before it");
    const std::string phase = words.Take();
    const Architecture architecture = words.Accept("(") && words.Accept("cpu") && words.Accept(")")
                                          ? Architecture::kAmd64
                                          : Architecture::kPtx;
    SUNDA_ASSIGN_OR_RETURN(const StructuredGraph graph, GraphAfter(phase, architecture));
    const Schedule schedule(graph);
    do {
      SUNDA_ASSIGN_OR_RETURN(const Value expected,
                             words.Accept("no") ? Value{} : words.TakeValue(Kind::kI32));
      const std::string op = words.Take();
      if (std::ranges::count(kOpTable, op, &OpInfo::name) == 0) return Malformed("no op " + op);
      const bool in_loops = words.Accept("in") && words.Accept("loops");
      int count = 0;
      for (BlockId block = 0; block < graph.block_count(); ++block) {
        if (in_loops && graph.block(block).loop == kNoBlock) continue;
        for (const NodeId id : schedule.nodes(block)) count += InfoOf(graph[id].op).name == op;
      }
      EXPECT_EQ(count, expected.i32()) << op << " in\n" << PrintText(graph);
    } while (!words.empty());
    return absl::OkStatus();
  }

  std::string path_;
  std::unique_ptr<TextProgram> program_;
  std::vector<std::shared_ptr<Device>> devices_ = OpenAllDevices();
  std::map<std::tuple<Device*, const Method*, int>, std::unique_ptr<ExternalMethod>> installed_;
  std::optional<Invocation> invocation_;
};

}  // namespace
}  // namespace sunda

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (const std::string& path : std::vector<std::string>(argv + 1, argv + argc)) {
    testing::RegisterTest("Sir", path.substr(path.rfind('/') + 1).c_str(), nullptr, nullptr,
                          __FILE__, __LINE__, [=] { return new sunda::SirFile(path); });
  }
  return RUN_ALL_TESTS();
}
