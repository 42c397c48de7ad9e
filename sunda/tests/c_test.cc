// The C API. examples/first_kernel.c shows that the header is C.

#include "sunda/c.h"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "simulators/cuda/inspect.h"

namespace {

// Empty for success.
std::string Take(sunda_error* error) {
  std::string message = error != nullptr ? sunda_error_message(error) : "";
  sunda_error_free(error);
  return message;
}

class CTest : public testing::Test {
 protected:
  CTest() { EXPECT_EQ(Take(sunda_device_open("cuda-sim", &device)), ""); }
  ~CTest() override {
    sunda_device_free(device);
    sunda_module_free(module);
    sunda_executable_free(executable);
  }

  const sunda_function* Begin(const std::vector<sunda_type>& parameters, sunda_type result) {
    const sunda_function* function =
        sunda_declare(module, "f", parameters.data(), parameters.size(), result, "test.lang", 1);
    b = sunda_builder_new(function);
    return function;
  }

  sunda_expr Int(int value) const { return sunda_integer(b, SUNDA_I32, value); }

  sunda_module* module = sunda_module_new();
  sunda_device* device = nullptr;
  sunda_builder* b = nullptr;
  sunda_executable* executable = nullptr;
};

TEST_F(CTest, AReductionOverABuffer) {
  // The item is element i, times the i + 1 turns of a loop that are not number 1.
  const sunda_function* item = Begin({SUNDA_CONST_ARRAY(SUNDA_U32), SUNDA_I32}, SUNDA_U32);
  const sunda_expr element = sunda_load(b, sunda_param(b, 0), sunda_param(b, 1));
  EXPECT_EQ(sunda_type_of(b, sunda_param(b, 0)), SUNDA_CONST_ARRAY(SUNDA_U32));
  const sunda_variable total = sunda_new_variable(b, SUNDA_U32);
  sunda_set(b, total, sunda_integer(b, SUNDA_U32, 0));
  sunda_begin_switch(b, sunda_begin_for(b, Int(-1), sunda_param(b, 1)));
  const int64_t skipped = 0;
  sunda_case(b, &skipped, 1);
  sunda_default(b);
  sunda_set(b, total, sunda_binary(b, SUNDA_ADD, sunda_get(b, total), element));
  sunda_end(b);
  sunda_end(b);
  sunda_return(b, sunda_get(b, total));
  ASSERT_EQ(Take(sunda_builder_finish(b)), "");
  const sunda_function* add = Begin({SUNDA_U32, SUNDA_U32}, SUNDA_U32);
  sunda_return(b, sunda_binary(b, SUNDA_ADD, sunda_param(b, 0), sunda_param(b, 1)));
  ASSERT_EQ(Take(sunda_builder_finish(b)), "");
  ASSERT_EQ(Take(sunda_install_reduction(item, add, true, device, nullptr, &executable)), "");

  sunda_datum argument = {SUNDA_ARRAY(SUNDA_U32)};
  const uint32_t elements[] = {3'000'000'000, 10, 100};
  ASSERT_EQ(Take(sunda_buffer_new(device, SUNDA_U32, 3, &argument.buffer)), "");
  ASSERT_EQ(Take(sunda_buffer_write(argument.buffer, 0, 3, elements)), "");
  sunda_launch* launch = sunda_start(executable, &argument, 1, {3, 1, 1});
  sunda_buffer_free(argument.buffer);
  sunda_result result;
  ASSERT_EQ(Take(sunda_wait(launch, &result)), "");
  EXPECT_EQ(result.value.type, SUNDA_U32);
  EXPECT_EQ(result.value.integer, 3'000'000'210);
  EXPECT_EQ(result.interruption, nullptr);
}

TEST_F(CTest, AResultSaysWhyTheInterpreterFinishedTheLaunch) {
  const sunda_function* item = Begin({SUNDA_I32}, SUNDA_I32);
  sunda_return(b, sunda_param(b, 0));
  ASSERT_EQ(Take(sunda_builder_finish(b)), "");
  const sunda_function* add = Begin({SUNDA_I32, SUNDA_I32}, SUNDA_I32);
  sunda_return(b, sunda_binary(b, SUNDA_ADD, sunda_param(b, 0), sunda_param(b, 1)));
  ASSERT_EQ(Take(sunda_builder_finish(b)), "");
  ASSERT_EQ(Take(sunda_install_reduction(item, add, true, device, nullptr, &executable)), "");

  const auto plan = reinterpret_cast<decltype(&sunda_cuda_sim_plan_faults)>(
      dlsym(dlopen("libsunda_cuda_sim.so", RTLD_NOW), "sunda_cuda_sim_plan_faults"));
  ASSERT_TRUE(plan("function=cuLaunchKernel call=2 error=2"));
  sunda_result result = {};
  EXPECT_EQ(Take(sunda_run(executable, nullptr, 0, {100, 1, 1}, &result)), "");
  plan("");
  EXPECT_EQ(result.value.integer, 4950);
  EXPECT_NE(Take(result.interruption).find("CUDA_ERROR_OUT_OF_MEMORY"), std::string::npos);
}

TEST_F(CTest, RecordsHostFunctionsAndErrors) {
  const sunda_type box = sunda_declare_record(module, "Box");
  const sunda_field* content = sunda_declare_field(module, box, "content", SUNDA_F64);
  const sunda_callback halve = [](void* field, sunda_heap* heap, const sunda_datum* arguments,
                                  sunda_datum* result) {
    sunda_datum value = {};
    Take(sunda_heap_load_field(heap, arguments, static_cast<sunda_field*>(field), &value));
    if (value.real > 1000) return sunda_error_new("too heavy");
    value.real /= 2;
    *result = arguments[0];
    return sunda_heap_store_field(heap, arguments, static_cast<sunda_field*>(field), &value);
  };
  const sunda_function* host = sunda_declare_host_function(module, "halve", &box, 1, box, halve,
                                                           const_cast<sunda_field*>(content));
  const sunda_code negative = sunda_declare_error(module, "it is negative");

  const sunda_function* pack = Begin({SUNDA_F64}, box);
  const sunda_expr x = sunda_param(b, 0);
  sunda_set_line(b, 2);
  sunda_check(b, sunda_binary(b, SUNDA_GE, x, sunda_float(b, SUNDA_F64, 0)), negative);
  const sunda_expr object = sunda_new(b, box);
  sunda_store_field(b, object, content, sunda_unary(b, SUNDA_SQRT, x));
  sunda_set_line(b, 3);
  sunda_begin_if(b, sunda_binary(b, SUNDA_GT, x, sunda_float(b, SUNDA_F64, 50)));
  sunda_return(b, sunda_call(b, host, &object, 1));
  sunda_end(b);
  sunda_return(b, object);
  ASSERT_EQ(Take(sunda_builder_finish(b)), "");
  ASSERT_EQ(Take(sunda_install(pack, device, 0, nullptr, &executable)), "");

  sunda_result result;
  const auto run = [&](double real) {
    const sunda_datum argument = {.type = SUNDA_F64, .real = real};
    return sunda_run(executable, &argument, 1, {1, 1, 1}, &result);
  };
  for (const auto& [given, expected] : {std::pair(9.0, 3.0), std::pair(100.0, 5.0)}) {
    ASSERT_EQ(Take(run(given)), "");
    EXPECT_EQ(result.value.type, box);
    sunda_heap* heap = sunda_heap_of(result.value.object);
    sunda_datum value;
    ASSERT_EQ(Take(sunda_heap_load_field(heap, &result.value, content, &value)), "");
    EXPECT_EQ(value.real, expected);
    sunda_heap_free(heap);
    sunda_object_free(result.value.object);
  }
  EXPECT_EQ(Take(run(1e9)), "test.lang:3: too heavy\n  at f (test.lang:3)");
  sunda_error* error = run(-1);
  EXPECT_EQ(sunda_error_status(error), SUNDA_PROGRAM_FAILED);
  EXPECT_EQ(sunda_error_code(error), negative);
  EXPECT_EQ(sunda_error_line(error), 2);
  sunda_error_free(error);
}

TEST_F(CTest, NumbersThatNameNothingAreMisuses) {
  const auto misuse = [&](const auto& write) {
    Begin({}, SUNDA_VOID);
    write();
    return Take(sunda_builder_finish(b));
  };
  EXPECT_EQ(misuse([&] { sunda_unary(b, SUNDA_ADD, Int(1)); }),
            "test.lang:1: in f: an unknown operator is not defined on i32");
  EXPECT_EQ(misuse([&] { sunda_binary(b, SUNDA_NEG, Int(1), Int(1)); }),
            "test.lang:1: in f: an unknown operator is not defined on i32 and i32");
  EXPECT_EQ(misuse([&] { sunda_new_variable(b, 4000); }),
            "test.lang:1: in f: a variable cannot be void");
  EXPECT_EQ(misuse([&] { sunda_new(b, SUNDA_I32); }),
            "test.lang:1: in f: that is no record of the module");
  sunda_device* missing = nullptr;
  EXPECT_TRUE(Take(sunda_device_open("gpu", &missing)).starts_with("unknown device 'gpu'"));
}

}  // namespace
