#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include <lazy_array/evaluation.hpp>
#include <lazy_array/print.hpp>

#include "lib/io/element_text.hpp"
#include "lib/io/stored_type.hpp"

namespace lazy::detail {
namespace {

/// Reading this much takes less time than compiling a kernel for the edges.
constexpr std::int64_t read_whole_up_to = std::int64_t{16} << 20;
/// Each summarised axis doubles the number of corners.
constexpr int most_cornered_axes = 4;
constexpr int max_precision = 100;

/// The positions of one axis that are printed: the first `head`, and if that is not all, as many at the end.
struct shown_axis {
    std::int64_t extent;
    std::int64_t head;

    bool is_cut() const { return head < extent; }
    std::int64_t count() const { return is_cut() ? 2 * head : extent; }
};

/// The values read from the device: the whole array, or each of its corners.
struct shown_values {
    std::vector<std::vector<std::byte>> blocks;
    bool is_cornered;
};

std::vector<std::byte> read_all(const handle& array) {
    std::vector<std::byte> bytes(static_cast<std::size_t>(array.nbytes()));
    read_bytes(array, bytes);
    return bytes;
}

shown_values read_shown(const handle& array, std::span<const shown_axis> axes) {
    const auto cuts = std::ranges::count_if(axes, &shown_axis::is_cut);
    if (cuts == 0 || cuts > most_cornered_axes || array.nbytes() <= read_whole_up_to) return {{read_all(array)}, false};

    std::vector<handle> corners;
    for (std::int64_t corner = 0; corner < std::int64_t{1} << cuts; ++corner) {
        index_list index;
        auto bit = cuts;
        for (const shown_axis& axis : axes) {
            const bool at_end = axis.is_cut() && ((corner >> --bit) & 1) != 0;
            index.push_back(at_end ? slice(-axis.head, none) : slice(axis.head));
        }
        corners.push_back(read_part(array, index));
    }
    lazy::eval(corners);
    shown_values values{{}, true};
    for (const handle& corner : corners) values.blocks.push_back(read_all(corner));
    return values;
}

/// The address of each shown element, in row-major order.
std::vector<const std::byte*> locate(const shown_values& values, std::span<const shown_axis> axes,
                                     std::size_t itemsize) {
    struct place {
        std::size_t block;
        std::int64_t element;
    };
    std::vector<place> places{{0, 0}};
    for (const shown_axis& axis : axes) {
        std::vector<place> inner;
        for (const place outer : places) {
            for (std::int64_t i = 0; i < axis.count(); ++i) {
                const bool at_end = i >= axis.head;
                if (values.is_cornered && axis.is_cut()) {
                    inner.push_back({outer.block * 2 + (at_end ? 1 : 0), outer.element * axis.head + i % axis.head});
                } else {
                    inner.push_back(
                        {outer.block, outer.element * axis.extent + i + (at_end ? axis.extent - axis.count() : 0)});
                }
            }
        }
        places = std::move(inner);
    }
    std::vector<const std::byte*> addresses;
    addresses.reserve(places.size());
    for (const place at : places) {
        addresses.push_back(values.blocks[at.block].data() + static_cast<std::size_t>(at.element) * itemsize);
    }
    return addresses;
}

/// Puts the elements' texts between brackets, wrapping rows as NumPy does.
class bracket_writer {
public:
    bracket_writer(std::span<const std::string> words, std::span<const shown_axis> axes, int linewidth)
        : words_(words), axes_(axes), row_width_(linewidth - std::ssize(axes)) {}

    std::string write() && {
        write_axis(0);
        return std::move(text_);
    }

private:
    void write_axis(std::size_t depth) {
        const shown_axis& axis = axes_[depth];
        const bool is_row = depth + 1 == axes_.size();
        text_ += '[';
        for (std::int64_t i = 0; i < axis.count() + (axis.is_cut() ? 1 : 0); ++i) {
            const bool is_gap = axis.is_cut() && i == axis.head;
            if (is_row) {
                write_word(is_gap ? std::string_view("...") : words_[next_++], i == 0);
                continue;
            }
            if (i > 0) start_line(axes_.size() - depth - 1, depth + 1);
            if (is_gap) {
                text_ += "...";
            } else {
                write_axis(depth + 1);
            }
        }
        text_ += ']';
    }

    void write_word(std::string_view word, bool is_first) {
        if (!is_first) text_ += ' ';
        if (!is_first && static_cast<std::ptrdiff_t>(text_.size() - line_start_ + word.size()) > row_width_) {
            text_.erase(text_.find_last_not_of(' ') + 1);
            start_line(1, axes_.size());
        }
        text_ += word;
    }

    void start_line(std::size_t newlines, std::size_t indent) {
        line_start_ = text_.append(newlines, '\n').size();
        text_.append(indent, ' ');
    }

    std::span<const std::string> words_;
    std::span<const shown_axis> axes_;
    std::ptrdiff_t row_width_;
    std::string text_;
    std::size_t next_ = 0;
    std::size_t line_start_ = 0;
};

}  // namespace

std::string to_text(const handle& array, const print_options& options, std::string_view specification) {
    if (options.precision < 0 || options.precision > max_precision || options.edgeitems < 1) {
        throw value_error(fmt::format("to_string: precision must be 0 to {} and edgeitems at least 1, not {} and {}",
                                      max_precision, options.precision, options.edgeitems));
    }
    if (array.size() == 0) return "[]";

    // An array of vectors prints as NumPy would hold it, with one more axis.
    const dtype type = array.dtype();
    const bool has_vectors = type.id() == type_id::vector;
    const std::int64_t components = has_vectors ? std::ssize(type.fields()) : 1;
    const bool is_summary = array.size() * components > options.threshold;
    const auto shown = [&](std::int64_t extent) {
        return shown_axis{extent,
                          is_summary && extent > std::int64_t{2} * options.edgeitems ? options.edgeitems : extent};
    };
    std::vector<shown_axis> axes;
    for (const std::int64_t extent : array.shape()) axes.push_back(shown(extent));

    const shown_values values = read_shown(array, axes);
    std::vector<const std::byte*> elements = locate(values, axes, type.itemsize());
    if (has_vectors) {
        const shown_axis& axis = axes.emplace_back(shown(components));
        for (const std::byte* vector : std::exchange(elements, {})) {
            for (std::int64_t i = 0; i < components; ++i) {
                const bool is_shown = i < axis.head || i >= components - axis.head;
                if (is_shown) elements.push_back(vector + type.fields()[static_cast<std::size_t>(i)].offset);
            }
        }
    }
    const auto words = element_texts(elements, component_of(type), {options, specification, axes.empty()});
    return axes.empty() ? words.front() : bracket_writer(words, axes, options.linewidth).write();
}

std::ostream& print(std::ostream& stream, const handle& array) { return stream << to_text(array, {}, {}); }

}  // namespace lazy::detail
