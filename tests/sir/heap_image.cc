#include "tests/sir/heap_image.h"

#include <functional>

#include "absl/container/flat_hash_map.h"
#include "graph/tests/support.h"

namespace sunda::sir {
namespace {

std::string ShapeOf(PlainHost& host, Value object) {
  const Class& type = host.ClassOf(object);
  if (type.element == Kind::kVoid) return type.name;
  return type.name + " of length " + std::to_string(host.Length(object));
}

}  // namespace

bool HeapImage::Cell::operator==(const Cell& other) const {
  return SameValue(TypeOf(kind), value, other.value) && target == other.target;
}

std::string HeapImage::Object::NameOf(size_t cell) const {
  return names.empty() ? "[" + std::to_string(cell) + "]" : names[cell];
}

const HeapImage::Cell* HeapImage::Find(std::string_view path) const {
  const Cell* cell = nullptr;
  while (!path.empty()) {
    if (cell != nullptr && cell->target.empty()) return nullptr;
    const Object& object = objects.at(cell != nullptr ? cell->target : "");
    const std::string_view step = path.substr(0, path.find_first_of(".[", 1));
    size_t index = 0;
    while (index < object.cells.size() && object.NameOf(index) != step) ++index;
    if (index == object.cells.size()) return nullptr;
    cell = &object.cells[index];
    path.remove_prefix(step.size());
  }
  return cell;
}

std::string HeapImage::Show(const Cell& cell) const {
  if (cell.kind != Kind::kRef) return sunda::Show(TypeOf(cell.kind), cell.value);
  return cell.target.empty() ? "null" : "the " + objects.at(cell.target).shape + " " + cell.target;
}

HeapCamera::HeapCamera(const TextProgram& program, PlainHost& host, const Method& method,
                       std::span<const Value> arguments)
    : fields_(program.fields()),
      host_(host),
      method_(method),
      arguments_(arguments.begin(), arguments.end()) {
  Take();
}

HeapImage HeapCamera::Take(Value result) {
  std::vector<std::pair<Value, std::string>> found = old_objects_;
  absl::flat_hash_map<uint64_t, size_t> places;
  for (size_t i = 0; i < found.size(); ++i) places[found[i].first.bits] = i;

  HeapImage image;
  const auto add = [&](HeapImage::Object& object, const std::string& label, Kind kind,
                       Value value) {
    HeapImage::Cell& cell = object.cells.emplace_back(kind, value);
    if (kind != Kind::kRef || value.bits == 0) return;
    const auto [place, is_new] = places.try_emplace(value.bits, found.size());
    if (is_new) {
      found.emplace_back(
          value, label + object.NameOf(object.cells.size() - 1) + (has_started_ ? "'" : ""));
    }
    cell.value = {std::hash<std::string>()(ShapeOf(host_, value))};
    cell.target = found[place->second].second;
  };

  HeapImage::Object& roots = image.objects[""];
  const auto add_root = [&](std::string name, Kind kind, Value value) {
    roots.names.push_back(std::move(name));
    add(roots, "", kind, value);
  };
  for (size_t i = 0; i < arguments_.size(); ++i) {
    add_root("$" + std::to_string(i), method_.parameters[i].kind, arguments_[i]);
  }
  if (method_.result.kind != Kind::kVoid) add_root("result", method_.result.kind, result);
  for (const Field* field : fields_) {
    if (field->is_static) add_root(field->name, field->type.kind, host_.LoadStatic(*field));
  }

  for (size_t next = 0; next < found.size();) {
    const auto [handle, label] = found[next++];
    const Class& type = host_.ClassOf(handle);
    HeapImage::Object& object = image.objects[label] = {ShapeOf(host_, handle)};
    if (type.element != Kind::kVoid) {
      for (int32_t i = 0, length = host_.Length(handle); i < length; ++i) {
        add(object, label, type.element, host_.LoadElement(handle, i, type.element));
      }
      continue;
    }
    for (const Field* field : fields_) {
      if (field->is_static || !type.HasFieldsOf(field->owner)) continue;
      object.names.push_back("." + field->name);
      add(object, label, field->type.kind, host_.LoadField(handle, *field));
    }
  }
  if (!std::exchange(has_started_, true)) old_objects_ = std::move(found);
  return image;
}

}  // namespace sunda::sir
