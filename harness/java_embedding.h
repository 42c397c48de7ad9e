// Java, as the command, the tests and the benchmarks use it.
//
//   SUNDA_ASSIGN_OR_RETURN(JavaVM* vm, StartJvm("kernels.jar"));
//   SUNDA_ASSIGN_OR_RETURN(auto java, JavaEmbedding::Attach(vm));
//   SUNDA_ASSIGN_OR_RETURN(const Method* method, java->FindEntry("Kernels.saxpy"));
//   SUNDA_ASSIGN_OR_RETURN(Value x, java->NewArray(std::vector<float>(n)));
//
// A reference's bits are a JNI global reference. Any thread may use all of this; it is attached to
// the JVM if it is not yet.

#ifndef SUNDA_HARNESS_JAVA_EMBEDDING_H_
#define SUNDA_HARNESS_JAVA_EMBEDDING_H_

#include <jni.h>

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "harness/embedding.h"
#include "java/host/java_host.h"
#include "java/program/java_program.h"
#include "java/vm/jvm.h"

namespace sunda::java {

class JavaEmbedding final : public Embedding {
 public:
  static absl::StatusOr<std::unique_ptr<JavaEmbedding>> Attach(JavaVM* vm);

  JavaProgram& program() override { return program_; }
  JavaHost& host() override { return host_; }

  // A method on the class path, such as "Blur.run", "com.example.Outer.Inner.run" or, to pick among
  // overloads, "Blur.run([FI)V". An instance method is not dispatched, and its first argument must
  // be an instance of its class.
  absl::StatusOr<const Method*> FindMethod(std::string_view name) override;
  // Each static method that the class declares and its source names, as "Class.method(I)V".
  absl::StatusOr<std::vector<std::string>> ListMethods(std::string_view class_name);
  absl::Status Prepare(const Method& method) override;
  absl::StatusOr<const Method*> Reload(const Method& method) override;

  ParameterType TypeOfParameter(const Method& method, size_t index) override;
  ExceptionImage DescribeException(Value exception) override;
  Completion CallReference(const Method& method, std::span<const Value> arguments) override;
  const Method* OwnFunction(Op op) override;

 private:
  explicit JavaEmbedding(std::unique_ptr<Jvm> jvm);

  std::vector<const Field*> Inspect(Value object, const Scope& scope, ObjectImage& image) override;
  std::map<std::string, const Field*> StaticFields(const Method& method,
                                                   std::string_view classes) override;
  absl::StatusOr<Value> Allocate(const ObjectImage& image, int32_t length) override;

  absl::StatusOr<const JavaClass*> FindClass(std::string_view name);
  const JavaClass& ClassOf(Value object);

  std::unique_ptr<Jvm> jvm_;
  JavaProgram program_;
  JavaHost host_;
};

}  // namespace sunda::java

#endif  // SUNDA_HARNESS_JAVA_EMBEDDING_H_
