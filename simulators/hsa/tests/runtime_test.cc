// The stand-in runtime runs a correct client's kernel, and catches each mistake of a careless one.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_finalize.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "base/external_tool.h"
#include "simulators/hsa/inspect.h"

#define ASSERT_HSA(call) ASSERT_EQ(call, HSA_STATUS_SUCCESS)

namespace sunda::hsa_sim {
namespace {

using Packet = hsa_kernel_dispatch_packet_t;

SundaHsaSimUsage Usage() {
  SundaHsaSimUsage usage;
  sunda_hsa_sim_inspect(&usage);
  return usage;
}

std::string Assemble(const std::string& hsail) {
  const ToolFolder folder = ToolFolder::Create().value();
  EXPECT_TRUE(folder.Write("in.hsail", hsail).ok());
  folder.Run({FindTool("HSAILasm").value(), "in.hsail", "-o", "out.brig"}).value();
  return folder.Read("out.brig").value();
}

// out[i] = first + i, where i counts the grid's items. The value waits in the spill segment, across
// a store that the finalizer must assume to overwrite it.
constexpr char kKernel[] = R"(
module &test:1:0:$full:$large:$default;
prog kernel &number(kernarg_u64 %out, kernarg_u32 %first) {
  spill_u32 %slot[2];
  workitemflatabsid_u32 $s0;
  ld_kernarg_u32 $s1, [%first];
  add_u32 $s1, $s1, $s0;
  st_spill_u32 $s1, [%slot];
  cvt_u64_u32 $d0, $s0;
  ld_kernarg_u64 $d1, [%out];
  mad_u64 $d0, $d0, 4, $d1;
  st_global_u32 0, [$d0];
  ld_spill_u32 $s2, [%slot];
  st_global_u32 $s2, [$d0];
  ret;
};
)";

struct Arguments {
  uint32_t* out;
  uint32_t first;
};

template <typename Handle>
hsa_status_t Keep(Handle handle, void* out) {
  *static_cast<Handle*>(out) = handle;
  return HSA_STATUS_SUCCESS;
}

hsa_ext_module_t AsModule(std::string& brig) {
  return reinterpret_cast<hsa_ext_module_t>(brig.data());
}

class HsaSimTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_HSA(hsa_init());
    ASSERT_HSA(hsa_iterate_agents(Keep, &agent));
    ASSERT_HSA(hsa_agent_iterate_regions(agent, Keep, &region));
    hsa_isa_t isa;
    ASSERT_HSA(hsa_agent_get_info(agent, HSA_AGENT_INFO_ISA, &isa));
    ASSERT_HSA(hsa_ext_program_create(HSA_MACHINE_MODEL_LARGE, HSA_PROFILE_FULL,
                                      HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, nullptr, &program));
    ASSERT_HSA(hsa_ext_program_add_module(program, AsModule(brig)));
    ASSERT_HSA(hsa_ext_program_finalize(program, isa, 0, {}, nullptr, HSA_CODE_OBJECT_TYPE_PROGRAM,
                                        &code));
    ASSERT_HSA(hsa_executable_create(HSA_PROFILE_FULL, HSA_EXECUTABLE_STATE_UNFROZEN, nullptr,
                                     &executable));
    ASSERT_HSA(hsa_executable_load_code_object(executable, agent, code, nullptr));
    ASSERT_HSA(hsa_executable_freeze(executable, nullptr));
    ASSERT_HSA(hsa_executable_get_symbol(executable, nullptr, "&number", agent, 0, &symbol));
  }
  void TearDown() override { hsa_shut_down(); }

  // Dispatches a 5 x 3 x `depth` grid whose last work-groups are partial, on a queue of its own.
  // Returns whether it ran.
  bool Dispatch(
      Arguments arguments, uint32_t depth,
      const std::function<void(Packet&)>& spoil = [](Packet&) {}) {
    Packet packet = {
        .header = HSA_PACKET_TYPE_KERNEL_DISPATCH |
                  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_ACQUIRE_FENCE_SCOPE |
                  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_RELEASE_FENCE_SCOPE,
        .setup = 3,
        .workgroup_size_x = 4,
        .workgroup_size_y = 2,
        .workgroup_size_z = 2,
        .grid_size_x = 5,
        .grid_size_y = 3,
        .grid_size_z = depth,
    };
    hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                   &packet.kernel_object);
    hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
                                   &packet.private_segment_size);
    hsa_memory_allocate(region, 2 * sizeof arguments, &packet.kernarg_address);
    std::memcpy(packet.kernarg_address, &arguments, sizeof arguments);
    hsa_signal_t done;
    hsa_signal_create(1, 0, nullptr, &done);
    packet.completion_signal = done;
    spoil(packet);

    const auto on_error = [](hsa_status_t, hsa_queue_t*, void* signal) {
      hsa_signal_store_release(*static_cast<hsa_signal_t*>(signal), -1);
    };
    hsa_queue_t* queue = nullptr;
    hsa_queue_create(agent, 4, HSA_QUEUE_TYPE_SINGLE, on_error, &done, 0, 0, &queue);
    EXPECT_EQ(hsa_queue_add_write_index_relaxed(queue, 1), 0);
    *static_cast<Packet*>(queue->base_address) = packet;
    hsa_signal_store_release(queue->doorbell_signal, 0);
    hsa_signal_value_t value = 1;
    while (value == 1) {
      value = hsa_signal_wait_acquire(done, HSA_SIGNAL_CONDITION_NE, 1, 0, HSA_WAIT_STATE_BLOCKED);
    }
    hsa_queue_destroy(queue);
    return value == 0;
  }

  std::string brig = Assemble(kKernel);
  hsa_agent_t agent{};
  hsa_region_t region{};
  hsa_ext_program_t program{};
  hsa_code_object_t code{};
  hsa_executable_t executable{};
  hsa_executable_symbol_t symbol{};
};

TEST_F(HsaSimTest, ConcurrentLaunchesRunEveryItemWithTheirOwnSpills) {
  constexpr uint32_t kDepth = 100'001;
  const auto launch = [&](uint32_t first) {
    std::vector<uint32_t> out(15 * kDepth + 1), expected(out.size());
    std::iota(expected.begin(), expected.end() - 1, first);
    EXPECT_TRUE(Dispatch({out.data(), first}, kDepth));
    EXPECT_TRUE(out == expected);
  };
  const std::jthread other(launch, 7);
  launch(1U << 30);
}

TEST_F(HsaSimTest, RefusesBadPackets) {
  alignas(16) Arguments on_the_stack = {};
  const auto shift_kernargs = [](int bytes) {
    return [=](Packet& p) { p.kernarg_address = static_cast<char*>(p.kernarg_address) + bytes; };
  };
  const std::pair<const char*, std::function<void(Packet&)>> mistakes[] = {
      {"not kernel dispatch", [](Packet& p) { p.header = HSA_PACKET_TYPE_INVALID; }},
      {"system scope", [](Packet& p) { p.header = HSA_PACKET_TYPE_KERNEL_DISPATCH; }},
      {"reserved bits", [](Packet& p) { p.header |= 0x8000; }},
      {"1 to 3 dimensions", [](Packet& p) { p.setup = 0; }},
      {"unused dimension", [](Packet& p) { p.setup = 2; }},
      {"empty", [](Packet& p) { p.workgroup_size_y = 0; }},
      {"exceeds the grid", [](Packet& p) { p.workgroup_size_x = 6; }},
      {"work-groups are too large", [](Packet& p) { p.grid_size_x = p.workgroup_size_x = 128; }},
      {"grid is too large", [](Packet& p) { p.grid_size_x = p.grid_size_y = 1 << 16; }},
      {"reserved field", [](Packet& p) { p.reserved2 = 1; }},
      {"signal is not live", [](Packet& p) { p.completion_signal.handle = 1; }},
      {"kernel object", [](Packet& p) { p.kernel_object = 1; }},
      {"private segment", [](Packet& p) { --p.private_segment_size; }},
      {"misaligned", shift_kernargs(8)},
      {"kernarg region", shift_kernargs(32)},
      {"kernarg region", [&](Packet& p) { p.kernarg_address = &on_the_stack; }},
  };
  for (const auto& [message, spoil] : mistakes) {
    const SundaHsaSimUsage before = Usage();
    testing::internal::CaptureStderr();
    EXPECT_FALSE(Dispatch({}, 2, spoil)) << message;
    EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr(message));
    EXPECT_EQ(Usage().misuses, before.misuses + 1);
    EXPECT_EQ(Usage().dispatches, before.dispatches);
  }
}

TEST_F(HsaSimTest, RefusesBadModulesAndHandles) {
  const auto add = [&](std::string& module) {
    return static_cast<int>(hsa_ext_program_add_module(program, AsModule(module)));
  };
  std::string text(256, 'x');
  std::string small_model = Assemble("module &m:1:0:$full:$small:$default;\n");
  EXPECT_EQ(add(text), HSA_EXT_STATUS_ERROR_INVALID_MODULE);
  EXPECT_EQ(add(small_model), HSA_EXT_STATUS_ERROR_INCOMPATIBLE_MODULE);
  EXPECT_EQ(add(brig), HSA_EXT_STATUS_ERROR_MODULE_ALREADY_INCLUDED);
  ASSERT_HSA(hsa_ext_program_destroy(program));
  EXPECT_EQ(add(brig), HSA_EXT_STATUS_ERROR_INVALID_PROGRAM);

  EXPECT_EQ(hsa_executable_get_symbol(executable, nullptr, "number", agent, 0, &symbol),
            HSA_STATUS_ERROR_INVALID_SYMBOL_NAME);
  EXPECT_EQ(hsa_executable_load_code_object(executable, agent, code, nullptr),
            HSA_STATUS_ERROR_FROZEN_EXECUTABLE);
  ASSERT_HSA(hsa_executable_destroy(executable));
  EXPECT_EQ(hsa_executable_destroy(executable), HSA_STATUS_ERROR_INVALID_EXECUTABLE);

  hsa_queue_t* queue = nullptr;
  EXPECT_EQ(hsa_queue_create(agent, 6, HSA_QUEUE_TYPE_SINGLE, nullptr, nullptr, 0, 0, &queue),
            HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(hsa_queue_create({1}, 4, HSA_QUEUE_TYPE_SINGLE, nullptr, nullptr, 0, 0, &queue),
            HSA_STATUS_ERROR_INVALID_AGENT);
  EXPECT_EQ(hsa_memory_free(text.data()), HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(hsa_signal_destroy({1}), HSA_STATUS_ERROR_INVALID_SIGNAL);
  const int64_t misuses = Usage().misuses;
  hsa_signal_store_release({1}, 0);
  EXPECT_EQ(Usage().misuses, misuses + 1);
}

TEST_F(HsaSimTest, FailsWhatThePlanSays) {
  for (const char* nonsense : {"call=1", "call=x error=1", "memory=-1", "calls=1", "lasting"}) {
    EXPECT_FALSE(sunda_hsa_sim_plan_faults(nonsense)) << nonsense;
  }
  ASSERT_TRUE(sunda_hsa_sim_plan_faults("function=dispatch call=1 error=0x1016"));
  const int64_t misuses = Usage().misuses;
  std::vector<uint32_t> out(30, 99);
  EXPECT_FALSE(Dispatch({out.data(), 0}, 2));
  EXPECT_STREQ(Usage().failed_function, "dispatch");
  EXPECT_EQ(std::ranges::count(out, 99), 6);
  EXPECT_EQ(Usage().misuses, misuses + 1);  // Its queue was not inactivated.
  EXPECT_TRUE(Dispatch({out.data(), 0}, 2));

  ASSERT_HSA(hsa_code_object_destroy(code));
  EXPECT_EQ(Usage().misuses, misuses + 2);  // The executable still has it.
}

TEST_F(HsaSimTest, TheLastShutDownCountsWhatWasLeft) {
  hsa_queue_t* queue = nullptr;
  ASSERT_HSA(hsa_queue_create(agent, 4, HSA_QUEUE_TYPE_SINGLE, nullptr, nullptr, 0, 0, &queue));
  const SundaHsaSimUsage before = Usage();
  EXPECT_EQ(before.objects, 4);  // With the program, the code object and the executable.

  ASSERT_HSA(hsa_init());
  ASSERT_HSA(hsa_shut_down());
  EXPECT_EQ(Usage().objects, 4);
  ASSERT_HSA(hsa_shut_down());
  EXPECT_EQ(Usage().objects, 0);
  EXPECT_EQ(Usage().abandoned, before.abandoned + 4);
  EXPECT_EQ(hsa_code_object_destroy(code), HSA_STATUS_ERROR_NOT_INITIALIZED);
  EXPECT_EQ(hsa_shut_down(), HSA_STATUS_ERROR_NOT_INITIALIZED);
}

}  // namespace
}  // namespace sunda::hsa_sim
