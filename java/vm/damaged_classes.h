// Says where a class that the JVM will not load is damaged. The JVM's own error, such as "Truncated
// class file", may name neither the class nor its file, and it takes a jar's entry that cannot be
// inflated for one that is not there.

#ifndef SUNDA_JAVA_VM_DAMAGED_CLASSES_H_
#define SUNDA_JAVA_VM_DAMAGED_CLASSES_H_

#include <string>
#include <string_view>

#include "java/vm/jvm.h"

namespace sunda::java {

// "FILE: FAULT" for the nearest damaged file among that class's and those that it leads to on the
// class path; else "it is in FILE". Empty if the class has no file. No exception may be pending.
std::string DescribeFileOf(const Jvm& jvm, std::string_view class_name);

}  // namespace sunda::java

#endif  // SUNDA_JAVA_VM_DAMAGED_CLASSES_H_
