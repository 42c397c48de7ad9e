// Makes the views of a report from a trace.

#ifndef SUNDA_DUMP_VIEWS_H_
#define SUNDA_DUMP_VIEWS_H_

#include <cstdint>
#include <functional>
#include <span>

#include "compiler/trace.h"
#include "dump/places.h"
#include "dump/report.h"

namespace sunda::dump {

// A new item for something that was made after the last phase, and has this position.
using ItemMaker = std::function<Item(PositionId)>;

// Adds the method's own graph, and the graph after each phase.
ItemMaker AddGraphViews(const Trace& trace, Places& places, Report& report);

View ViewOfLir(const Trace::Stage& stage, const ItemMaker& make_item);

// Only of a compilation that succeeded.
View ViewOfCode(const Trace& trace, const ItemMaker& make_item);

}  // namespace sunda::dump

#endif  // SUNDA_DUMP_VIEWS_H_
