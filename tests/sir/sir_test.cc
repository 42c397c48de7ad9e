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
#include "runtime/graph_device/graph_device.h"
#include "tests/sir/differential.h"
#include "tests/sir/invocation.h"

namespace sunda::sir {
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
      Words words(line);
      if (!words.Accept(";")) continue;
      absl::Status status;
      if (line.starts_with("; run:") && words.Accept("run")) status = RunDirective(words);
      if (line.starts_with("; with:") && words.Accept("with")) status = WithDirective(words);
      if (line.starts_with("; after ") && words.Accept("after")) status = AfterDirective(words);
      EXPECT_TRUE(status.ok()) << status;
    }
    EXPECT_TRUE(invocation_) << "the file has no `; run:` line";
  }

 private:
  using Key = std::tuple<Device*, const Method*, int>;  // With the number of dimensions.

  absl::Status WithDirective(Words& words) {
    SUNDA_ASSIGN_OR_RETURN(settings_, words.TakeSettings());
    installed_.clear();
    return absl::OkStatus();
  }

  // What a `run` line says of the launch on a device that compiles.
  struct Exits {
    std::optional<Value> host_items;
    std::vector<std::string> causes;
    bool is_refused = false;
  };

  // What the line says is checked of the interpreter, and then each device is held to that.
  absl::Status RunDirective(Words& words) {
    SUNDA_ASSIGN_OR_RETURN(invocation_, words.TakeInvocation(*program_));
    SUNDA_ASSIGN_OR_RETURN(const std::optional<CompiledFunc> compiled,
                           CompiledFunc::Find(*program_, *invocation_->method));
    if (compiled) return RunCompiledFunc(*compiled, words);
    const Reference reference(*program_, *invocation_);
    SUNDA_ASSIGN_OR_RETURN(const Exits exits, ExpectAll(words, reference.expected()));
    for (const std::shared_ptr<Device>& device : devices_) {
      SCOPED_TRACE(device->name());
      // A method stays installed, so that later lines meet the variants that earlier ones compiled.
      const Key key = {device.get(), invocation_->method, invocation_->dimensions};
      Installed& method =
          installed_.try_emplace(key, *program_, *invocation_, device, settings_).first->second;
      const absl::StatusOr<Observation> actual = method.Observe(*invocation_);
      if (exits.is_refused && device->target()) {
        EXPECT_TRUE(absl::IsUnimplemented(actual.status())) << actual.status();
        continue;
      }
      EXPECT_EQ(reference.Objection(actual), "") << Blame(*device, settings_, reference);
      if (!actual.ok() || !device->target()) continue;
      SUNDA_RETURN_IF_ERROR(ExpectExits(exits, actual->outcome));
      // Its finalizer is too slow to run for each.
      if (device->name() != "hsa-sim") ForceEachExit(device, method.forced_exit_count(), reference);
    }
    return absl::OkStatus();
  }

  // What the line says is checked of the executor, which must also agree with the func's source.
  absl::Status RunCompiledFunc(const CompiledFunc& compiled, Words& words) {
    Invocation invocation = *invocation_;
    invocation.method = compiled.method;
    SUNDA_ASSIGN_OR_RETURN(
        const Observation actual,
        Installed(*program_, invocation, compiled.device, {}).Observe(invocation));
    SUNDA_ASSIGN_OR_RETURN(const Exits exits, ExpectAll(words, actual));
    EXPECT_FALSE(exits.is_refused);
    if (compiled.has_source) EXPECT_EQ(Reference(*program_, invocation).Objection(actual), "");
    return ExpectExits(exits, actual.outcome);
  }

  std::string Blame(const Device& device, const Settings& settings, const Reference& reference) {
    const std::optional<Target> target = device.target();
    return target ? BlamePhase(*program_, *invocation_, settings, *target, reference) : "";
  }

  static absl::StatusOr<Exits> ExpectAll(Words& words, const Observation& seen) {
    Exits exits;
    while (!words.empty()) {
      if (words.Accept("exits")) {
        SUNDA_ASSIGN_OR_RETURN(exits.host_items, words.TakeValue(Kind::kI32));
      } else if (words.Accept("leaves")) {
        exits.causes.push_back(words.Take());
      } else if (words.Accept("refused")) {
        exits.is_refused = true;
      } else {
        SUNDA_RETURN_IF_ERROR(Expect(words, seen));
      }
    }
    return exits;
  }

  static absl::Status ExpectExits(const Exits& exits, const Outcome& outcome) {
    if (exits.host_items) EXPECT_EQ(outcome.host_items, exits.host_items->bits);
    for (const std::string& cause : exits.causes) {
      const auto* const name = std::ranges::find(text::kExitNames, cause);
      if (name == std::end(text::kExitNames)) return Malformed("no cause " + cause);
      EXPECT_GT(outcome.exits[name - text::kExitNames], 0) << "none deoptimized for " << cause;
    }
    return absl::OkStatus();
  }

  void ForceEachExit(const std::shared_ptr<Device>& device, uint32_t count,
                     const Reference& reference) {
    Settings settings = settings_;
    for (uint32_t exit = 0; exit < count; ++exit) {
      settings.policy.forced_exit = exit;
      Installed method(*program_, *invocation_, device, settings);
      EXPECT_EQ(reference.Objection(method.Observe(*invocation_)), "")
          << "with forced_exit " << exit << ", " << Blame(*device, settings, reference);
    }
  }

  static absl::Status Expect(Words& words, const Observation& seen) {
    if (words.Accept("throws")) {
      const std::optional<Trap> trap = seen.exception ? seen.exception->trap : std::nullopt;
      const std::string message = seen.exception ? seen.exception->message : "nothing";
      EXPECT_EQ(trap ? text::kTrapNames[static_cast<int>(*trap)] : message, words.Take());
      return absl::OkStatus();
    }
    std::string path;
    while (!words.empty() && !words.Accept("==")) path += words.Take();
    if (path.empty()) EXPECT_FALSE(seen.exception) << seen.exception->ToString();
    const HeapImage::Cell* cell = seen.heap.Find(path.empty() ? "result" : path);
    if (cell == nullptr) return Malformed("there is nothing at " + path);
    if (cell->kind != Kind::kRef) {
      SUNDA_ASSIGN_OR_RETURN(const Value value, words.TakeValue(cell->kind));
      EXPECT_TRUE(SameValue(TypeOf(cell->kind), cell->value, value))
          << path << " is " << seen.heap.Show(*cell);
    } else if (words.Accept("null")) {
      EXPECT_EQ(seen.heap.Show(*cell), "null");
    } else {
      if (cell->target.empty()) return Malformed(path + " is null");
      Elements actual;
      Kind kind = Kind::kI32;
      for (const HeapImage::Cell& element : seen.heap.objects.at(cell->target).cells) {
        actual.push_back(element.value);
        kind = element.kind;
      }
      SUNDA_ASSIGN_OR_RETURN(const Elements elements, words.TakeElements(kind));
      EXPECT_EQ(ToString(actual, kind), ToString(elements, kind));
    }
    return absl::OkStatus();
  }

  // Compiles the last `run` line's launch.
  absl::StatusOr<StructuredGraph> GraphAfter(const std::string& phase, Architecture architecture) {
    LiveArguments live(*program_, *invocation_);
    const Launch sample{live.values(), invocation_->extent, &live.host()};
    absl::StatusOr<StructuredGraph> graph = Malformed("there is no phase " + phase);
    const CompileOptions options{
        .dimensions = invocation_->dimensions,
        .sample = &sample,
        .policy = settings_.policy,
        .verify = true,
        .after_phase = [&](std::string_view name, const StructuredGraph& after) {
          if (name == phase) graph = after;
        }};
    SUNDA_RETURN_IF_ERROR(
        Compile(*program_, *invocation_->method, {architecture}, options).status());
    return graph;
  }

  // A later phase might hide what this one has broken.
  void ExpectRightAfter(const std::string& phase, const Target& target) {
    const absl::StatusOr<Observation> actual =
        Installed(*program_, *invocation_, OpenGraphDevice(phase, target, phase), settings_)
            .Observe(*invocation_);
    if (absl::IsFailedPrecondition(actual.status())) return;
    EXPECT_EQ(Reference(*program_, *invocation_).Objection(actual), "") << "after " << phase;
  }

  absl::Status AfterDirective(Words& words) {
    if (!invocation_) return Malformed("`after` needs a `run` line before it");
    const std::string phase = words.Take();
    const Architecture architecture = words.Accept("(") && words.Accept("cpu") && words.Accept(")")
                                          ? Architecture::kAmd64
                                          : Architecture::kPtx;
    SUNDA_ASSIGN_OR_RETURN(const StructuredGraph graph, GraphAfter(phase, architecture));
    ExpectRightAfter(phase, {architecture});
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
  std::map<Key, Installed> installed_;
  Settings settings_;
  std::optional<Invocation> invocation_;
};

}  // namespace
}  // namespace sunda::sir

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (const std::string& path : std::vector<std::string>(argv + 1, argv + argc)) {
    testing::RegisterTest("Sir", path.substr(path.rfind('/') + 1).c_str(), nullptr, nullptr,
                          __FILE__, __LINE__, [=] { return new sunda::sir::SirFile(path); });
  }
  return RUN_ALL_TESTS();
}
