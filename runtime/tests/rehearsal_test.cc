#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "graph/profile.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/tests/harness.h"

namespace sunda {
namespace {

class RehearsalTest : public testing::Test {
 protected:
  RehearsalTest() {
    host_.functions["note"] = [this](auto) { return Log("note"); };
    host_.initialize = [this](const Class&) { return Log("initialize"); };
  }

  Completion Log(const char* event) {
    host_.log.emplace_back(event);
    return {};
  }

  // Often enough for its branches to count, with a new profile. Nothing may show that it ran.
  bool Rehearse(std::string_view function) {
    interpreter_.FillProfile(profile_.emplace(), Interpreter::Runs::kTypical);
    bool has_ended = false;
    for (uint64_t i = 0; i < Profile::kMinBranchCount; ++i) {
      has_ended = interpreter_.Rehearse(program_.Find(function), {{array_}}, 1000);
    }
    EXPECT_EQ(values_, (std::vector{10, 20}));
    EXPECT_EQ(host_.LoadStatic(program_.FieldNamed("scale")), Value());
    EXPECT_TRUE(host_.log.empty());
    EXPECT_EQ(host_.handle_count(), 1U);
    return has_ended;
  }

  Site FirstOf(Op op, std::string_view function) {
    Site site = {Must(program_.Body(program_.Find(function))), 0};
    while ((*site.body)[site.node].op != op) ++site.node;
    return site;
  }
  std::optional<bool> OnlyOutcome(std::string_view function) {
    return profile_->OnlyOutcome(FirstOf(Op::kIf, function));
  }

  TestProgram program_{"rehearsal.sir"};
  StrictHost host_;
  std::optional<Profile> profile_;
  Interpreter interpreter_{program_, host_};
  std::vector<int32_t> values_ = {10, 20};
  Value array_ = host_.Wrap(values_);
};

TEST_F(RehearsalTest, AloneSeesItsWrites) {
  for (const char* function :
       {"stores_element", "stores_static", "updates", "fills_objects", "catches"}) {
    SCOPED_TRACE(function);
    EXPECT_TRUE(Rehearse(function));
    EXPECT_EQ(OnlyOutcome("probe"), true);
  }
}

TEST_F(RehearsalTest, StopsBeforeWhatItCannotHide) {
  for (const char* function :
       {"calls_host", "locks", "initializes", "allocates_much", "spins", "recurses"}) {
    SCOPED_TRACE(function);
    EXPECT_FALSE(Rehearse(function));
    EXPECT_EQ(OnlyOutcome("probe"), std::nullopt);
  }
  EXPECT_EQ(interpreter_.unfinished_initializations(), 0U);
  EXPECT_FALSE(interpreter_.Run(program_.Find("stores_element"), {{array_}}).threw());
  EXPECT_EQ(values_[1], 7);
}

TEST_F(RehearsalTest, CountsThrows) {
  Rehearse("catches");
  EXPECT_FALSE(profile_->ThrowsOften(FirstOf(Op::kThrow, "throws")));
  for (uint64_t i = Profile::kMinBranchCount; i < Profile::kFrequentThrows; ++i) {
    interpreter_.Rehearse(program_.Find("catches"), {{array_}}, 1000);
  }
  EXPECT_TRUE(profile_->ThrowsOften(FirstOf(Op::kThrow, "throws")));
}

TEST_F(RehearsalTest, ALoopThatWasCutShortMayStillEnd) {
  Rehearse("spins");
  EXPECT_EQ(OnlyOutcome("spins"), std::nullopt);
}

}  // namespace
}  // namespace sunda
