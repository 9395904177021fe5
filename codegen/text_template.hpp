#pragma once

#include <map>
#include <string>
#include <string_view>

namespace lazy::detail {

/// The named holes and conditions of a kernel template.
class holes {
public:
    holes& set(std::string_view name, std::string text) {
        texts_[std::string(name)] = std::move(text);
        return *this;
    }
    holes& when(std::string_view name, bool holds) { return set(name, holds ? "1" : ""); }

    /// Replaces each `${name}`, indenting its lines like the line that it is on, and drops lines that end up blank.
    /// Lines between `$if name` (or `$if !name`), `$else` and `$end` stay or go by whether that hole has any text.
    /// So that a template reads as OpenCL C, each branch holds whole statements, which a test checks.
    std::string fill(std::string_view pattern) const;

private:
    const std::string& lookup(std::string_view name) const;
    std::string fill_line(std::string_view line) const;

    std::map<std::string, std::string, std::less<>> texts_;
};

}  // namespace lazy::detail
