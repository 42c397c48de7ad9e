#include "examples/array_language/translator.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <ranges>
#include <utility>
#include <vector>

#include "examples/array_language/tokens.h"

namespace array_language {
namespace {

using sunda::Expr, sunda::Function, sunda::Member, sunda::ValueType;
using enum sunda::BinaryOp;

constexpr int kMaxNesting = 200;

struct Operator {
  std::string_view symbol;
  int precedence;
  sunda::BinaryOp op;
};
constexpr Operator kOperators[] = {{"||", 1, kOr}, {"&&", 2, kAnd}, {"==", 3, kEq}, {"!=", 3, kNe},
                                   {"<", 3, kLt},  {"<=", 3, kLe},  {">", 3, kGt},  {">=", 3, kGe},
                                   {"+", 4, kAdd}, {"-", 4, kSub},  {"*", 5, kMul}, {"/", 5, kDiv},
                                   {"%", 5, kRem}};
constexpr int kUnaryPrecedence = 6;

struct Names {
  std::vector<std::string> names;
  std::vector<ValueType> types;
};

struct Local {
  std::string name;
  sunda::Variable variable;
  bool is_assignable;
};

// A function that is being translated.
struct Body {
  sunda::FunctionBuilder b;
  std::vector<Local> locals;
  bool is_parallel = false;
};

class Translator {
 public:
  Translator(std::string_view source, std::string file, sunda::Module& module, Runtime runtime)
      : tokens_(source), file_(std::move(file)), module_(module), runtime_(std::move(runtime)) {}

  absl::StatusOr<const Function*> Program() {
    const Function& main = module_.Declare("main", {}, sunda::kVoid, {file_, 1});
    Define(main, {}, false, [&] {
      while (!tokens_.next().empty()) {
        Accept("record") ? Record() : Accept("fn") ? Definition() : Statement();
      }
    });
    if (!status_.ok()) return status_;
    return &main;
  }

 private:
  sunda::FunctionBuilder& b() { return body_->b; }

  // After the first mistake there are no more tokens, so every loop ends.
  Expr Fail(const std::string& message) {
    b().Reject(message);
    status_.Update(b().status());
    tokens_.SkipToEnd();
    return {};
  }

  std::string Take() {
    std::string token(tokens_.Take());
    b().SetLine(tokens_.line());
    return token;
  }

  bool Accept(std::string_view token) { return tokens_.next() == token && !Take().empty(); }

  std::string TakeIf(bool is_right, const std::string& expected) {
    std::string token = Take();
    if (!is_right) Fail("expected " + expected + ", found " + (token.empty() ? "the end" : token));
    return token;
  }

  void Expect(const std::string& token) { TakeIf(tokens_.next() == token, token); }
  std::string Name() { return TakeIf(tokens_.next_is_name(), "a name"); }

  void List(const std::string& close, const std::function<void()>& item) {
    for (bool more = tokens_.next() != close; more; more = Accept(",")) item();
    Expect(close);
  }

  // With `length`, the type is followed by one in brackets.
  ValueType Type(Expr* length = nullptr) {
    const std::string name = Name();
    if (!types_.contains(name)) Fail("there is no type " + name);
    ValueType type = types_[name];
    for (; Accept("["); type = ArrayOf(type)) {
      const bool is_last = length != nullptr && tokens_.next() != "]";
      if (is_last) *length = Value();
      Expect("]");
      if (is_last) return type;
    }
    if (length != nullptr) Fail("new needs a length, as in new int[10]");
    return type;
  }

  Names TypedNames(const std::string& open, const std::string& close) {
    Names list;
    Expect(open);
    List(close, [&] {
      list.names.push_back(Name());
      if (std::ranges::count(list.names, list.names.back()) > 1) Fail("a name is used twice");
      Expect(":");
      list.types.push_back(Type());
    });
    return list;
  }

  void Record() {
    const std::string name = Name();
    const sunda::Record& record = module_.DeclareRecord(name);
    if (!types_.emplace(name, record).second) Fail("there is a type " + name + " already");
    const auto [names, types] = TypedNames("{", "}");
    for (size_t i = 0; i < names.size(); ++i) {
      fields_[&record].push_back(&module_.DeclareField(record, names[i], types[i]));
    }
  }

  void Definition() {
    const std::string name = Name();
    const int line = tokens_.line();
    const Names parameters = TypedNames("(", ")");
    const ValueType result = Accept("->") ? Type() : sunda::kVoid;
    const Function& function = module_.Declare(name, parameters.types, result, {file_, line});
    if (!functions_.emplace(name, &function).second) {
      Fail("there is a function " + name + " already");
    }
    Define(function, parameters.names, false, [&] { Block(); });
  }

  void Define(const Function& function, const std::vector<std::string>& parameters,
              bool is_parallel, const std::function<void()>& parse) {
    if (body_ != nullptr) status_.Update(b().status());
    Body body = {.b = sunda::FunctionBuilder(function), .is_parallel = is_parallel};
    Body* const outer = std::exchange(body_, &body);
    b().SetSemantics({.check_overflow = true});
    for (int i = 0; const std::string& name : parameters) Let(name, b().Param(i++), !is_parallel);
    parse();
    if (function.result_type == sunda::kVoid) b().Return();
    status_.Update(b().Finish());
    body_ = outer;
  }

  void Let(const std::string& name, Expr value, bool is_assignable) {
    body_->locals.push_back({name, b().NewVariable(value), is_assignable});
  }

  void Block() {
    if (++nesting_ > kMaxNesting) Fail("this is nested too deeply");
    const size_t outer_locals = body_->locals.size();
    Expect("{");
    while (!tokens_.next().empty() && tokens_.next() != "}") Statement();
    Expect("}");
    body_->locals.resize(outer_locals);
    --nesting_;
  }

  void Statement() {
    if (Accept("if")) {
      b().If(Value(), [&] { Block(); }, [&] { Accept("else") ? Block() : void(); });
    } else if (Accept("while")) {
      b().While([&] { return Value(); }, [&] { Block(); });
    } else if (tokens_.next() == "for" || tokens_.next() == "parallel") {
      For(Accept("parallel"));
    } else {
      SimpleStatement();
      Expect(";");
    }
  }

  void SimpleStatement() {
    if (Accept("let")) {
      const std::string name = Name();
      Expect("=");
      Let(name, Value(), true);
    } else if (Accept("return")) {
      if (body_->is_parallel) Fail("a parallel for cannot return");
      tokens_.next() == ";" ? b().Return() : b().Return(Value());
    } else {
      Term(true);
    }
  }

  void For(bool is_parallel) {
    Expect("for");
    const int line = tokens_.line();
    const std::string index = Name();
    Expect("in");
    const Expr begin = Value();
    Expect("..");
    const Expr end = Value();
    const auto iteration = [&](Expr value) {
      Let(index, value, false);
      Block();
      body_->locals.pop_back();
    };
    is_parallel ? ParallelFor(line, begin, end, iteration) : b().For(begin, end, iteration);
  }

  // The body becomes a function of every variable around it, and the loop a call that launches it.
  void ParallelFor(int line, Expr begin, Expr end, const std::function<void(Expr)>& iteration) {
    std::vector<Expr> arguments = {b().Sub(b().Max(begin, end), begin), begin};
    Names captured = {{"(begin)"}, {sunda::kI32}};
    for (const Local& local : body_->locals) {
      arguments.push_back(b().Get(local.variable));
      captured.names.push_back(local.name);
      captured.types.push_back(b().TypeOf(arguments.back()));
    }
    std::vector<ValueType> types = captured.types;
    types.push_back(sunda::kI32);
    const Function& body = module_.Declare("parallel for", types, sunda::kVoid, {file_, line});
    Define(body, captured.names, true,
           [&] { iteration(b().Add(b().Param(0), b().Param(std::ssize(types) - 1))); });

    const absl::StatusOr<sunda::HostCallback> launcher = runtime_.launcher(body);
    status_.Update(launcher.status());
    if (!status_.ok()) return;
    captured.types.insert(captured.types.begin(), sunda::kI32);
    b().SetLine(line);
    b().Call(module_.DeclareHostFunction("launch", captured.types, sunda::kVoid, *launcher),
             arguments);
  }

  Expr Value(int least_precedence = 0) {
    if (++nesting_ > kMaxNesting) Fail("this is nested too deeply");
    Expr left = Accept("-")   ? b().Neg(Value(kUnaryPrecedence))
                : Accept("!") ? b().Not(Value(kUnaryPrecedence))
                              : Term(false);
    while (true) {
      const Operator* found = std::ranges::find(kOperators, tokens_.next(), &Operator::symbol);
      if (found == std::end(kOperators) || found->precedence < least_precedence) break;
      Take();
      const auto right = [&] { return Value(found->precedence + 1); };
      if (found->op == kAnd || found->op == kOr) {
        const sunda::Variable result = b().NewVariable(left);
        b().If(found->op == kAnd ? left : b().Not(left), [&] { b().Set(result, right()); });
        left = b().Get(result);
      } else {
        left = b().Binary(found->op, left, right());
      }
    }
    --nesting_;
    return left;
  }

  // An operand with its subscripts and fields. At the start of a statement it may be assigned.
  Expr Term(bool may_assign) {
    Expr value = Operand(may_assign);
    while (tokens_.next() == "[" || tokens_.next() == ".") {
      if (Take() == "[") {
        const Expr index = Value();
        Expect("]");
        if (may_assign && Accept("=")) return b().Store(value, index, Value()), Expr();
        value = b().Load(value, index);
        continue;
      }
      const ValueType type = b().TypeOf(value);
      const std::string name = type.ToString() + "." + Name();
      const std::vector<const Member*>& fields = fields_[type.record()];
      const auto field = std::ranges::find(fields, name, &Member::name);
      if (field == fields.end()) return Fail("there is no field " + name);
      if (may_assign && Accept("=")) return b().Store(value, **field, Value()), Expr();
      value = b().Load(value, **field);
    }
    return value;
  }

  Expr Operand(bool may_assign) {
    if (tokens_.next_is_number()) return Number(Take());
    if (Accept("(")) {
      const Expr value = Value();
      Expect(")");
      return value;
    }
    const std::string name = TakeIf(tokens_.next_is_name(), "a value");
    if (name == "true" || name == "false") return b().Bool(name == "true");
    if (Expr length; name == "new") {
      const ValueType element = Type(&length);
      return b().NewArray(element, length);
    }
    if (Accept("(")) return Call(name);
    const auto found = std::ranges::find(body_->locals | std::views::reverse, name, &Local::name);
    if (found == body_->locals.rend()) return Fail("there is no variable " + name);
    if (!may_assign || !Accept("=")) return b().Get(found->variable);
    if (!found->is_assignable) return Fail(name + " cannot be assigned here");
    b().Set(found->variable, Value());
    return {};
  }

  Expr Number(const std::string& text) {
    const auto read = [&](auto& number) {
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
      return error == std::errc() && *end == '\0';
    };
    if (int32_t integer = 0; read(integer)) return b().I32(integer);
    if (double real = 0; text.find('.') != std::string::npos && read(real)) return b().F64(real);
    return Fail(text + " is no int or float");
  }

  Expr Call(const std::string& name) {
    std::vector<Expr> arguments;
    List(")", [&] { arguments.push_back(Value()); });
    if (functions_.contains(name)) return b().Call(*functions_[name], arguments);
    if (types_.contains(name) && types_[name].record() != nullptr) {
      const std::vector<const Member*>& fields = fields_[types_[name].record()];
      if (arguments.size() != fields.size()) return Fail(name + " takes a value for each field");
      const Expr object = b().New(*types_[name].record());
      for (size_t i = 0; i < fields.size(); ++i) b().Store(object, *fields[i], arguments[i]);
      return object;
    }
    if (arguments.size() == 1) {
      const Expr x = arguments[0];
      if (name == "int" || name == "float") return b().Convert(x, types_[name]);
      if (name == "len") return b().Length(x);
      if (name == "sqrt") return b().Sqrt(x);
      if (name == "assert") return b().Check(x, failed_assertion_), x;
      if (name == "print") {
        return b().Call(module_.DeclareHostFunction(name, {b().TypeOf(x)}, {}, runtime_.print),
                        {x});
      }
    }
    return Fail("there is no function " + name + " that takes these arguments");
  }

  Tokens tokens_;
  const std::string file_;
  sunda::Module& module_;
  const Runtime runtime_;
  const sunda::ErrorCode failed_assertion_ = module_.DeclareError("the assertion failed");
  std::map<std::string, ValueType> types_ = {
      {"int", sunda::kI32}, {"float", sunda::kF64}, {"bool", sunda::kBool}};
  std::map<const sunda::Record*, std::vector<const Member*>> fields_;
  std::map<std::string, const Function*> functions_;
  Body* body_ = nullptr;
  int nesting_ = 0;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<const Function*> Translate(std::string_view source, const std::string& file,
                                          sunda::Module& module, const Runtime& runtime) {
  return Translator(source, file, module, runtime).Program();
}

}  // namespace array_language
