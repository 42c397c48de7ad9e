// The C API, for languages that are written in anything but C++. It is the C++ API of sunda.h name
// for name, whose headers have the details; see there too for what may be shared among threads.
//
// A function that can fail returns an error for the caller to free, or NULL for success, and sets
// its results only on success. Handles may be freed in any order, and freeing NULL does nothing; no
// other handle may be NULL. Functions and fields are their module's. Strings are copied.

#ifndef SUNDA_SUNDA_C_H_
#define SUNDA_SUNDA_C_H_

// NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sunda/operators.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sunda_buffer sunda_buffer;          // An array that stays on a device.
typedef struct sunda_builder sunda_builder;        // Gives one function its body.
typedef struct sunda_device sunda_device;          // A GPU, the CPU's lanes or the interpreter.
typedef struct sunda_error sunda_error;            // Why a call failed.
typedef struct sunda_executable sunda_executable;  // A function that is installed on a device.
typedef struct sunda_field sunda_field;            // Of a record.
typedef struct sunda_function sunda_function;      // As it is declared.
typedef struct sunda_heap sunda_heap;              // Holds records and arrays.
typedef struct sunda_launch sunda_launch;          // One that has not been waited for.
typedef struct sunda_module sunda_module;          // Owns functions, records and errors.
typedef struct sunda_object sunda_object;          // A record or an array in a heap.

// Errors -----------------------------------------------------------------------------------------

// What went wrong.
typedef enum sunda_status {
  SUNDA_MISUSE = 1,      // Nothing has run.
  SUNDA_REFUSED,         // The function cannot run on the device, or is too large. Nothing has run.
  SUNDA_DEVICE_FAILED,   // Or is missing. Nothing has run.
  SUNDA_PROGRAM_FAILED,  // The program raised an error.
  SUNDA_DATA_LOST,       // The device failed after the launch had had effects.
} sunda_status;

// Which error a program raised: one of these, or one from sunda_declare_error.
typedef uint32_t sunda_code;
enum {
  SUNDA_NULL_REFERENCE = 1,
  SUNDA_OUT_OF_BOUNDS,
  SUNDA_DIVISION_BY_ZERO,
  SUNDA_OVERFLOW,
  SUNDA_STACK_OVERFLOW,
  SUNDA_HOST_FAILED,
};

// For a host function to return.
sunda_error* sunda_error_new(const char* message);
void sunda_error_free(sunda_error* error);
sunda_status sunda_error_status(const sunda_error* error);
// With the source position, if there is one. It lives as long as the error.
const char* sunda_error_message(const sunda_error* error);
// Of SUNDA_PROGRAM_FAILED, which error it was and on what line; otherwise 0.
sunda_code sunda_error_code(const sunda_error* error);
int sunda_error_line(const sunda_error* error);

// Types and values -------------------------------------------------------------------------------

// One of these, a record of a module, or an array of any of them, up to 16 deep.
typedef uint64_t sunda_type;
enum {
  SUNDA_VOID = 0,
  SUNDA_BOOL = 4,
  SUNDA_I8 = 8,
  SUNDA_U8 = 12,
  SUNDA_I16 = 16,
  SUNDA_U16 = 20,
  SUNDA_I32 = 24,
  SUNDA_U32 = 28,
  SUNDA_I64 = 32,
  SUNDA_U64 = 36,
  SUNDA_F32 = 40,
  SUNDA_F64 = 44,
};
#define SUNDA_ARRAY(element) ((sunda_type)(element) * 4 + 1)
#define SUNDA_CONST_ARRAY(element) ((sunda_type)(element) * 4 + 2)  // Nothing is stored through it.

// A value on the host. Set `type` and one group of the rest, and leave the others zero.
typedef struct sunda_datum {
  sunda_type type;
  int64_t integer;  // A bool or any integer.
  double real;      // Any float.
  void* elements;   // With `length`, an array over the caller's memory.
  size_t length;    // Sunda sets it for an array that it gives, too.
  sunda_buffer* buffer;
  sunda_object* object;  // In a datum that Sunda gives, the caller's to free.
  bool is_null;
} sunda_datum;

// Modules ----------------------------------------------------------------------------------------

// Runs a host function. `heap` and the arguments' objects are lent. It sets `result`, unless that
// is void, or returns an error; Sunda frees that, and an object in `result` that was not lent.
typedef sunda_error* (*sunda_callback)(void* context, sunda_heap* heap,
                                       const sunda_datum* arguments, sunda_datum* result);

sunda_module* sunda_module_new(void);
void sunda_module_free(sunda_module* module);

// A function at a line of a source file, which a builder is to give its body.
const sunda_function* sunda_declare(sunda_module* module, const char* name,
                                    const sunda_type* parameters, size_t count, sunda_type result,
                                    const char* file, int line);
// A function that `callback` runs on the host.
const sunda_function* sunda_declare_host_function(sunda_module* module, const char* name,
                                                  const sunda_type* parameters, size_t count,
                                                  sunda_type result, sunda_callback callback,
                                                  void* context);
// A record with no fields yet.
sunda_type sunda_declare_record(sunda_module* module, const char* name);
// NULL if `record` is none. That is a misuse wherever a field is needed.
const sunda_field* sunda_declare_field(sunda_module* module, sunda_type record, const char* name,
                                       sunda_type type);
// An error of the language's own.
sunda_code sunda_declare_error(sunda_module* module, const char* message);
// From now on `function` has the body of `replacement`.
sunda_error* sunda_substitute(const sunda_function* function, const sunda_function* replacement);

// Building ---------------------------------------------------------------------------------------
// No call fails by itself: sunda_builder_finish returns the first misuse, with its line.

typedef struct sunda_expr {
  uint64_t id;
} sunda_expr;  // A value that has been computed.
typedef struct sunda_variable {
  uint64_t id;
} sunda_variable;  // Holds one value after another.
typedef struct sunda_label {
  uint64_t id;
} sunda_label;  // The start of a plain block.

// The operators, which operators.h describes: SUNDA_SQRT, SUNDA_ADD and so on.
#define SUNDA_ENUMERATE(name, c_name) SUNDA_##c_name,
enum { SUNDA_UNARY_OPERATORS(SUNDA_ENUMERATE) SUNDA_BINARY_OPERATORS(SUNDA_ENUMERATE) };
#undef SUNDA_ENUMERATE

sunda_builder* sunda_builder_new(const sunda_function* function);
// Makes the code the function's body, and frees the builder even if that fails.
sunda_error* sunda_builder_finish(sunda_builder* b);
// Gives the code up.
void sunda_builder_free(sunda_builder* b);

// The source line of the code that follows.
void sunda_set_line(sunda_builder* b, int line);
// What that code checks. At first, accesses but not overflow.
void sunda_set_semantics(sunda_builder* b, bool check_accesses, bool check_overflow);

// Parameters, from 0, and constants.
sunda_expr sunda_param(sunda_builder* b, int index);
sunda_expr sunda_bool(sunda_builder* b, bool value);
sunda_expr sunda_integer(sunda_builder* b, sunda_type type, int64_t value);
sunda_expr sunda_float(sunda_builder* b, sunda_type type, double value);
sunda_expr sunda_null(sunda_builder* b, sunda_type type);
// The type that a value was given.
sunda_type sunda_type_of(sunda_builder* b, sunda_expr value);

// Arithmetic. Nothing is converted implicitly.
sunda_expr sunda_unary(sunda_builder* b, int op, sunda_expr x);
sunda_expr sunda_binary(sunda_builder* b, int op, sunda_expr x, sunda_expr y);
sunda_expr sunda_fma(sunda_builder* b, sunda_expr x, sunda_expr y, sunda_expr z);
sunda_expr sunda_select(sunda_builder* b, sunda_expr condition, sunda_expr x, sunda_expr y);
sunda_expr sunda_convert(sunda_builder* b, sunda_expr x, sunda_type to);
sunda_expr sunda_bitcast(sunda_builder* b, sunda_expr x, sunda_type to);

// Variables. One may be read wherever every path has set it.
sunda_variable sunda_new_variable(sunda_builder* b, sunda_type type);
sunda_expr sunda_get(sunda_builder* b, sunda_variable variable);
void sunda_set(sunda_builder* b, sunda_variable variable, sunda_expr value);

// Arrays. The atomic updates give the old value.
sunda_expr sunda_new_array(sunda_builder* b, sunda_type element, sunda_expr length);
sunda_expr sunda_length(sunda_builder* b, sunda_expr array);
sunda_expr sunda_load(sunda_builder* b, sunda_expr array, sunda_expr index);
void sunda_store(sunda_builder* b, sunda_expr array, sunda_expr index, sunda_expr value);
sunda_expr sunda_atomic_add(sunda_builder* b, sunda_expr array, sunda_expr index, sunda_expr value);
sunda_expr sunda_atomic_exchange(sunda_builder* b, sunda_expr array, sunda_expr index,
                                 sunda_expr value);
sunda_expr sunda_atomic_compare_exchange(sunda_builder* b, sunda_expr array, sunda_expr index,
                                         sunda_expr expected, sunda_expr value);

// Records.
sunda_expr sunda_new(sunda_builder* b, sunda_type record);
sunda_expr sunda_load_field(sunda_builder* b, sunda_expr object, const sunda_field* field);
void sunda_store_field(sunda_builder* b, sunda_expr object, const sunda_field* field,
                       sunda_expr value);

// Calls and errors. Returning and failing finish the block.
sunda_expr sunda_call(sunda_builder* b, const sunda_function* callee, const sunda_expr* arguments,
                      size_t count);
void sunda_return(sunda_builder* b, sunda_expr value);
void sunda_return_void(sunda_builder* b);
void sunda_check(sunda_builder* b, sunda_expr condition, sunda_code error);
void sunda_fail(sunda_builder* b, sunda_code error);

// Structured control. Each `begin` needs an `end`. A while loop is sunda_begin_loop, the code of
// its condition, sunda_break_unless and its body. Arms do not fall through.
void sunda_begin_if(sunda_builder* b, sunda_expr condition);
void sunda_else(sunda_builder* b);
void sunda_begin_loop(sunda_builder* b);
void sunda_break_unless(sunda_builder* b, sunda_expr condition);
sunda_expr sunda_begin_for(sunda_builder* b, sunda_expr begin, sunda_expr end);
void sunda_break(sunda_builder* b);
void sunda_continue(sunda_builder* b);
void sunda_begin_switch(sunda_builder* b, sunda_expr value);
void sunda_case(sunda_builder* b, const int64_t* values, size_t count);
void sunda_default(sunda_builder* b);
void sunda_end(sunda_builder* b);

// Plain blocks, in any order. Control does not fall into one.
sunda_label sunda_new_label(sunda_builder* b);
void sunda_bind(sunda_builder* b, sunda_label label);
void sunda_goto(sunda_builder* b, sunda_label target);
void sunda_branch(sunda_builder* b, sunda_expr condition, sunda_label on_true,
                  sunda_label on_false);

// `condition`, with how often the language's interpreter has found it true and false.
sunda_expr sunda_profiled(sunda_builder* b, sunda_expr condition, uint64_t times_true,
                          uint64_t times_false);

// Devices and buffers ----------------------------------------------------------------------------

// "auto" is the best that the machine has; `sunda devices` lists the names.
sunda_error* sunda_device_open(const char* name, sunda_device** device);
void sunda_device_free(sunda_device* device);
// It lives as long as the handle.
const char* sunda_device_name(const sunda_device* device);

// `length` zeros on the device.
sunda_error* sunda_buffer_new(sunda_device* device, sunda_type element, size_t length,
                              sunda_buffer** buffer);
// A buffer over another library's CUdeviceptr. Sunda's accesses follow the work on its CUstream.
sunda_error* sunda_buffer_borrow(sunda_device* device, sunda_type element, uint64_t address,
                                 size_t length, void* stream, sunda_buffer** buffer);
void sunda_buffer_free(sunda_buffer* buffer);
// On `cuda`, a CUdeviceptr.
uint64_t sunda_buffer_address(const sunda_buffer* buffer);
// Copy `count` elements, from the one at `first` on.
sunda_error* sunda_buffer_read(const sunda_buffer* buffer, size_t first, size_t count, void* to);
sunda_error* sunda_buffer_write(sunda_buffer* buffer, size_t first, size_t count, const void* from);

// Launching --------------------------------------------------------------------------------------

// How a function is compiled. Zero is the default of each, and so is NULL for them all.
typedef struct sunda_options {
  const char* dump_directory;  // Where to write what each phase did.
  const char* dump_filter;     // For which functions.
  uint32_t warm_up_items;      // To interpret first, counting branches.
  bool inline_everything;
  bool verify;  // The graph, after each phase.
} sunda_options;

// There is a work item for each (x, y, z) below these. A dimension that is not used has 1.
typedef struct sunda_range {
  int64_t x, y, z;
} sunda_range;

// How a launch went. A call that fails does not write it.
typedef struct sunda_result {
  sunda_datum value;    // Of a plain call or a reduction that is not empty; void otherwise.
  uint64_t host_items;  // How many work items the interpreter finished.
  // Why the device gave up part of the way through, for the caller to free; otherwise NULL. The
  // interpreter ran the rest, so the launch has succeeded.
  sunda_error* interruption;
} sunda_result;

// The last `dimensions` parameters are a work item's indices. With none it is a plain call.
sunda_error* sunda_install(const sunda_function* function, sunda_device* device, int dimensions,
                           const sunda_options* options, sunda_executable** executable);
// A launch that joins the results of `item(arguments..., x)` with the associative `combine`.
sunda_error* sunda_install_reduction(const sunda_function* item, const sunda_function* combine,
                                     bool commutes, sunda_device* device,
                                     const sunda_options* options, sunda_executable** executable);
void sunda_executable_free(sunda_executable* executable);

// Launches, and waits. `arguments` are without the indices, and a plain call has the range
// {1, 1, 1}. `result` may be NULL.
sunda_error* sunda_run(const sunda_executable* executable, const sunda_datum* arguments,
                       size_t count, sunda_range range, sunda_result* result);
// The same in two steps. Waiting frees the launch.
sunda_launch* sunda_start(const sunda_executable* executable, const sunda_datum* arguments,
                          size_t count, sunda_range range);
sunda_error* sunda_wait(sunda_launch* launch, sunda_result* result);

// Objects on the host ----------------------------------------------------------------------------

sunda_heap* sunda_heap_new(sunda_module* module);
// A new handle to the heap that has the object.
sunda_heap* sunda_heap_of(const sunda_object* object);
void sunda_heap_free(sunda_heap* heap);
void sunda_object_free(sunda_object* object);

// An object whose fields or elements are zero or null.
sunda_error* sunda_heap_new_record(sunda_heap* heap, sunda_type record, sunda_datum* object);
sunda_error* sunda_heap_new_array(sunda_heap* heap, sunda_type element, size_t length,
                                  sunda_datum* array);
// Read and write a field.
sunda_error* sunda_heap_load_field(sunda_heap* heap, const sunda_datum* object,
                                   const sunda_field* field, sunda_datum* value);
sunda_error* sunda_heap_store_field(sunda_heap* heap, const sunda_datum* object,
                                    const sunda_field* field, const sunda_datum* value);
// Read and write an element.
sunda_error* sunda_heap_load(sunda_heap* heap, const sunda_datum* array, size_t index,
                             sunda_datum* value);
sunda_error* sunda_heap_store(sunda_heap* heap, const sunda_datum* array, size_t index,
                              const sunda_datum* value);

#ifdef __cplusplus
}
#endif

// NOLINTEND(modernize-*,readability-identifier-naming)

#endif  // SUNDA_SUNDA_C_H_
