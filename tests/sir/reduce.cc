// Shrinks a file on which a device disagrees with the interpreter, and prints what is left:
//
//   reduce DEVICE FILE
//
// It takes out launches, settings, items, arguments, functions, parameters and runs of nodes, large
// runs first (Zeller and Hildebrandt, "Simplifying and Isolating Failure-Inducing Input", 2002). A
// change stays if the file gets shorter, is still sound, and still fails in the same way. Each is
// tried in a process of its own, since it may crash or never end.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/check.h"
#include "base/status.h"
#include "tests/sir/edit.h"
#include "tests/sir/soundness.h"
#include "tests/sir/trial.h"

namespace sunda::sir {
namespace {

using Time = std::chrono::microseconds;

// What a child process has found so far.
struct Finding {
  bool is_sound = false;
  bool has_device = false;
  Verdict verdict = Verdict::kCrash;
  Time interpreter_time{0};
};

Finding Judge(const Trial& trial, const std::string& device_name, Time max_interpreter_time) {
  void* const page =
      mmap(nullptr, sizeof(Finding), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  SUNDA_CHECK(page != MAP_FAILED);
  Finding& shared = *new (page) Finding();
  const pid_t child = fork();
  SUNDA_CHECK(child >= 0);
  if (child == 0) {
    constexpr rlimit kNoCoreFile = {0, 0};
    setrlimit(RLIMIT_CORE, &kNoCoreFile);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    LimitProcessorTime(max_interpreter_time);
    if (!IsSound(trial)) _exit(0);
    const std::vector<Reference> references = trial.Interpret();
    shared.is_sound = true;
    shared.interpreter_time = Time(std::clock() * int64_t{1'000'000} / CLOCKS_PER_SEC);
    LimitProcessorTime(kMaxTrialTime);
    const absl::StatusOr<std::shared_ptr<Device>> device = OpenTestDevice(device_name);
    shared.has_device = device.ok();
    if (device.ok()) shared.verdict = trial.RunOn(*device, references).verdict;
    _exit(0);
  }
  SUNDA_CHECK(waitpid(child, nullptr, 0) == child);
  const Finding finding = shared;
  munmap(page, sizeof(Finding));
  return finding;
}

class Reducer {
 public:
  Reducer(Trial trial, std::string device, const Finding& finding)
      : best_(std::move(trial)),
        file_(best_.File()),
        device_(std::move(device)),
        finding_(finding) {}

  std::string Run() {
    for (std::string before; before != file_;) {
      before = file_;
      ShrinkLaunches();
      for (size_t function = best_.program->functions().size(); function-- > 0;) {
        ShrinkFunction(function);
      }
      for (size_t run = 0; run < best_.invocations.size(); ++run) {
        for (size_t index = best_.invocations[run].arguments.size(); index-- > 0;) {
          ShrinkArgument(run, index);
        }
      }
    }
    return file_;
  }

 private:
  bool Try(absl::StatusOr<Trial> trial) {
    if (!trial.ok()) return false;
    std::string file = trial->File();
    if (file.size() > file_.size() || (file.size() == file_.size() && file >= file_)) return false;
    const Finding finding =
        Judge(*trial, device_, 3 * finding_.interpreter_time + std::chrono::milliseconds(10));
    if (!finding.is_sound || finding.verdict != finding_.verdict) return false;
    best_ = *std::move(trial);
    file_ = std::move(file);
    finding_ = finding;
    return true;
  }

  template <typename Change>
  bool TryWith(Change change) {
    Trial trial = best_;
    change(trial);
    return Try(std::move(trial));
  }

  // The failure may need a node that nothing uses, and only then is such a node kept.
  bool Try(Edit edit) {
    absl::StatusOr<Trial> trial = Edited(best_, edit);
    if (trial.ok() && !needs_unused_) trial = Edited(*trial, {Edit::kDropUnused});
    return Try(std::move(trial));
  }

  void ShrinkLaunches() {
    for (size_t run = best_.invocations.size(); run-- > 0 && best_.invocations.size() > 1;) {
      TryWith([&](Trial& trial) { trial.invocations.erase(trial.invocations.begin() + run); });
    }
    std::vector<std::string> words = absl::StrSplit(best_.settings, ' ', absl::SkipEmpty());
    for (size_t end = words.size(); end > 0; end -= 2) {
      std::vector<std::string> fewer = words;
      fewer.erase(fewer.begin() + end - 2, fewer.begin() + end);
      if (TryWith([&](Trial& trial) {
            trial.settings = fewer.empty() ? "" : " " + absl::StrJoin(fewer, " ");
          })) {
        words = fewer;
      }
    }
    for (size_t run = 0; run < best_.invocations.size(); ++run) {
      for (size_t d = 0; d < Extent().size(); ++d) {
        for (int step = best_.invocations[run].extent[d] / 2; step > 0; step /= 2) {
          while (best_.invocations[run].extent[d] > step &&
                 TryWith([&](Trial& trial) { trial.invocations[run].extent[d] -= step; })) {
          }
        }
      }
    }
  }

  void ShrinkFunction(size_t number) {
    const absl::StatusOr<Trial> swept = Edited(best_, {Edit::kDropUnused});
    needs_unused_ = !swept.ok() || (swept->source != best_.source && !Try(swept));
    const auto function = [&] { return best_.program->functions()[number]; };
    const auto graph = [&]() -> const StructuredGraph& {
      return *best_.program->GraphOf(*function());
    };
    if (number >= best_.program->functions().size() ||
        best_.program->GraphOf(*function()) == nullptr) {
      return;
    }
    const size_t functions = best_.program->functions().size();
    if (Try({Edit::kDropFunction, function()}) && best_.program->functions().size() < functions) {
      return;
    }
    // From the back, since the numbers of the later nodes change.
    const auto each_run = [&](NodeId length, auto visit) {
      for (NodeId end = graph().node_count(); end > 0; end -= std::min(end, length)) {
        end = std::min(end, graph().node_count());
        visit(end - std::min(end, length), end);
      }
    };
    for (NodeId length = graph().node_count(); length > 1; length /= 2) {
      each_run(length,
               [&](NodeId begin, NodeId end) { Try({Edit::kZero, function(), begin, end}); });
    }
    each_run(1, [&](NodeId id, NodeId end) {
      const Node node = graph()[id];
      if (node.op == Op::kParam && Try({Edit::kDropParameter, function(), id, end})) return;
      const int inputs = std::min<int>(node.input_count, Node::kInlineInputs);
      for (int how = Edit::kZero; how < Edit::kFirstInput + inputs; ++how) {
        if (how >= Edit::kFirstInput &&
            graph()[graph().inputs(id)[how - Edit::kFirstInput]].type != node.type) {
          continue;
        }
        if (Try({static_cast<Edit::How>(how), function(), id, end})) return;
      }
    });
  }

  void ShrinkArgument(size_t run, size_t index) {
    const auto change = [&](auto edit) {
      return TryWith([&](Trial& trial) { edit(trial.invocations[run].arguments[index]); });
    };
    const auto length = [&] {
      const std::optional<Elements>& elements = best_.invocations[run].arguments[index].elements;
      return elements ? elements->size() : 0;
    };
    change([](Argument& argument) { argument = {}; });
    for (size_t step = length(); step > 0; step /= 2) {
      while (step <= length() &&
             change([&](Argument& a) { a.elements->resize(length() - step); })) {
      }
      for (size_t begin = 0; begin + step <= length(); begin += step) {
        change([&](Argument& a) { std::fill_n(a.elements->begin() + begin, step, Value()); });
      }
    }
  }

  Trial best_;
  std::string file_;
  const std::string device_;
  Finding finding_;
  bool needs_unused_ = false;
};

absl::StatusOr<std::string> Reduce(const std::string& device, const std::string& path) {
  std::string text;
  if (!std::getline(std::ifstream(path), text, '\0')) {
    return absl::NotFoundError("cannot read " + path);
  }
  SUNDA_ASSIGN_OR_RETURN(Trial trial, Trial::Read(text, path));
  const Finding finding = Judge(trial, device, kMaxTrialTime);
  if (!finding.is_sound) {
    return absl::InvalidArgumentError(path + " has no one right result: see tests/sir/soundness.h");
  }
  if (!finding.has_device) SUNDA_RETURN_IF_ERROR(OpenTestDevice(device).status());
  if (finding.verdict == Verdict::kAgrees) {
    return absl::InvalidArgumentError(device + " agrees with the interpreter on " + path);
  }
  return Reducer(std::move(trial), device, finding).Run();
}

}  // namespace
}  // namespace sunda::sir

int main(int argc, char** argv) {
  const absl::StatusOr<std::string> file =
      argc == 3 ? sunda::sir::Reduce(argv[1], argv[2])
                : absl::InvalidArgumentError("usage: reduce DEVICE FILE");
  if (file.ok()) {
    absl::PrintF("%s", *file);
    return 0;
  }
  absl::FPrintF(stderr, "%s\n", file.status().message());
  return 1;
}
