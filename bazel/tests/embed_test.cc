#include <string_view>

#include "bazel/tests/bytes.h"
#include "gtest/gtest.h"

namespace sunda {
namespace {

TEST(Embed, KeepsEveryByte) { EXPECT_EQ(EmbeddedBytes(), std::string_view("a\0b\xff\"\n", 6)); }

TEST(Embed, EndsWithAZero) { EXPECT_EQ(*EmbeddedBytes().end(), 0); }

}  // namespace
}  // namespace sunda
