// y[i] += a * x[i], on the best device that the machine has.
#include <stdio.h>

#include "sunda/c.h"

int main(void) {
  const sunda_type types[] = {SUNDA_F32, SUNDA_ARRAY(SUNDA_F32), SUNDA_ARRAY(SUNDA_F32), SUNDA_I32};
  sunda_module* module = sunda_module_new();
  const sunda_function* function = sunda_declare(module, "saxpy", types, 4, SUNDA_VOID, "", 0);
  sunda_builder* b = sunda_builder_new(function);
  const sunda_expr x = sunda_param(b, 1), y = sunda_param(b, 2), i = sunda_param(b, 3);
  const sunda_expr product = sunda_binary(b, SUNDA_MUL, sunda_param(b, 0), sunda_load(b, x, i));
  sunda_store(b, y, i, sunda_binary(b, SUNDA_ADD, sunda_load(b, y, i), product));
  sunda_return_void(b);

  float xs[] = {1, 2, 3}, ys[] = {10, 20, 30};
  const sunda_datum arguments[] = {{types[0], .real = 2},
                                   {types[1], .elements = xs, .length = 3},
                                   {types[2], .elements = ys, .length = 3}};
  sunda_device* device = NULL;
  sunda_executable* saxpy = NULL;
  sunda_error* error = sunda_builder_finish(b);
  if (!error) error = sunda_device_open("auto", &device);
  if (!error) error = sunda_install(function, device, 1, NULL, &saxpy);
  if (!error) error = sunda_run(saxpy, arguments, 3, (sunda_range){3, 1, 1}, NULL);
  if (error) return fprintf(stderr, "%s\n", sunda_error_message(error)), 1;
  printf("%g %g %g\n", ys[0], ys[1], ys[2]);  // 12 24 36
  sunda_executable_free(saxpy), sunda_device_free(device), sunda_module_free(module);
}
