#pragma once

#include <map>
#include <string>

#include "tools/cli/expression/parser.hpp"
#include "tools/cli/expression/value.hpp"

namespace lazy::cli {

using variables = std::map<std::string, value>;

/// Builds the value of `parsed`; arrays stay pending. Throws `mistake`.
value interpret(const expression& parsed, variables names);

}  // namespace lazy::cli
