// The graphs that make, copy and compare arrays, and clone objects.

#include "java/frontend/arithmetic.h"
#include "java/program/body_writer.h"

namespace sunda::java {
namespace {

// A new array of the receiver's class, whose first `count` elements are those from `start` on.
NodeId CopyOfReceiver(BodyWriter& b, NodeId start, NodeId count, NodeId length) {
  const Access access = AccessTo(b.receiver().element);
  const NodeId copy = b.NewArray(b.receiver(), length);
  b.Repeat(count, [&](NodeId i) {
    b.Store(copy, i, b.Load(b.Param(0), b.Add(start, i), access), access);
  });
  return copy;
}

// `count` is not negative.
void RequireRange(BodyWriter& b, NodeId array, NodeId start, NodeId count) {
  b.Require(b.Compare(Op::kLe, b.I32(0), start));
  b.Require(b.Compare(Op::kLe, start, b.Binary(Op::kSub, b.Length(array), count)));
}

}  // namespace

// (source, from, target, to, count)
void WriteArrayCopy(BodyWriter& b) {
  const NodeId source = b.Param(0), from = b.Param(1);
  const NodeId target = b.Param(2), to = b.Param(3), count = b.Param(4);
  const Access access = AccessTo(b.receiver().element);
  const bool of_references = access.kind == Kind::kRef;
  b.Require(b.IsInstance(
      target, of_references ? b.symbols().JdkClass("[Ljava/lang/Object;") : b.receiver()));
  b.Require(b.Compare(Op::kLe, b.I32(0), count));
  RequireRange(b, source, from, count);
  RequireRange(b, target, to, count);

  // The direction matters where the ranges overlap, and where the target may refuse an element.
  NodeId backwards = b.Compare(Op::kLt, from, to);
  if (of_references) backwards = b.Both(backwards, b.Compare(Op::kEq, source, target));
  const NodeId last = b.Add(count, b.I32(-1));
  const Label refused = b.NewLabel();
  b.Repeat(count, [&](NodeId step) {
    const NodeId i = b.Select(backwards, b.Binary(Op::kSub, last, step), step);
    const NodeId element = b.Load(source, b.Add(from, i), access);
    const NodeId store = b.Store(target, b.Add(to, i), element, access);
    if (!of_references) return;
    const NodeId exception = b.Fixed(Op::kCatch, Type::kRef, {{store}});
    b.GotoIf(b.Compare(Op::kNe, exception, b.Null()), refused, {{step}});
  });
  b.Return();

  // The JVM too copies up to the element that does not fit, so it is asked for the rest.
  if (!b.Bind(refused)) return;
  const NodeId done = b.merged(0);
  b.Return(b.Call(b.Original(), {{source, b.Add(from, done), target, b.Add(to, done),
                                  b.Binary(Op::kSub, count, done)}}));
}

// (array, end) or (array, start, end)
void WriteCopyOf(BodyWriter& b) {
  const bool has_start = b.method().parameters.size() == 3;
  const NodeId start = has_start ? b.Param(1) : b.I32(0);
  const NodeId end = b.Param(has_start ? 2 : 1);
  if (has_start) RequireRange(b, b.Param(0), start, b.I32(0));
  b.Require(b.Compare(Op::kLe, start, end));
  const NodeId length = b.Binary(Op::kSub, end, start);
  const NodeId available = b.Binary(Op::kSub, b.Length(b.Param(0)), start);
  b.Return(CopyOfReceiver(b, start, b.Binary(Op::kMin, length, available), length));
}

void WriteClone(BodyWriter& b) {
  if (b.receiver().element != Kind::kVoid) {
    const NodeId length = b.Length(b.Param(0));
    b.Return(CopyOfReceiver(b, b.I32(0), length, length));
    return;
  }
  const NodeId copy = b.New(b.receiver());
  for (const JavaClass* type = &b.receiver(); type != nullptr; type = type->super) {
    for (const JavaField& field : b.symbols().MembersOf(*type)->fields) {
      if (!field.is_static) b.Put(copy, field, b.Get(b.Param(0), field));
    }
  }
  b.Return(copy);
}

// (a, b, count) or (a, start, b, start, count)
void WriteMismatch(BodyWriter& b) {
  const bool has_starts = b.method().parameters.size() == 5;
  const Access access = AccessTo(b.method().parameters[0].element);
  const NodeId count = b.Param(has_starts ? 4 : 2);
  const auto array = [&](uint32_t side) { return b.Param(has_starts ? 2 * side : side); };
  const auto start = [&](uint32_t side) { return has_starts ? b.Param(2 * side + 1) : b.I32(0); };
  b.Require(b.Compare(Op::kLe, b.I32(0), count));
  for (const uint32_t side : {0, 1}) {
    b.Require(b.Compare(Op::kNe, array(side), b.Null()));
    RequireRange(b, array(side), start(side), count);
  }
  const auto element = [&](uint32_t side, NodeId i) {
    return b.Load(array(side), b.Add(start(side), i), access);
  };
  const Label done = b.NewLabel();
  b.Repeat(count, [&](NodeId i) {
    const NodeId first = element(0, i);
    b.GotoIf(b.Differ(first, element(1, i)), done, {{i}});
  });
  b.Goto(done, {{b.I32(-1)}});
  b.Bind(done);
  b.Return(b.merged(0));
}

// (unsafe, element class, length). The JDK uses it for the bytes of strings.
void WriteUninitializedArray(BodyWriter& b) {
  const Field& byte_class = b.JdkField(b.symbols().JdkClass("java/lang/Byte"), "TYPE");
  b.Require(b.Compare(Op::kEq, b.Param(1), b.GetStatic(byte_class)));
  b.Require(b.Compare(Op::kLe, b.I32(0), b.Param(2)));
  b.Return(b.NewArray(b.symbols().ArrayOf(Kind::kI8), b.Param(2)));
}

// (unsafe, object, offset, value). Newer JDKs use it for the digits of numbers.
void WritePutBytes(BodyWriter& b) {
  const NodeId array = b.Param(1);
  b.Require(b.IsInstance(array, b.symbols().ArrayOf(Kind::kI8)));
  const NodeId base = b.GetStatic(b.JdkField(*b.method().holder, "ARRAY_BYTE_BASE_OFFSET"));
  const NodeId offset = b.Binary(Op::kSub, b.Param(2), jvm::ConvertTo(b, Kind::kI64, base));
  const NodeId start = jvm::ConvertTo(b, Kind::kI32, offset);
  b.Require(b.Compare(Op::kEq, offset, jvm::ConvertTo(b, Kind::kI64, start)));
  const auto size = static_cast<int32_t>(SizeOf(b.method().parameters[3].kind));
  RequireRange(b, array, start, b.I32(size));
  for (int32_t i = 0; i < size; ++i) {
    const NodeId byte = b.Binary(Op::kShr, b.Param(3), b.I32(8 * i));
    b.Store(array, b.Add(start, b.I32(i)), byte, AccessTo(Kind::kI8));
  }
  b.Return();
}

}  // namespace sunda::java
