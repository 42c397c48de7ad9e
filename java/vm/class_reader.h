// Gets a loaded class's code out of the JVM, and notices when it changes.
//
// The JVM shows a whole class file only to an agent that retransforms the class. That file is what
// the agents' transformers would make of the class now, which is not what runs if one of them has
// gone or changed its mind. And a hidden class cannot be retransformed. JVMTI does show the pool
// and the bytecodes that run, but no exception tables. So the file is used if it agrees with those,
// and otherwise the class is assembled from them.

#ifndef SUNDA_JAVA_VM_CLASS_READER_H_
#define SUNDA_JAVA_VM_CLASS_READER_H_

#include "absl/status/statusor.h"
#include "java/frontend/class_file.h"
#include "java/vm/jvm.h"
#include "java/vm/symbol_table.h"

namespace sunda::java {

// The class is alive and its members are known. An error is a reason for Program::Body.
//
// From the first call on, whoever else redefines or retransforms a class withdraws its version.
absl::StatusOr<jvm::ClassFile> ReadClassFile(const Jvm& jvm, const JavaClass& type);

}  // namespace sunda::java

#endif  // SUNDA_JAVA_VM_CLASS_READER_H_
