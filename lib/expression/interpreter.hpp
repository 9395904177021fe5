#pragma once

#include <map>
#include <string>

#include "lib/expression/parser.hpp"
#include "lib/expression/value.hpp"

namespace lazy::language {

using variables = std::map<std::string, value>;

/// Builds the value of `parsed`; arrays stay pending. Throws `mistake`, with the library's error nested in it. For a
/// name that is unknown, its message ends in `advice`, with the name in place of `{}`.
value interpret(const expression& parsed, variables names, std::string_view advice = "give it as {}=FILE.npy");

}  // namespace lazy::language
