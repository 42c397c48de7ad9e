// The process's memory: code is never writable, and nothing keeps growing.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "runtime/discovery.h"
#include "runtime/launch/memory_sizes.h"
#include "runtime/tests/world.h"

namespace sunda {
namespace {

// The permissions of each mapping, such as "r-xp".
std::vector<std::string> Mappings() {
  std::vector<std::string> permissions;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    permissions.push_back(line.substr(line.find(' ') + 1, 4));
  }
  return permissions;
}

// From now on, Linux ends the process if it asks for memory that is both, however briefly.
void ForbidWritableCode() {
  constexpr uint32_t kBoth = PROT_WRITE | PROT_EXEC;
  sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_mmap, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_mprotect, 1, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_pkey_mprotect, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
      BPF_STMT(BPF_ALU | BPF_AND, kBoth),
      BPF_JUMP(BPF_JMP | BPF_JEQ, kBoth, 0, 1),
      BPF_STMT(BPF_RET, SECCOMP_RET_TRAP),
      BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
  };
  const sock_fprog program = {std::size(filter), filter};
  ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
}

class MemoryTest : public DeviceTest {
 protected:
  MemoryTest() : DeviceTest("objects.sir") {}

  // Compiles, launches and releases. A few cycles have objects and exits, or a device of their own.
  void Cycle(int number) {
    constexpr const char* kRare[] = {"make_points", "deoptimize_with_scratch_objects",
                                     "count_hits"};
    const char* kernel = number % 32 == 0 ? kRare[number / 32 % std::size(kRare)] : "bump_each";
    if (number % 256 == 0) device_ = Must(OpenDevice(GetParam()));
    World world(program_, "make_tree", 5);
    const auto method =
        Must(ExternalMethod::Install(program_, program_.Find(kernel), device_, {.dimensions = 1}));
    EXPECT_LE(world.Launch(*method).host_items, 1U);
    EXPECT_GE(method->compilation_count(), 1);
  }
};

using CodeTest = MemoryTest;

TEST_P(CodeTest, NoMappingIsWritableAndExecutable) {
  const auto code_count = [] { return std::ranges::count(Mappings(), "r-xp"); };
  const ptrdiff_t before = code_count();
  auto method = Install("bump_each", 1);
  World(program_, "make_tree", 5).Launch(*method);
  EXPECT_EQ(code_count(), before + 1);
  // A shared one could be written through another.
  for (const std::string& mapping : Mappings()) {
    EXPECT_TRUE(mapping[2] != 'x' || (mapping[1] == '-' && mapping[3] == 'p')) << mapping;
  }
  method.reset();
  EXPECT_EQ(code_count(), before);
}

TEST_P(CodeTest, NoneIsEverAskedFor) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&](int protection) {
    ForbidWritableCode();
    for (int number = 0; number < 100; number += 16) Cycle(number);
    void* page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    std::_Exit(mprotect(page, 1, protection) != 0 || HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(run(PROT_EXEC), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(run(PROT_WRITE | PROT_EXEC), testing::KilledBySignal(SIGSYS), "");
}

struct Footprint {
  Footprint() {
    const struct mallinfo2 heap = mallinfo2();
    allocated = static_cast<int64_t>(heap.uordblks + heap.hblkhd);
    int64_t of_files = 0;  // These pages come and go with the machine's load.
    std::ifstream("/proc/self/statm") >> mapped >> resident >> of_files;
    mapped *= getpagesize();
    resident = (resident - of_files) * getpagesize();
  }

  int64_t allocated = 0;
  int64_t mapped = 0;
  int64_t resident = 0;
};

TEST_P(MemoryTest, CyclesDoNotGrowTheProcess) {
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
  GTEST_SKIP() << "a sanitizer keeps what is freed";
#endif
  constexpr int kPeriod = 768;  // Of Cycle.
  const int long_form = GetParam() == "cpu" ? 1'000'000 : 100'000;
  const int cycles = std::getenv("SUNDA_SOAK") != nullptr ? long_form : 3 * kPeriod;
  // Both measurements follow the same sorts of cycle, which leave the same in the pools.
  for (int number = 0; number < kPeriod + cycles % kPeriod; ++number) Cycle(number);
  const Footprint before;
  for (int number = 0; number < cycles && !HasFailure(); ++number) Cycle(number);
  const Footprint after;
  std::printf("%s: after %d cycles, %+ld bytes allocated, %+ld mapped, %+ld resident\n",
              GetParam().c_str(), cycles, after.allocated - before.allocated,
              after.mapped - before.mapped, after.resident - before.resident);
  // What malloc caches counts as allocated. The least that a cycle can leak is 32 bytes.
  EXPECT_LT(after.allocated - before.allocated, 48 << 10);
  EXPECT_LT(after.mapped - before.mapped, 2 << 20);
  EXPECT_LT(after.resident - before.resident, 2 << 20);
}

TEST_P(CodeTest, ScratchMemoryThatOneLaunchNeededIsGivenUp) {
  const auto method = Install("use_scratch_of", 1);
  std::vector<int64_t> sums(4096);
  const Value array = host_.Wrap(sums);
  const auto exits = [&](int length, int launches) {
    uint64_t count = 0;
    for (int i = 0; i < launches; ++i) {
      count += Launch(*method, {Value::I32(length + i % 2), array}, 4096)
                   .exits_for(ExitCause::kOutOfScratch);
    }
    return count;
  };
  EXPECT_EQ(exits(300, 4), 1U);
  EXPECT_EQ(exits(40, 20), 0U);
  EXPECT_GT(exits(300, 1), 0U);  // It had shrunk.
  EXPECT_EQ(exits(40, 40), 0U);
  EXPECT_EQ(exits(300, 1), 0U);  // That was a mistake, which is not soon made again.
  EXPECT_EQ(sums[4093], 7);
}

TEST(MemorySizesTest, AnArenaFollowsWhatItemsTake) {
  MemorySizes sizes;
  HeapLayout layout;
  layout.arena_bytes_per_item = 32;
  sizes.LearnArena(1 << 20, 1, /*ran_out=*/true);
  EXPECT_GE(sizes.ArenaBytesPerItem(layout), 4U << 20);
  for (int round = 0; round < 200; ++round) {
    sizes.LearnArena(100 * 5000, 5000, /*ran_out=*/false);
    ASSERT_GE(sizes.ArenaBytesPerItem(layout), round < 15 ? 4U << 20 : 125U);
  }
  EXPECT_LE(sizes.ArenaBytesPerItem(layout), 500U);
}

INSTANTIATE_TEST_SUITE_P(, CodeTest, testing::Values("cpu"), TestNameOf);
INSTANTIATE_TEST_SUITE_P(, MemoryTest, testing::Values("cpu", "cuda-sim"), TestNameOf);

}  // namespace
}  // namespace sunda
