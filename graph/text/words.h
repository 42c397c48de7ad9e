// The smallest parts of the text form, which the printer writes and the parser reads.

#ifndef SUNDA_GRAPH_TEXT_WORDS_H_
#define SUNDA_GRAPH_TEXT_WORDS_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "graph/types.h"

namespace sunda::text {

inline constexpr std::string_view kVersion = "1";

// In the order of Order, ResumePoint::Sort, Trap and ExitCause.
inline constexpr std::string_view kOrderNames[] = {"Plain", "AcquireRelease", "Sequential"};
inline constexpr std::string_view kResumeNames[] = {"Start", "Frame", "Object", "Stack"};
inline constexpr std::string_view kTrapNames[] = {"NullPointer", "OutOfBounds",   "DivisionByZero",
                                                  "ClassCast",   "StackOverflow", "NegativeLength"};
inline constexpr std::string_view kExitNames[] = {"Check",        "Speculation", "Uninitialized",
                                                  "Unsupported",  "Unprofiled",  "NeverExecuted",
                                                  "OutOfScratch", "OutOfArena",  "Forced"};

// Web pages put it for a space. In a name that is not quoted, no one would see it.
inline constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

// A name or literal is a run of these. Every byte of a non-ASCII character is one.
bool IsWordCharacter(char c);

// The name as it must be written: in quotes unless it is a word and no literal.
std::string Spell(std::string_view name);

std::optional<Kind> KindNamed(std::string_view name);
std::optional<Type> TypeNamed(std::string_view name);

// The type that a literal has when nothing says otherwise, or nothing if the word is a name.
std::optional<Type> TypeOfLiteral(std::string_view word);
// Nothing if the word is no value of that type.
std::optional<Value> ParseLiteral(std::string_view word, Type type);
// ParseLiteral gives the same bits back.
std::string PrintLiteral(Value value, Type type);

absl::Status ErrorAt(std::string_view file, int line, std::string_view message);

}  // namespace sunda::text

#endif  // SUNDA_GRAPH_TEXT_WORDS_H_
