// Writes the graph that stands in for a Java method.
//
// Such a graph throws nothing itself. Where the method would, the graph calls the JVM's own, so the
// exception and its trace are the JVM's.

#ifndef SUNDA_JAVA_PROGRAM_BODY_WRITER_H_
#define SUNDA_JAVA_PROGRAM_BODY_WRITER_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "graph/builder.h"
#include "java/vm/symbol_table.h"

namespace sunda::java {

// One instruction serves both byte and boolean arrays, and so does one kind of access.
inline Access AccessTo(Kind element, Order order = Order::kPlain) {
  return {.kind = element == Kind::kBoolean ? Kind::kI8 : element, .order = order};
}

class BodyWriter : public Builder {
 public:
  BodyWriter(SymbolTable& symbols, const JavaMethod& method)
      : Builder(method), symbols_(symbols), method_(method), refused_(NewLabel()) {}

  // Ends the graph. Every block must be closed.
  StructuredGraph Write();

  SymbolTable& symbols() const { return symbols_; }
  const JavaMethod& method() const { return method_; }
  // The class that a specialized method is for.
  const JavaClass& receiver() const { return *method_.receiver; }
  // Members that every JDK has, of a class that is linked.
  const JavaField& JdkField(const JavaClass& holder, std::string_view name);
  const JavaMethod& JdkMethod(std::string_view holder, std::string_view name,
                              std::string_view descriptor);

  NodeId Add(NodeId a, NodeId b) { return Binary(Op::kAdd, a, b); }
  NodeId Both(NodeId a, NodeId b) { return Binary(Op::kAnd, a, b); }
  NodeId Length(NodeId array) { return Floating(Op::kArrayLength, Type::kI32, array); }
  NodeId IsInstance(NodeId object, const Class& type) {
    return Floating(Op::kInstanceOf, Type::kBool, object, kNoNode, kNoNode, ToPayload(type));
  }
  // As Float.compare and Double.compare see it: zeros differ, and NaNs do not.
  NodeId Differ(NodeId a, NodeId b);

  NodeId GetStatic(const Field& field);
  NodeId Get(NodeId object, const Field& field);
  void Put(NodeId object, const Field& field, NodeId value);
  NodeId Load(NodeId array, NodeId index, Access access);
  NodeId Store(NodeId array, NodeId index, NodeId value, Access access);
  NodeId New(const Class& type) { return Fixed(Op::kNew, Type::kRef, {}, ToPayload(type)); }
  NodeId NewArray(const Class& type, NodeId length) {
    return Fixed(Op::kNewArray, Type::kRef, {{length}}, ToPayload(type));
  }
  // These give kNoNode if there is no result.
  NodeId Call(const Method& callee, Nodes arguments, Op op = Op::kCall);
  NodeId CallWithSameArguments(const Method& callee, Op op = Op::kCall);

  // Goes on only if the condition does not hold.
  void GotoIf(NodeId condition, Label target, Nodes values = {});
  // Unless the condition holds the JVM runs the method, so nothing may have happened yet.
  void Require(NodeId condition) { GotoIf(Unary(Op::kNot, condition), refused_); }
  void Refuse() { Goto(refused_); }
  // Runs `body` for each index below `count`.
  void Repeat(NodeId count, absl::FunctionRef<void(NodeId index)> body);
  // The method as the JVM runs it.
  const JavaMethod& Original();

 private:
  SymbolTable& symbols_;
  const JavaMethod& method_;
  const JavaMethod* original_ = nullptr;
  Label refused_;
};

// The graphs that substitutions.cc lists. In array_bodies.cc:
void WriteArrayCopy(BodyWriter& b);
void WriteCopyOf(BodyWriter& b);
void WriteClone(BodyWriter& b);
void WriteMismatch(BodyWriter& b);
void WriteUninitializedArray(BodyWriter& b);
void WritePutBytes(BodyWriter& b);
// In atomic_bodies.cc:
bool IsAtomicOperation(std::string_view name);
void WriteAtomicOperation(BodyWriter& b);

}  // namespace sunda::java

#endif  // SUNDA_JAVA_PROGRAM_BODY_WRITER_H_
