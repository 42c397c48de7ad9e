#include "java/vm/jni_access.h"

#include <bit>

#include "base/check.h"

// kind, JNI's name, C type, member of jvalue
#define SUNDA_JNI_PRIMITIVES(X)     \
  X(kBoolean, Boolean, jboolean, z) \
  X(kI8, Byte, jbyte, b)            \
  X(kU16, Char, jchar, c)           \
  X(kI16, Short, jshort, s)         \
  X(kI32, Int, jint, i)             \
  X(kI64, Long, jlong, j)           \
  X(kF32, Float, jfloat, f)         \
  X(kF64, Double, jdouble, d)
#define SUNDA_JNI_TYPES(X) SUNDA_JNI_PRIMITIVES(X) X(kRef, Object, jobject, l)

namespace sunda::java {
namespace {

// So every member of a jvalue lies in the low bytes of a Value, and one can be passed as the other.
static_assert(std::endian::native == std::endian::little && sizeof(jvalue) == sizeof(Value));

Value ValueOf(JNIEnv* env, Kind kind, jvalue value) {
  if (kind != Kind::kRef) return Value::Stored(kind, value.j);
  const Value handle = HandleOf(env, value.l);
  env->DeleteLocalRef(value.l);
  return handle;
}

}  // namespace

Value ReadField(JNIEnv* env, jobject object, const JavaField& field) {
  if (field.constant != nullptr) return HandleOf(env, field.constant);
  jvalue value = {.j = 0};
  switch (field.type.kind) {
#define SUNDA_CASE(kind, Name, type, member)                                                  \
  case Kind::kind:                                                                            \
    value.member = field.is_static ? env->GetStatic##Name##Field(field.holder->ref, field.id) \
                                   : env->Get##Name##Field(object, field.id);                 \
    break;
    SUNDA_JNI_TYPES(SUNDA_CASE)
#undef SUNDA_CASE
    default: SUNDA_UNREACHABLE();
  }
  return ValueOf(env, field.type.kind, value);
}

void WriteField(JNIEnv* env, jobject object, const JavaField& field, Value value) {
  const auto stored = std::bit_cast<jvalue>(value);
  switch (field.type.kind) {
#define SUNDA_CASE(kind, Name, type, member)                                             \
  case Kind::kind:                                                                       \
    return field.is_static                                                               \
               ? env->SetStatic##Name##Field(field.holder->ref, field.id, stored.member) \
               : env->Set##Name##Field(object, field.id, stored.member);
    SUNDA_JNI_TYPES(SUNDA_CASE)
#undef SUNDA_CASE
    default: SUNDA_UNREACHABLE();
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type.
void ReadArray(JNIEnv* env, jobject array, Kind element, int32_t start, int32_t count, void* to) {
  switch (element) {
#define SUNDA_CASE(kind, Name, type, member)                                          \
  case Kind::kind:                                                                    \
    return env->Get##Name##ArrayRegion(static_cast<type##Array>(array), start, count, \
                                       static_cast<type*>(to));
    SUNDA_JNI_PRIMITIVES(SUNDA_CASE)
#undef SUNDA_CASE
    default: SUNDA_UNREACHABLE();
  }
}

void WriteArray(JNIEnv* env, jobject array, Kind element, int32_t start, int32_t count,
                const void* from) {
  switch (element) {
#define SUNDA_CASE(kind, Name, type, member)                                          \
  case Kind::kind:                                                                    \
    return env->Set##Name##ArrayRegion(static_cast<type##Array>(array), start, count, \
                                       static_cast<const type*>(from));
    SUNDA_JNI_PRIMITIVES(SUNDA_CASE)
#undef SUNDA_CASE
    default: SUNDA_UNREACHABLE();
  }
}
// NOLINTEND(bugprone-macro-parentheses)

Value CallMethod(JNIEnv* env, const JavaMethod& method, std::span<const Value> arguments,
                 bool is_virtual) {
  const bool is_static = method.Has(jvm::kAccStatic);
  jobject receiver = is_static ? nullptr : ObjectOf(arguments[0]);
  const auto* rest = reinterpret_cast<const jvalue*>(arguments.subspan(is_static ? 0 : 1).data());
  jclass holder = method.holder->ref;
  jvalue result = {.j = 0};
#define SUNDA_CALL(Name)                                                 \
  is_static    ? env->CallStatic##Name##MethodA(holder, method.id, rest) \
  : is_virtual ? env->Call##Name##MethodA(receiver, method.id, rest)     \
               : env->CallNonvirtual##Name##MethodA(receiver, holder, method.id, rest)
#define SUNDA_CASE(kind, Name, type, member) \
  case Kind::kind: result.member = SUNDA_CALL(Name); break;
  switch (method.result.kind) {
    SUNDA_JNI_TYPES(SUNDA_CASE)
    default: SUNDA_CALL(Void);
  }
#undef SUNDA_CASE
#undef SUNDA_CALL
  return env->ExceptionCheck() ? Value{} : ValueOf(env, method.result.kind, result);
}

}  // namespace sunda::java
