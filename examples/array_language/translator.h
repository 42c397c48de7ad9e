// Translates a program to Sunda's functions as it parses it. The builder checks the types.
//
//   program    = { record | function | statement }
//   record     = "record" NAME "{" names "}"
//   function   = "fn" NAME "(" names ")" ["->" type] block
//   names      = [ NAME ":" type { "," NAME ":" type } ]
//   type       = ("int" | "float" | "bool" | RECORD) { "[]" }
//   block      = "{" { statement } "}"
//   statement  = "let" NAME "=" value ";" | value ["=" value] ";" | "return" [value] ";"
//              | "if" value block ["else" block] | "while" value block
//              | ["parallel"] "for" NAME "in" value ".." value block
//   value      = C's operators || && == != < <= > >= + - * / % ! over
//                NUMBER | "true" | "false" | NAME | value "[" value "]" | value "." NAME
//              | NAME "(" values ")" | "new" type "[" value "]" | "(" value ")"
//
// A call may name a function, a record to construct, or int, float, len, sqrt, assert or print. An
// int has 32 bits, and overflow is an error. The body of a parallel for cannot assign the variables
// around it.

#ifndef SUNDA_EXAMPLES_ARRAY_LANGUAGE_TRANSLATOR_H_
#define SUNDA_EXAMPLES_ARRAY_LANGUAGE_TRANSLATOR_H_

#include <functional>
#include <string>
#include <string_view>

#include "sunda/sunda.h"

namespace array_language {

// What a running program needs from outside.
struct Runtime {
  sunda::HostCallback print;
  // Gives the code that runs a parallel for. It is called with the number of items, and then the
  // arguments of `body` but for its index.
  std::function<absl::StatusOr<sunda::HostCallback>(const sunda::Function& body)> launcher;
};

// Gives the function that has the program's own statements.
absl::StatusOr<const sunda::Function*> Translate(std::string_view source, const std::string& file,
                                                 sunda::Module& module, const Runtime& runtime);

}  // namespace array_language

#endif  // SUNDA_EXAMPLES_ARRAY_LANGUAGE_TRANSLATOR_H_
