// What the command cannot show: files_test.js and page_test.js have the rest.

#include "dump/dump.h"

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/external_tool.h"
#include "compiler/compiler.h"
#include "gmock/gmock.h"
#include "graph/profile.h"
#include "graph/tests/support.h"
#include "graph/text.h"
#include "gtest/gtest.h"

namespace sunda {
namespace {

using ::testing::Contains;
using ::testing::EndsWith;
using ::testing::HasSubstr;

class DumpTest : public ::testing::Test {
 protected:
  const Method& Function(std::string_view name) const { return *program_->Find(name).value(); }

  Observer Dump() const { return OpenDump({.directory = folder_.PathOf("dump")}).value(); }

  std::set<std::string> FilesIn(const std::string& folder) const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder_.PathOf(folder))) {
      names.insert(entry.path().filename());
    }
    return names;
  }

  const std::unique_ptr<TextProgram> program_ =
      TextProgram::Parse(ReadData("dump/tests/kernels.sir"), "kernels.sir").value();
  const ToolFolder folder_ = ToolFolder::Create().value();
};

TEST_F(DumpTest, ThreadsShareOneDirectory) {
  constexpr int kThreads = 4;
  constexpr int kEach = 5;
  const CompileOptions options = {.dimensions = 1, .observer = Dump()};
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&] {
      for (int i = 0; i < kEach; ++i) {
        EXPECT_EQ(Compile(*program_, Function("norm"), {Architecture::kPtx}, options).status(),
                  absl::OkStatus());
      }
    });
  }
  threads.clear();

  const std::string page = folder_.Read("dump/index.html").value();
  const std::string code =
      Compile(*program_, Function("norm"), {Architecture::kPtx}, {.dimensions = 1})->code;
  EXPECT_EQ(FilesIn("dump").size(), kThreads * kEach + 2);
  for (int number = 1; number <= kThreads * kEach; ++number) {
    const std::string name = absl::StrFormat("%03d-norm", number);
    EXPECT_THAT(page, HasSubstr(R"("folder":")" + name));
    EXPECT_EQ(folder_.Read("dump/" + name + "/" + *FilesIn("dump/" + name).rbegin()).value(), code);
  }
}

TEST_F(DumpTest, ShowsOnlyTheAttemptThatCounted) {
  const Method& method = Function("keep_exception");
  const StructuredGraph* body = program_->GraphOf(method);
  Profile profile;
  for (NodeId id = 0; id < body->node_count(); ++id) {
    profile.CountThrow({body, id}, Profile::kFrequentThrows);
  }
  int attempts = 0;
  const CompileOptions options = {
      .policy = {.profile = &profile},
      .after_phase = [&](std::string_view phase,
                         const StructuredGraph&) { attempts += phase == "inline" ? 1 : 0; },
      .observer = Dump()};
  ASSERT_EQ(Compile(*program_, method, {Architecture::kPtx}, options).status(), absl::OkStatus());

  EXPECT_EQ(attempts, 2);
  EXPECT_THAT(FilesIn("dump/001-keep_exception"), Contains(EndsWith("inline.sir")).Times(1));
  EXPECT_THAT(folder_.Read("dump/001-keep_exception/01-inline.sir").value(),
              HasSubstr("Guard Check"));
}

TEST_F(DumpTest, ACompilationFailsIfItsDumpCannotBeWritten) {
  const CompileOptions options = {.observer = Dump()};
  std::filesystem::remove_all(folder_.PathOf("dump"));
  ASSERT_EQ(folder_.Write("dump", "a file"), absl::OkStatus());
  const absl::Status status = Compile(*program_, Function("square"), {}, options).status();
  EXPECT_TRUE(absl::IsInvalidArgument(status));
  EXPECT_THAT(std::string(status.message()),
              HasSubstr("cannot write the dump " + folder_.PathOf("dump")));
}

}  // namespace
}  // namespace sunda
