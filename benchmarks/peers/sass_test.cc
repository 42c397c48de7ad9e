#include "benchmarks/peers/sass.h"

#include <gtest/gtest.h>

namespace sunda::bench {
namespace {

TEST(InstructionsPerTripTest, TakesTheMostUnrolledOfTheInnermostLoops) {
  constexpr std::string_view kListing = R"(
.L_outer:
    /*0000*/      FADD R0, R0, R1 ;
.L_twice:
    /*0010*/      FADD R0, R0, R1 ;
    /*0020*/      FADD R0, R0, R1 ;
    /*0030*/  @P0 BRA `(.L_twice) ;
.L_remainder:
    /*0040*/      FADD R0, R0, R1 ;
    /*0050*/      BRA P1, `(.L_remainder) ;
    /*0060*/  @P2 BRA `(.L_outer) ;
    /*0070*/      EXIT ;
)";
  EXPECT_EQ(InstructionsPerTrip(kListing, {"FADD"}), 1.5);
  EXPECT_EQ(InstructionsPerTrip(kListing, {"FADD", 2}), 3);
  EXPECT_EQ(InstructionsPerTrip(kListing, {"FADD", 3}), std::nullopt);
  EXPECT_EQ(InstructionsPerTrip(kListing, {"FMUL"}), std::nullopt);
}

TEST(InstructionsPerTripTest, LeavesOutSlowPathsAndShortCuts) {
  constexpr std::string_view kListing = R"(
    /*0000*/  @P0 EXIT ;
    /*0010*/      LDG.E R0, [R2.64] ;
    /*0020*/  @P1 BRA `(.L_leave) ;
    /*0030*/ @!P2 BRA `(.L_fast) ;
    /*0040*/      DFMA R0, R0, R2, R4 ;
    /*0050*/      CALL.REL.NOINC `(slow) ;
.L_fast:
    /*0060*/  @P3 BRA `(.L_infinite) ;
    /*0070*/      DFMA R0, R0, R2, R4 ;
.L_infinite:
    /*0080*/      EXIT ;
.L_leave:
    /*0090*/      DFMA R0, R0, R2, R4 ;
    /*00a0*/      ATOMG.E.ADD PT, R0, [R2.64], R4 ;
    /*00b0*/      EXIT ;
.L_end:
    /*00c0*/      BRA `(.L_end);
)";
  EXPECT_EQ(InstructionsPerTrip(kListing, {"LDG"}), 7);
}

}  // namespace
}  // namespace sunda::bench
