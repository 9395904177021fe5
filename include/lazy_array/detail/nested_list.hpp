#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include <lazy_array/detail/handle.hpp>

namespace lazy::detail {

[[noreturn]] void throw_ragged_literal();
std::vector<std::byte> literal_bytes(std::span<const std::byte> element);

/// One item of an array literal: an element, or a braced list of items.
template <class T>
class nested_list {
public:
    template <class U>
    requires std::is_convertible_v<const U&, T> nested_list(const U& value) {
        const T converted = static_cast<T>(value);
        bytes_ = literal_bytes(std::as_bytes(std::span(&converted, 1)));
    }
    nested_list(std::initializer_list<nested_list> items) : extents_(items.size()) {
        if (items.size() > 0) extents_.append(items.begin()->extents_);
        for (const nested_list& item : items) {
            if (item.extents_ != items.begin()->extents_) throw_ragged_literal();
            bytes_.insert(bytes_.end(), item.bytes_.begin(), item.bytes_.end());
        }
    }

    handle to_array() const { return detail::from_bytes(bytes_, dtype::of<T>(), extents_); }

private:
    shape extents_;
    std::vector<std::byte> bytes_;
};

/// `any_array` has no literals.
template <>
class nested_list<dynamic> {
    nested_list() = default;
};

}  // namespace lazy::detail
