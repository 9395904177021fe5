#include "tools/cli/expression/call.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace lazy::cli {
namespace {

std::optional<value> unless_none(std::optional<value> given) {
    if (given && given->as<none_t>() != nullptr) given.reset();
    return given;
}

}  // namespace

call::call(std::string_view function, std::vector<value> arguments, const std::vector<std::string>& keywords)
    : function_(function), positional_(std::move(arguments)) {
    for (auto name = keywords.rbegin(); name != keywords.rend(); ++name) {
        named_.emplace_back(*name, std::move(positional_.back()));
        positional_.pop_back();
    }
}

std::optional<value> call::take(std::string_view name, bool by_position) {
    const auto named = std::ranges::find(named_, name, &std::pair<std::string, value>::first);
    if (by_position && next_ < positional_.size()) {
        if (named != named_.end()) throw type_error(fmt::format("{}: '{}' is given twice", function_, name));
        return std::move(positional_[next_++]);
    }
    if (named == named_.end()) return std::nullopt;
    value result = std::move(named->second);
    named_.erase(named);
    return result;
}

value call::required(std::string_view name) {
    std::optional<value> given = take(name, true);
    if (!given) throw type_error(fmt::format("{}: the argument '{}' is missing", function_, name));
    return std::move(*given);
}

std::optional<value> call::optional(std::string_view name) { return unless_none(take(name, true)); }

std::optional<value> call::keyword(std::string_view name) { return unless_none(take(name, false)); }

void call::gather_rest() {
    if (positional_.size() < next_ + 2) return;
    const auto first = positional_.begin() + static_cast<std::ptrdiff_t>(next_);
    *first = make_sequence({first, positional_.end()}, false);
    positional_.erase(first + 1, positional_.end());
}

void call::finish() const {
    if (next_ < positional_.size()) {
        throw type_error(fmt::format("{} takes {} by position, not {}", function_,
                                     next_ == 1 ? "1 argument" : fmt::format("{} arguments", next_),
                                     positional_.size()));
    }
    if (!named_.empty()) throw type_error(fmt::format("{} has no parameter '{}'", function_, named_.back().first));
}

}  // namespace lazy::cli
