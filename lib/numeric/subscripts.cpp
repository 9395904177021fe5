#include "lib/numeric/subscripts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include <lazy_array/error.hpp>

namespace lazy::detail {
namespace {

constexpr std::string_view dots = "...";

bool is_letter(char label) { return (label >= 'a' && label <= 'z') || (label >= 'A' && label <= 'Z'); }

/// The letters of a term, and where among them its ellipsis stands.
struct term {
    std::string letters;
    std::optional<std::size_t> gap;

    /// The labels, with the ellipsis standing for `count` axes.
    std::string labels(int count) const {
        std::string all = letters;
        for (int distance = 1; gap && distance <= count; ++distance) all.insert(*gap, 1, static_cast<char>(distance));
        return all;
    }
};

term read_term(std::string text) {
    term read{std::move(text), {}};
    if (const std::size_t place = read.letters.find(dots); place != std::string::npos) {
        read.gap = place;
        read.letters.erase(place, dots.size());
    }
    if (!std::ranges::all_of(read.letters, is_letter)) {
        throw value_error(
            fmt::format("einsum: a term has letters and one \"...\" at most, but one has \"{}\"", read.letters));
    }
    return read;
}

std::vector<std::string> split_at_commas(std::string_view text) {
    std::vector<std::string> parts(1);
    for (const char each : text) {
        if (each == ',') {
            parts.emplace_back();
        } else {
            parts.back() += each;
        }
    }
    return parts;
}

/// Without an arrow, the output has the ellipsis and then the letters that occur once, in order.
term implicit_output(const std::string& letters) {
    term output{{}, 0};
    for (const char each : letters) {
        if (std::ranges::count(letters, each) == 1) output.letters += each;
    }
    std::ranges::sort(output.letters);
    return output;
}

}  // namespace

axis_labels parse_subscripts(std::string_view subscripts, std::span<const int> ranks) {
    std::string text(subscripts);
    std::erase(text, ' ');
    const std::size_t arrow = text.find("->");
    const std::vector<std::string> terms = split_at_commas(std::string_view(text).substr(0, arrow));
    if (terms.size() != ranks.size())
        throw value_error(fmt::format("einsum: \"{}\" does not name {} operands", subscripts, ranks.size()));

    axis_labels labels;
    std::string letters;
    int most_unnamed = 0;
    for (std::size_t i = 0; i < terms.size(); ++i) {
        const term each = read_term(terms[i]);
        const int unnamed = ranks[i] - static_cast<int>(each.letters.size());
        if (unnamed < 0 || (unnamed > 0 && !each.gap))
            throw value_error(
                fmt::format("einsum: \"{}\" does not name the {} axes of operand {}", terms[i], ranks[i], i));
        labels.operands.push_back(each.labels(unnamed));
        letters += each.letters;
        most_unnamed = std::max(most_unnamed, unnamed);
    }

    const term output = arrow == std::string::npos ? implicit_output(letters) : read_term(text.substr(arrow + 2));
    const bool follows = std::ranges::all_of(output.letters, [&](char each) {
        return letters.find(each) != std::string::npos && std::ranges::count(output.letters, each) == 1;
    });
    if (!follows || (most_unnamed > 0 && !output.gap))
        throw value_error(fmt::format("einsum: the output of \"{}\" does not follow from its inputs", subscripts));
    labels.output = output.labels(most_unnamed);
    return labels;
}

}  // namespace lazy::detail
