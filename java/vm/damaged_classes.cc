#include "java/vm/damaged_classes.h"

#include <cstdint>
#include <deque>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "java/frontend/class_file.h"

namespace sunda::java {
namespace {

absl::StatusOr<jvm::ClassFile> Read(const Jvm& jvm, jobject url) {
  JNIEnv* const env = jvm.env();
  auto* array = jvm.Call<jbyteArray>("ClassPath.read", url);
  if (array == nullptr) return jvm.TakeError(absl::StatusCode::kDataLoss, "cannot be read");
  const jsize size = env->GetArrayLength(array);
  std::vector<uint8_t> bytes(size);
  env->GetByteArrayRegion(array, 0, size, reinterpret_cast<jbyte*>(bytes.data()));
  return jvm::ClassFile::Parse(std::move(bytes));
}

}  // namespace

std::string DescribeFileOf(const Jvm& jvm, std::string_view class_name) {
  std::string own_file;
  std::set<std::string> seen;
  for (std::deque<std::string> names = {std::string(class_name)}; !names.empty();
       names.pop_front()) {
    const LocalFrame frame(jvm.env());
    jobject url = jvm.Call("ClassPath.locate", jvm.Decode(names.front()));
    const std::string path = url != nullptr ? jvm.TextOf(jvm.Call("ClassPath.pathOf", url)) : "";
    if (TakeException(frame.env()) != nullptr || path.empty()) continue;
    if (own_file.empty()) own_file = "it is in " + path;

    const absl::StatusOr<jvm::ClassFile> file = Read(jvm, url);
    if (!file.ok()) return absl::StrCat(path, ": ", file.status().message());
    const jvm::ConstantPool& pool = file->pool();
    for (size_t index = 1; index < pool.count(); ++index) {
      if (pool.tag(index) != jvm::Tag::kClass) continue;
      std::string name = jvm::ToUtf8(pool.Text(index));
      if (seen.insert(name).second) names.push_back(std::move(name));
    }
  }
  return own_file;
}

}  // namespace sunda::java
