// y[i] += a * x[i], on the best device that the machine has.
#include <iostream>
#include <vector>

#include "sunda/sunda.h"

using sunda::kF32, sunda::kI32;
using Saxpy = sunda::Callable<void(float, std::span<const float>, std::span<float>)>;

int main() {
  sunda::Module module;
  const auto& function = module.Declare("saxpy", {kF32, ConstArrayOf(kF32), ArrayOf(kF32), kI32});
  sunda::FunctionBuilder b(function);
  const sunda::Expr a = b.Param(0), x = b.Param(1), y = b.Param(2), i = b.Param(3);
  b.Store(y, i, b.Add(b.Load(y, i), b.Mul(a, b.Load(x, i))));
  b.Return();

  absl::Status status = b.Finish();
  const auto saxpy = Saxpy::Install(function, sunda::OpenDevice("auto").value());
  status.Update(saxpy.status());
  std::vector<float> xs = {1, 2, 3}, ys = {10, 20, 30};
  if (status.ok()) status = saxpy->Launch(ys.size(), 2, xs, ys);
  if (!status.ok()) {
    std::cerr << status.message() << '\n';
    return 1;
  }
  std::cout << ys[0] << ' ' << ys[1] << ' ' << ys[2] << '\n';  // 12 24 36
}
