// Writes the body of one function of a random program. random_function.cc has its arrays and
// branches; the other files that define its members are named where they are declared.

#ifndef SUNDA_TESTS_SIR_RANDOM_FUNCTION_H_
#define SUNDA_TESTS_SIR_RANDOM_FUNCTION_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/builder.h"
#include "tests/sir/random_shape.h"

namespace sunda::sir {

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
    NodeId counter;    // From 0 to 20.
    NodeId induction;  // Any integer that steps evenly.
  };

  // A loop goes on while `induction comparison limit`, or the reverse if it counts down.
  struct Steps {
    NodeId first;
    NodeId step;
    NodeId limit;
    Op comparison = Op::kLt;
    bool is_down = false;
    bool tests_first = true;
    bool may_never_end = false;
  };

  // A value, and the block that it stands in.
  struct Earlier {
    NodeId value;
    BlockId block;
  };

  struct Phrase;
  struct Place;

  bool Chance(int percent) { return sir::Chance(percent, random_); }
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
  template <typename Wanted>
  static std::vector<const Overload*> Those(std::vector<const Overload*> overloads, Wanted wanted) {
    std::erase_if(overloads, [&](const Overload* overload) { return !wanted(*overload); });
    return overloads;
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

  // random_expressions.cc
  Value Sample(NodeId id, int& fuel);
  std::pair<int64_t, int64_t> Extremes(NodeId integer);
  NodeId Near(NodeId x);
  NodeId Constant(Type type);
  NodeId Opaque(NodeId integer);
  NodeId Recall(const std::vector<Earlier>& earlier, Type type);
  Type AnyInteger();
  NodeId Coordinate();
  NodeId Counter();
  NodeId Index();
  NodeId Affine();
  NodeId Leaf(Type type);
  NodeId Datum(Type type);
  NodeId Apply(Op op, Type type, std::array<NodeId, 3> in);
  NodeId Expression(Type type, int depth);
  NodeId Cast(Type type, NodeId value);
  NodeId Test(NodeId x, NodeId y);
  NodeId Retest();
  NodeId BitsOf(NodeId x);
  NodeId AsInteger(Type type, NodeId value);
  NodeId Masked(NodeId value, int mask);
  NodeId Condition();
  NodeId RareCondition();
  NodeId Mixed(NodeId hash, NodeId value);

  // random_idioms.cc
  NodeId Idiom(std::string_view words, Type type, int depth);
  NodeId Term(Type type, Phrase& phrase, NodeId sibling);
  NodeId Hole(char name, Type type, int depth);
  NodeId Ranged(Type type, int depth);
  NodeId AnyIdiom(Type type, int depth);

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
  void Observe(NodeId value);
  void Assign();
  void Store();
  void Update();
  void LoadIfInBounds();
  void Decide(Label on_true, Label on_false);
  void Branch(int nesting);
  void Choose(int nesting);
  void TestTwice();
  void LeaveIf();

  // random_loops.cc
  NodeId TripCount();
  Steps StepsFor(NodeId trips);
  void Repeat(int nesting);
  void Sweep(std::vector<Place>& places);
  void SweepStatement(std::vector<Place>& places, NodeId counter, bool only_loads);
  NodeId UpdatePlace(const Place& place, NodeId value);
  void Crowd(int nesting);
  void Leave();

  // random_calls.cc
  void Call();
  void CallWith(const Method& callee, NodeId small);
  void Fail();
  void CheckBound();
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
  bool is_choosing_ = false;
  Random& random_;
  Builder b_;
  std::vector<NodeId> parameters_;
  NodeId item_ = kNoNode;
  std::vector<Variable> variables_;
  std::vector<NodeId> values_;  // By variable.
  size_t checksum_ = 0;         // A variable that loses nothing that is mixed into it.
  std::vector<Loop> loops_;
  std::vector<Earlier> expressions_;
  std::vector<Earlier> comparisons_;
  std::map<NodeId, std::array<NodeId, 2>> ends_;  // The first and last value of what counts.
};

}  // namespace sunda::sir

#endif  // SUNDA_TESTS_SIR_RANDOM_FUNCTION_H_
