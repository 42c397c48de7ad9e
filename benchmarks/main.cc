#include "benchmarks/groups.h"

int main(int argc, char** argv) {
  namespace bench = sunda::bench;
  constexpr bench::Group kGroups[] = {
      bench::kCompileGroup, bench::kCpuGroup,        bench::kCpuAvx2Group, bench::kObjectsGroup,
      bench::kCallGroup,    bench::kInterfacesGroup, bench::kStreamsGroup, bench::kNvrtcGroup,
      bench::kSassGroup,    bench::kCudaGroup,       bench::kCudaSimGroup};
  return bench::Main(argc, argv, kGroups);
}
