// Runs a program. Its own statements are interpreted, and each parallel for is launched on a
// device.

#include <fstream>
#include <iostream>
#include <string>

#include "examples/array_language/translator.h"
#include "sunda/sunda.h"

namespace {

using sunda::Datum, sunda::Executable;

absl::StatusOr<Datum> Print(sunda::Heap&, std::span<const Datum> arguments) {
  const Datum& x = arguments[0];
  if (x.type().is_reference()) {
    return absl::InvalidArgumentError("cannot print a " + x.type().ToString());
  }
  std::cout.precision(12);
  (x.type().is_float() ? std::cout << x.real() : std::cout << x.integer()) << '\n';
  return Datum();
}

// What the device refuses, such as a loop that prints, has had no effect and can be interpreted.
absl::StatusOr<Datum> Launch(const Executable& on_device, const Executable& interpreted,
                             std::span<const Datum> arguments) {
  const int64_t items = arguments[0].integer();
  absl::StatusOr<sunda::Result> result = on_device.Run(arguments.subspan(1), items);
  if (absl::IsUnimplemented(result.status()) || absl::IsResourceExhausted(result.status())) {
    std::cerr << result.status().message() << '\n';
    result = interpreted.Run(arguments.subspan(1), items);
  }
  if (!result.ok()) return result.status();
  return Datum();
}

absl::Status Run(const std::string& file, const std::string& device_name) {
  std::ifstream stream(file, std::ios::binary);
  std::string source;
  for (std::string line; std::getline(stream, line);) source += line + '\n';
  if (!stream.eof()) return absl::NotFoundError("cannot read " + file);
  const auto device = sunda::OpenDevice(device_name);
  if (!device.ok()) return device.status();
  const auto interpreter = sunda::OpenDevice("interp").value();

  const auto launcher = [&](const sunda::Function& body) -> absl::StatusOr<sunda::HostCallback> {
    const auto on_device = Executable::Install(body, *device, 1);
    if (!on_device.ok()) return on_device.status();
    return
        [on_device = *on_device, interpreted = Executable::Install(body, interpreter, 1).value()](
            sunda::Heap&, auto arguments) { return Launch(on_device, interpreted, arguments); };
  };
  sunda::Module module;
  const auto main = array_language::Translate(source, file, module, {Print, launcher});
  if (!main.ok()) return main.status();
  return Executable::Install(**main, interpreter, 0).value().Call({}).status();
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 2 || argc == 3 ? Run(argv[1], argc == 3 ? argv[2] : "auto")
                             : absl::InvalidArgumentError("usage: array_language FILE [DEVICE]");
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
