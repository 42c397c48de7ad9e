// Translates the instructions that work on arrays, objects and classes, and the calls. Each links
// what it names, then makes its checks, in the order in which the JVM does.

#ifndef SUNDA_JAVA_FRONTEND_HEAP_INSTRUCTIONS_H_
#define SUNDA_JAVA_FRONTEND_HEAP_INSTRUCTIONS_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "graph/builder.h"
#include "java/frontend/byte_arrays.h"
#include "java/frontend/bytecode.h"
#include "java/frontend/constant_pool.h"
#include "java/frontend/control_flow.h"
#include "java/frontend/frame.h"
#include "java/frontend/resolver.h"

namespace sunda::jvm {

class HeapInstructions {
 public:
  HeapInstructions(const ConstantPool& pool, std::string_view descriptor, Resolver& resolver,
                   Builder& builder, Frame& frame, ControlFlow& flow)
      : pool_(pool),
        resolver_(resolver),
        b_(builder),
        frame_(frame),
        flow_(flow),
        byte_arrays_(builder.graph(), descriptor) {}

  void Translate(const Instruction& instruction);

 private:
  void LoadElement(Kind kind);
  void StoreElement(Kind kind);
  void AccessField(PoolIndex index, bool is_static, bool stores);
  void LoadConstant(PoolIndex index);
  void InvokeMethod(PoolIndex index, Invoke invoke);
  void InvokeDynamic(PoolIndex index);
  void New(PoolIndex index);
  NodeId NewArray(const Class& type, int dimensions);
  void TestClass(PoolIndex index, bool is_cast);

  // Pops a value for each parameter into operands_.
  void PopArguments(std::span<const Declared> parameters);
  void Call(Op op, const Method& method, std::string_view descriptor);
  void Initialize(const Class& type);
  NodeId NonNull(NodeId reference);
  void CheckIndex(NodeId array, NodeId index);
  // If `symbol` is null, ends the block by throwing the error that kept entry `index` from linking.
  bool Linked(const void* symbol, PoolIndex index);
  NodeId MaskIfBoolean(NodeId array, NodeId value);

  const ConstantPool& pool_;
  Resolver& resolver_;
  Builder& b_;
  Frame& frame_;
  ControlFlow& flow_;
  ByteArrays byte_arrays_;
  uint32_t bci_ = 0;
  std::vector<NodeId> operands_;
};

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_HEAP_INSTRUCTIONS_H_
