// Loads, stores and atomics. Every access is checked for alignment and bounds. Workers share global
// memory, so it is accessed with relaxed atomics: a kernel's data race is not the simulator's.

#include <algorithm>
#include <atomic>
#include <cstring>
#include <type_traits>

#include "simulators/cuda/instructions/instruction_set.h"
#include "simulators/cuda/machine/text.h"

namespace sunda::cuda_sim {
namespace {

enum class Access : uint8_t { kRead, kWrite };

[[gnu::cold]] bool FailAccess(Warp& warp, int lane, Access access, uint64_t address, uint32_t size,
                              const Extent& near) {
  const std::string what =
      Concat(access == Access::kRead ? "read" : "write", " of ", size, " bytes at ", Hex(address));
  if (address % size != 0) {
    return warp.Fail(CUDA_ERROR_MISALIGNED_ADDRESS, lane, "misaligned " + what);
  }
  const std::string where = near.size == 0
                                ? "in no allocation"
                                : Concat("at offset ", static_cast<int64_t>(address - near.address),
                                         " of ", near.size, " bytes");
  return warp.Fail(CUDA_ERROR_ILLEGAL_ADDRESS, lane, Concat("illegal ", what, ", ", where));
}

// Calls body(lane, cells) with the `kCount` scrambled values at each lane's address.
template <typename T, int kCount, Access kAccess, typename Body>
bool ForEachAddress(const Instruction& instruction, Warp& warp, Mask mask, Body body) {
  constexpr uint32_t kSize = sizeof(T) * kCount;
  const Lanes& bases = warp.registers[instruction.base];
  const uint64_t offset = instruction.offset;
  const Space space = instruction.space;
  const bool records =
      kAccess == Access::kWrite ? warp.records_writes : space == Space::kNoncoherent;

  // Neighbouring lanes nearly always use the same allocation.
  Extent extent;
  ByteSet* record = nullptr;
  for (; mask != 0; mask &= mask - 1) {
    const int lane = std::countr_zero(mask);
    const uint64_t address = bases[lane] + offset;
    if (address % kSize != 0 || !extent.Contains(address, kSize)) [[unlikely]] {
      const bool in_window = space == Space::kGeneric && address - kLocalWindow < kLocalWindow;
      if (in_window || space == Space::kLocal) {
        const Extent local{in_window ? kLocalWindow : 0, warp.local_bytes, warp.local[lane].data()};
        if (address % kSize != 0 || !local.Contains(address, kSize)) {
          return FailAccess(warp, lane, kAccess, address, kSize, local);
        }
        body(lane, reinterpret_cast<T*>(local.At(address)));
        continue;
      }
      MemoryView::Window& window = warp.global.Near(address);
      extent = window.extent;
      if (address % kSize != 0 || !extent.Contains(address, kSize)) {
        return FailAccess(warp, lane, kAccess, address, kSize, window.extent);
      }
      if (records) {
        record = kAccess == Access::kWrite ? &window.written : &window.read_noncoherently;
      }
    }
    if (record != nullptr) record->Insert(address - extent.address, kSize);
    body(lane, reinterpret_cast<T*>(extent.At(address)));
  }
  return true;
}

template <int kCount>
std::array<Lanes*, kCount> Operands(const Instruction& instruction, const Warp& warp) {
  std::array<Lanes*, kCount> operands{};
  for (int i = 0; i < kCount; ++i) operands[i] = &warp.registers[instruction.operands[i]];
  return operands;
}

template <typename T, int kCount>
bool Load(const Instruction& instruction, Warp& warp, Mask mask) {
  const auto results = Operands<kCount>(instruction, warp);
  return ForEachAddress<T, kCount, Access::kRead>(instruction, warp, mask, [=](int lane, T* cells) {
    for (int i = 0; i < kCount; ++i) {
      (*results[i])[lane] =
          ToBits(Scramble(std::atomic_ref(cells[i]).load(std::memory_order_relaxed)));
    }
  });
}

template <typename T, int kCount>
bool Store(const Instruction& instruction, Warp& warp, Mask mask) {
  const auto values = Operands<kCount>(instruction, warp);
  return ForEachAddress<T, kCount, Access::kWrite>(
      instruction, warp, mask, [=](int lane, T* cells) {
        for (int i = 0; i < kCount; ++i) {
          std::atomic_ref(cells[i]).store(Scramble(FromBits<T>((*values[i])[lane])),
                                          std::memory_order_relaxed);
        }
      });
}

bool Fence(const Instruction& /*instruction*/, Warp& /*warp*/, Mask /*mask*/) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return true;
}

// Stronger than any order that PTX can ask for.
template <Handler kAccess>
bool Fenced(const Instruction& instruction, Warp& warp, Mask mask) {
  return Fence(instruction, warp, mask) && kAccess(instruction, warp, mask) &&
         Fence(instruction, warp, mask);
}

// The decoder has checked the offset.
template <typename T, int kCount>
bool LoadKernelParameter(const Instruction& instruction, Warp& warp, Mask mask) {
  std::array<T, kCount> values{};
  std::memcpy(values.data(), warp.parameters + instruction.offset, sizeof values);
  for (int i = 0; i < kCount; ++i) {
    Lanes& result = warp.registers[instruction.operands[i]];
    ForEachLane(mask, [&result, bits = ToBits(values[i])](int lane) { result[lane] = bits; });
  }
  return true;
}

// Defines the accesses of `kCount` values of `type`, which move as the integer type T.
template <typename T, int kCount>
void DefineAccesses(InstructionSet& set, Type type) {
  const std::string suffix = (kCount == 1 ? "" : Concat(".v", kCount)) + type.name();
  const std::vector<Type> operands(kCount, type);
  const auto define_load = [&](const std::string& stem, Handler handler, Space space) {
    set.Add(stem + suffix, {handler, operands, Syntax::kLoad, space});
  };
  for (const auto& [name, space] : {std::pair{"", Space::kGeneric},
                                    {".volatile", Space::kGeneric},
                                    {".global", Space::kGlobal},
                                    {".volatile.global", Space::kGlobal},
                                    {".local", Space::kLocal},
                                    {".param", Space::kParameter}}) {
    define_load(Concat("ld", name), Load<T, kCount>, space);
    set.Add(Concat("st", name, suffix),
            {Store<std::make_unsigned_t<T>, kCount>, operands, Syntax::kStore, space});
  }
  if constexpr (kCount == 1) {
    define_load("ld.acquire.gpu.global", Fenced<Load<T, 1>>, Space::kGlobal);
    set.Add("st.release.gpu.global" + suffix,
            {Fenced<Store<std::make_unsigned_t<T>, 1>>, operands, Syntax::kStore, Space::kGlobal});
  }
  define_load("ld.const", Load<T, kCount>, Space::kConstant);
  define_load("ld.global.nc", Load<T, kCount>, Space::kNoncoherent);
  define_load(Concat(kKernelPrefix, "ld.param"), LoadKernelParameter<T, kCount>, Space::kParameter);
}

template <typename T>
void DefineAccesses(InstructionSet& set, Type::Kind kind) {
  DefineAccesses<T, 1>(set, {kind, sizeof(T)});
  DefineAccesses<T, 2>(set, {kind, sizeof(T)});
  if constexpr (sizeof(T) < 8) DefineAccesses<T, 4>(set, {kind, sizeof(T)});
}

// Gives the old value.
template <typename T, typename Change>
T UpdateCell(T& scrambled, Change change) {
  const std::atomic_ref cell(scrambled);
  T stored = cell.load();
  while (!cell.compare_exchange_weak(stored, Scramble<T>(change(Scramble(stored))))) {
  }
  return Scramble(stored);
}

// `Update` maps the old value and the operands b and c to the new value.
template <typename T, typename Update>
bool Atomic(const Instruction& instruction, Warp& warp, Mask mask) {
  const auto operands = Operands<3>(instruction, warp);
  return ForEachAddress<T, 1, Access::kWrite>(instruction, warp, mask, [=](int lane, T* cells) {
    const T b = FromBits<T>((*operands[1])[lane]);
    const T c = FromBits<T>((*operands[2])[lane]);
    (*operands[0])[lane] = ToBits(UpdateCell(*cells, [&](T old) { return Update{}(old, b, c); }));
  });
}

template <typename T>
bool AddWithoutResult(const Instruction& instruction, Warp& warp, Mask mask) {
  const Lanes& values = warp.registers[instruction.operands[0]];
  return ForEachAddress<T, 1, Access::kWrite>(instruction, warp, mask, [&](int lane, T* cells) {
    UpdateCell(*cells, [&](T old) { return old + FromBits<T>(values[lane]); });
  });
}

template <typename T, typename Update>
void DefineAtomic(InstructionSet& set, std::string_view name, Type::Kind kind, Update /*update*/) {
  const Type type{kind, sizeof(T)};
  const std::vector<Type> operands(name == "cas" ? 3 : 2, type);
  for (const char* order : {"", ".acq_rel.gpu"}) {
    set.Add(Concat("atom", order, ".global.", name, type.name()),
            {Atomic<T, Update>, operands, Syntax::kAtomic, Space::kGlobal});
  }
}

void DefineAtomics(InstructionSet& set) {
  const auto add = [](auto old, auto b, auto) { return old + b; };
  DefineAtomic<uint32_t>(set, "add", Type::kSigned, add);
  ForEachType<uint32_t, uint64_t>([&]<typename T> {
    DefineAtomic<T>(set, "add", Type::kUnsigned, add);
    for (const char* order : {"", ".release.gpu"}) {
      set.Add(Concat("red", order, ".global.add", TypeOf<T>().name()),
              {AddWithoutResult<T>, {TypeOf<T>()}, Syntax::kStore, Space::kGlobal});
    }
    DefineAtomic<T>(set, "exch", Type::kBits, [](T, T b, T) { return b; });
    DefineAtomic<T>(set, "cas", Type::kBits, [](T old, T b, T c) { return old == b ? c : old; });
  });
  ForEachType<int32_t, int64_t, uint32_t, uint64_t>([&]<typename T> {
    DefineAtomic<T>(set, "min", TypeOf<T>().kind, [](T old, T b, T) { return std::min(old, b); });
    DefineAtomic<T>(set, "max", TypeOf<T>().kind, [](T old, T b, T) { return std::max(old, b); });
  });
}

}  // namespace

void DefineMemoryInstructions(InstructionSet& set) {
  ForEachType<uint8_t, uint16_t, uint32_t, uint64_t>([&]<typename T> {
    DefineAccesses<T>(set, Type::kBits);
    DefineAccesses<T>(set, Type::kUnsigned);
    DefineAccesses<std::make_signed_t<T>>(set, Type::kSigned);
    if constexpr (sizeof(T) >= 4) DefineAccesses<T>(set, Type::kFloat);
  });
  DefineAtomics(set);
  set.Add("fence.sc.gpu", {Fence, {}});

  const auto same = [](uint64_t address) { return address; };
  set.Define<uint64_t>("cvta.global", same, Syntax::kMove);
  set.Define<uint64_t>("cvta.to.global", same);
  set.Define<uint64_t>("cvta.local", [](uint64_t address) { return address + kLocalWindow; });
  set.Define<uint64_t>("cvta.to.local", [](uint64_t address) { return address - kLocalWindow; });

  const Handler trap = [](const Instruction&, Warp& warp, Mask mask) {
    return warp.Fail(CUDA_ERROR_LAUNCH_FAILED, std::countr_zero(mask), "trap");
  };
  set.Add("trap", {trap, {}});
}

}  // namespace sunda::cuda_sim
