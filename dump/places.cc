#include "dump/places.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string_view>
#include <system_error>

namespace sunda::dump {
namespace {

namespace fs = std::filesystem;

constexpr int kContextLines = 4;
constexpr size_t kMaxLineBytes = 1000;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// "com/example/" for a method of com.example.Blur.
std::string PackageFolder(const Method& method) {
  if (method.owner == nullptr) return "";
  std::string folder = method.owner->name.substr(0, method.owner->name.rfind('.') + 1);
  std::ranges::replace(folder, '.', '/');
  return folder;
}

std::optional<fs::path> Find(const std::vector<std::string>& roots, const std::string& folder,
                             const std::string& name) {
  for (const std::string& relative : {folder + name, name}) {
    for (const std::string& root : roots) {
      // A name that is a path may also start from the working directory.
      for (const fs::path& start : {fs::path(root), fs::path(".")}) {
        std::error_code error;
        fs::path path = fs::absolute(start / relative, error).lexically_normal();
        const fs::path inside = path.lexically_relative(root);
        if (!inside.empty() && *inside.begin() != ".." && fs::is_regular_file(path, error)) {
          return path;
        }
      }
    }
  }
  return std::nullopt;
}

void ReadLines(const fs::path& path, SourceFile& file) {
  std::ifstream stream(path, std::ios::binary);
  file.is_found = stream.is_open();
  std::map<int, std::string> lines;
  std::string text;
  for (int line = 1; std::getline(stream, text); ++line) {
    const auto nearest = file.lines.lower_bound(line - kContextLines);
    if (nearest == file.lines.end()) break;
    if (nearest->first - kContextLines > line) continue;
    if (line == 1 && text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    if (text.ends_with('\r')) text.pop_back();
    lines[line] = text.substr(0, kMaxLineBytes);
  }
  lines.merge(file.lines);
  file.lines = std::move(lines);
}

}  // namespace

std::vector<uint32_t> Places::Add(const Origins& origins) {
  std::vector<uint32_t> places;
  places.reserve(origins.positions.size());
  for (const auto& [method, line, call] : origins.positions) {
    const uint32_t caller = call == kNoPosition ? kNone : places[call];
    const auto [entry, is_new] = places_.try_emplace({method, line, caller}, report_.places.size());
    places.push_back(entry->second);
    if (!is_new) continue;
    const uint32_t file = FileOf(*method);
    report_.places.push_back({method->name, file, line, caller});
    if (line > 0) report_.files[file].lines.try_emplace(line);
  }
  return places;
}

uint32_t Places::FileOf(const Method& method) {
  const std::string& name = method.source_file.empty() ? method.name : method.source_file;
  const auto [entry, is_new] = files_.try_emplace({PackageFolder(method), name}, files_.size());
  if (is_new) report_.files.push_back({name});
  return entry->second;
}

void Places::ReadSources(const std::vector<std::string>& roots) {
  for (const auto& [key, index] : files_) {
    if (const auto path = Find(roots, key.first, key.second)) {
      ReadLines(*path, report_.files[index]);
    }
  }
}

}  // namespace sunda::dump
