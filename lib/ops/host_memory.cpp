// Arrays from host objects that have strides of their own.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include <lazy_array/memory.hpp>

#include "lib/graph/attributes.hpp"
#include "lib/ops/handles.hpp"

namespace lazy::detail {
namespace {

/// A host object's elements, with the axes ordered from the largest stride to the smallest.
class host_elements {
public:
    host_elements(std::string_view name, const void* first, dtype type, const host_layout& given)
        : name_(name), first_(static_cast<const std::byte*>(first)), type_(type), own_(given.extents) {
        check_shape(name, own_, type.itemsize());
        axes_.resize(own_.size());
        std::iota(axes_.begin(), axes_.end(), 0);
        std::ranges::stable_sort(axes_, std::greater(),
                                 [&](std::int64_t axis) { return std::abs(given.strides[axis]); });
        for (const std::int64_t axis : axes_) {
            extents_.push_back(own_[axis]);
            strides_.push_back(given.strides[axis] * itemsize());
        }
    }

    bool is_dense() const {
        const shape dense = dense_strides(extents_, type_.itemsize());
        for (std::size_t axis = 0; axis < extents_.size(); ++axis) {
            if (extents_[axis] != 1 && strides_[axis] != dense[axis]) return extents_.elements() == 0;
        }
        return true;
    }

    /// Whether the caller asks for the object's own shape. Otherwise the elements are taken as they are stored, which
    /// has one meaning only if the object or the result is a vector.
    bool keeps_shape(const wanted_layout& wanted) const {
        if (!wanted.extents) return true;
        const shape extents = complete_shape(name_, *wanted.extents, own_.elements());
        if (extents == own_) return true;
        if (extents.size() <= 1 || std::ranges::count(own_, 1) + 1 >= std::ssize(own_)) return false;
        throw shape_error(fmt::format("{}: the object has shape {}, not {}; reshape or transpose the result", name_,
                                      to_string(own_), to_string(extents)));
    }

    handle copy(const wanted_layout& wanted) const {
        const bool is_own = keeps_shape(wanted);
        const std::vector<std::byte> packed = is_dense() ? std::vector<std::byte>() : pack();
        const std::span<const std::byte> bytes(is_dense() ? first_ : packed.data(), extents_.elements() * itemsize());
        return is_own ? in_own_order(detail::from_bytes(bytes, type_, extents_))
                      : detail::from_bytes(bytes, type_, *wanted.extents, wanted.sequence);
    }

    handle borrow(bool writable, const wanted_layout& wanted) const {
        const bool is_own = keeps_shape(wanted);
        if (is_dense()) {
            const std::span<const std::byte> bytes(first_, extents_.elements() * itemsize());
            return is_own ? in_own_order(detail::borrow(bytes, writable, type_, extents_, order::row_major))
                          : detail::borrow(bytes, writable, type_, *wanted.extents, wanted.sequence);
        }
        if (!is_own) {
            throw shape_error(fmt::format("borrow: an object with gaps keeps its shape {}", to_string(own_)));
        }
        // A driver that works on a copy would write the gaps back too, over whatever else they hold by then.
        if (writable && current_device().is_gpu()) {
            throw value_error("borrow: only a CPU device can write to memory with gaps; copy it with from_host");
        }
        if (writable && overlaps()) throw value_error("borrow: the object's elements overlap, so it must be const");
        std::int64_t low = 0;
        std::int64_t high = itemsize();
        for (std::size_t axis = 0; axis < extents_.size(); ++axis)
            (strides_[axis] < 0 ? low : high) += strides_[axis] * (extents_[axis] - 1);
        const node_ref whole =
            node_of(detail::borrow({first_ + low, first_ + high}, writable, type_, -1, order::row_major));
        const stored_layout layout{as_stored(*whole).offset - low, strides_};
        return in_own_order(handle_of(make_stored(whole->memory, type_, extents_, layout)));
    }

private:
    std::int64_t itemsize() const { return static_cast<std::int64_t>(type_.itemsize()); }

    handle in_own_order(handle stored) const {
        if (std::ranges::is_sorted(axes_)) return stored;
        shape back = axes_;
        for (std::size_t position = 0; position < axes_.size(); ++position)
            back[axes_[position]] = static_cast<std::int64_t>(position);
        return transpose(std::move(stored), back);
    }

    bool overlaps() const {
        std::int64_t reach = itemsize();
        for (std::size_t axis = extents_.size(); axis-- > 0;) {
            if (extents_[axis] > 1 && std::abs(strides_[axis]) < reach) return true;
            reach += std::abs(strides_[axis]) * (extents_[axis] - 1);
        }
        return false;
    }

    std::vector<std::byte> pack() const {
        std::vector<std::byte> bytes(extents_.elements() * itemsize());
        const bool has_runs = strides_.back() == itemsize();
        const std::size_t rank = extents_.size() - (has_runs ? 1 : 0);
        const std::size_t run = itemsize() * (has_runs ? extents_.back() : 1);
        std::vector<std::int64_t> at(rank);
        std::int64_t offset = 0;
        for (std::size_t done = 0; done < bytes.size(); done += run) {
            std::memcpy(&bytes[done], first_ + offset, run);
            for (std::size_t axis = rank; axis-- > 0;) {
                offset += strides_[axis];
                if (++at[axis] < extents_[axis]) break;
                offset -= strides_[axis] * std::exchange(at[axis], 0);
            }
        }
        return bytes;
    }

    std::string_view name_;
    const std::byte* first_;
    dtype type_;
    shape own_;
    shape axes_;
    shape extents_;
    shape strides_;
};

}  // namespace

void require_rank(std::string_view name, const shape& extents, std::size_t least, std::size_t most) {
    if (extents.size() >= least && extents.size() <= most) return;
    const std::string wanted = least == most ? std::to_string(least) : fmt::format("{} to {}", least, most);
    throw shape_error(fmt::format("{}: takes {} axes, not shape {}", name, wanted, to_string(extents)));
}

void require_row_major(std::string_view name, const host_layout& shown, const shape& extents) {
    const shape dense = dense_strides(extents, 1);
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        const bool is_in_step = extents[axis] == 1 || extents.elements() == 0 || shown.strides[axis] == dense[axis];
        if (shown.extents[axis] == extents[axis] && is_in_step) continue;
        throw shape_error(
            fmt::format("{}: a span of shape {} with strides {} does not show a row-major array of shape {}", name,
                        to_string(shown.extents), to_string(shown.strides), to_string(extents)));
    }
}

handle copy_from_host(const void* first, dtype type, const host_layout& given, const wanted_layout& wanted) {
    return host_elements("from_host", first, type, given).copy(wanted);
}

handle borrow_from_host(const void* first, bool writable, dtype type, const host_layout& given,
                        const wanted_layout& wanted) {
    return host_elements("borrow", first, type, given).borrow(writable, wanted);
}

}  // namespace lazy::detail
