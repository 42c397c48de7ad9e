// Writes the body of one function of a random program. random_function.cc has its numbers, arrays
// and control flow, random_calls.cc its calls and exceptions, and random_objects.cc its objects.

#ifndef SUNDA_TESTS_SIR_RANDOM_FUNCTION_H_
#define SUNDA_TESTS_SIR_RANDOM_FUNCTION_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/builder.h"
#include "tests/sir/random_shape.h"

namespace sunda {

class FunctionMaker {
 public:
  // `method` is one of `functions`, of which the last is the kernel. Those with an owner come
  // first, and override the very first. A call of an earlier function is never recursive.
  FunctionMaker(const Method& method, const ProgramShape& shape, std::span<const Method> functions,
                int statements, Random& random)
      : method_(method),
        shape_(shape),
        functions_(functions),
        budget_(statements),
        random_(random),
        b_(method) {}

  StructuredGraph Make();

 private:
  struct Variable {
    Type type;
    uint32_t array;  // For an argument array, a parameter whose kind and role it has.
    Sort sort = Sort::kArgumentArray;
    bool is_own = false;
    bool is_assignable = true;

    bool is_argument_array() const { return type == Type::kRef && sort == Sort::kArgumentArray; }
    bool is_object() const { return sort != Sort::kArgumentArray; }
  };

  struct Loop {
    Label next;
    Label done;
    NodeId counter;  // From 0 to 15.
  };

  bool Chance(int percent) { return sunda::Chance(percent, random_); }
  int UpTo(int limit) { return static_cast<int>(random_() % (limit + 1)); }
  template <typename Items>
  const auto& Any(const Items& items) {
    return items[random_() % items.size()];
  }
  bool is_kernel() const { return &method_ == &functions_.back(); }

  void Declare(NodeId value, uint32_t array);
  template <typename Wanted>
  std::vector<size_t> Variables(Wanted wanted) const {
    std::vector<size_t> found;
    for (size_t i = 0; i < variables_.size(); ++i) {
      if (wanted(variables_[i])) found.push_back(i);
    }
    return found;
  }
  // Gives the value to some variable that can hold it, if there is one.
  void Keep(NodeId value, Sort sort = Sort::kArgumentArray, bool is_own = false);

  void Bind(Label label);
  void Goto(Label label);
  void If(NodeId condition, Label on_true, Label on_false);
  // `write` may close the block.
  template <typename Write>
  void When(NodeId condition, Write write) {
    const Label then = b_.NewLabel();
    const Label done = b_.NewLabel();
    If(condition, then, done);
    Bind(then);
    write();
    Goto(done);
    Bind(done);
  }

  // Expressions.
  NodeId Counter();
  NodeId Leaf(Type type);
  NodeId Expression(Type type, int depth);
  NodeId BitsOf(NodeId x);
  NodeId AsInteger(Type type, NodeId value);
  NodeId Masked(NodeId value, int mask);
  NodeId Condition();
  NodeId RareCondition();
  NodeId Mixed(NodeId hash, NodeId value);

  // Arrays. A `value` of kNoNode loads.
  Kind ElementOf(Variable v) const { return shape_.parameters[v.array].element; }
  NodeId ArrayLike(uint32_t array);
  NodeId OwnIndex(int depth);
  NodeId SharedIndex(NodeId length, int depth);
  NodeId Check(Trap trap, const std::vector<NodeId>& inputs);
  NodeId NotNull(NodeId reference);
  NodeId InBounds(NodeId array, NodeId index);
  NodeId Element(Kind kind, NodeId array, NodeId index, NodeId value);
  NodeId Access(size_t variable, NodeId value, int depth);
  NodeId UpdateElement(Op op, Kind kind, NodeId array, NodeId index, NodeId value);

  // Statements. Any of them may close the block.
  void Statements(int nesting);
  void Statement(int nesting);
  void Assign();
  void Store();
  void Update();
  void LoadIfInBounds();
  void Decide(Label on_true, Label on_false);
  void Branch(int nesting);
  NodeId TripCount();
  void Repeat(int nesting);
  void Leave();
  void LeaveIf();

  // random_calls.cc
  void Call();
  void CallWith(const Method& callee, NodeId small);
  void Fail();
  void Handle(NodeId thrower);
  void Return();

  // random_objects.cc. A variable is null only in a program that may trap.
  const ObjectModel& model() const { return *shape_.objects; }
  void DeclareObjects();
  NodeId Reference(Sort sort, bool is_own, int depth);
  NodeId Root(bool is_own);
  NodeId OrElse(NodeId nullable, Sort sort, bool is_own);
  NodeId NewNode(int depth);
  NodeId NewArray(Sort sort);
  NodeId IndexInto(NodeId array);
  NodeId LoadField(const Field& field, NodeId object);
  void StoreField(const Field& field, NodeId object, NodeId value);
  NodeId ReadObject(Type type, int depth);
  NodeId TestClass(NodeId object, const Class& type);
  NodeId MixObject(NodeId hash, NodeId object, Sort sort, int depth);
  void ObjectStatement(Action action);
  void StoreValue();
  void Escape();
  void UseSubclass();
  void StoreReference();
  void UpdateObject();

  const Method& method_;
  const ProgramShape& shape_;
  std::span<const Method> functions_;
  int budget_;
  int recursive_calls_ = 0;
  bool has_called_ = false;
  bool is_pure_ = false;  // It changes no argument array, and lets nothing escape.
  Random& random_;
  Builder b_;
  std::vector<NodeId> parameters_;
  NodeId item_ = kNoNode;
  std::vector<Variable> variables_;
  std::vector<NodeId> values_;  // By variable.
  std::vector<Loop> loops_;
};

}  // namespace sunda

#endif  // SUNDA_TESTS_SIR_RANDOM_FUNCTION_H_
