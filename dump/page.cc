// An entry of the page is JSON in an inert element. page/model.js reads it.

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "dump/formats.h"
#include "dump/page_html.h"
#include "nlohmann/json.hpp"

namespace sunda::dump {
namespace {

using nlohmann::json;

// In the order of Item::Sort and View::Form.
constexpr const char* kSortNames[] = {"value",  "parameter", "phi",     "state",
                                      "memory", "guard",     "control", "remark"};
constexpr const char* kFormNames[] = {"graph", "lir", "code"};

json OrNull(uint32_t index) { return index == kNone ? json() : json(index); }

json BlocksAsJson(const View& view) {
  json blocks = json::array();
  for (const ItemBlock& block : view.blocks) {
    json items = json::array();
    for (const Item& item : block.items) {
      items.push_back({item.id, kSortNames[item.sort], item.op, item.text, item.stamp, item.inputs,
                       OrNull(item.parent), OrNull(item.place), item.is_changed ? 1 : 0});
    }
    blocks.push_back({{"items", std::move(items)},
                      {"successors", block.successors},
                      {"loopDepth", block.loop_depth},
                      {"isCold", block.is_cold}});
  }
  return blocks;
}

// With no `<` in it, nothing that the user's program says can end the element.
std::string Element(const char* class_name, const json& value) {
  const std::string text = value.dump(-1, ' ', false, json::error_handler_t::replace);
  return absl::StrCat(R"(<script type="application/json" class=")", class_name, "\">",
                      absl::StrReplaceAll(text, {{"<", "\\u003c"}}), "</script>\n");
}

}  // namespace

std::string_view PageHeader() { return PageHtml(); }

std::string FormatPageEntry(const Report& report, const std::string& folder,
                            const std::vector<std::string>& stems) {
  json views = json::array();
  for (size_t i = 0; i < report.views.size(); ++i) {
    const View& view = report.views[i];
    const bool is_as_before = i > 0 && view.blocks == report.views[i - 1].blocks;
    views.push_back({{"name", view.name},
                     {"form", kFormNames[view.form]},
                     {"nanoseconds", view.time ? json(view.time->count()) : json()},
                     {"stem", stems[i]},
                     {"extension", view.extension},
                     {"blocks", is_as_before ? json() : BlocksAsJson(view)}});
  }
  json places = json::array();
  for (const auto& [method, file, line, caller] : report.places) {
    places.push_back(
        {{"method", method}, {"file", file}, {"line", line}, {"caller", OrNull(caller)}});
  }
  json files = json::array();
  for (const auto& [name, is_found, lines] : report.files) {
    files.push_back({{"name", name}, {"isFound", is_found}, {"lines", lines}});
  }
  // The page reads every summary, but only the details that it shows.
  return Element("summary", {{"folder", folder},
                             {"method", report.method},
                             {"target", report.target},
                             {"dimensions", report.dimensions},
                             {"refusal", report.refusal}}) +
         Element("details", {{"views", std::move(views)},
                             {"places", std::move(places)},
                             {"files", std::move(files)}});
}

}  // namespace sunda::dump
