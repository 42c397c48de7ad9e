// JNI has a function for each primitive type. These take the type as a Kind instead.
// A reference that is read or returned becomes a new handle.

#ifndef SUNDA_JAVA_VM_JNI_ACCESS_H_
#define SUNDA_JAVA_VM_JNI_ACCESS_H_

#include <jni.h>

#include <cstdint>
#include <span>

#include "graph/types.h"
#include "java/vm/symbol_table.h"

namespace sunda::java {

// `object` is ignored for a static field.
Value ReadField(JNIEnv* env, jobject object, const JavaField& field);
void WriteField(JNIEnv* env, jobject object, const JavaField& field, Value value);

// `element` is the array's own, and primitive.
void ReadArray(JNIEnv* env, jobject array, Kind element, int32_t start, int32_t count, void* to);
void WriteArray(JNIEnv* env, jobject array, Kind element, int32_t start, int32_t count,
                const void* from);

// The receiver, if any, is the first argument. What is thrown stays pending.
Value CallMethod(JNIEnv* env, const JavaMethod& method, std::span<const Value> arguments,
                 bool is_virtual);

}  // namespace sunda::java

#endif  // SUNDA_JAVA_VM_JNI_ACCESS_H_
