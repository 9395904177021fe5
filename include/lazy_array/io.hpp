#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <lazy_array/array.hpp>

// NumPy's .npy and .npz files. Whatever is wrong with a file throws `io_error`, which names it and the cause.
namespace lazy {
namespace detail {

handle load(const std::string& path, std::optional<std::string_view> member, std::optional<dtype> type);

template <class T>
lazy_array<T> load_as(const std::string& path, std::optional<std::string_view> member) {
    std::optional<dtype> type;
    if constexpr (element<T>) type = dtype::of<T>();
    return {unchecked, load(path, member, type)};
}

}  // namespace detail

/// The array in an .npy file, or the only one in an .npz file. Throws `type_error` unless it holds `T`, whose
/// fields, if it is a struct, are matched by name. Without `T`, gives an `any_array`.
template <class T = detail::dynamic>
lazy_array<T> load(const std::string& path) {
    return detail::load_as<T>(path, std::nullopt);
}
/// One array of an .npz file.
template <class T = detail::dynamic>
lazy_array<T> load(const std::string& path, std::string_view member) {
    return detail::load_as<T>(path, member);
}
/// Every array of an .npz file, by name.
std::map<std::string, any_array> load_all(const std::string& path);
/// The names of the arrays in an .npz file, in its order.
std::vector<std::string> npz_members(const std::string& path);

/// Caps the bytes that one load may unpack. 0, the default, means the device's largest buffer.
void set_load_limit(std::int64_t bytes);

/// Evaluates `array` and writes an .npy file at exactly `path`. A failure leaves any old file whole.
void save(const std::string& path, const detail::handle& array);

/// Arrays with their names: `{{"x", x}, {"y", y}}`.
using named_arrays = std::vector<std::pair<std::string, any_array>>;

/// Evaluates the arrays together and writes an .npz file. A failure leaves any old file whole.
void savez(const std::string& path, const named_arrays& arrays);
/// As `savez`, with each array deflated.
void savez_compressed(const std::string& path, const named_arrays& arrays);

/// The same for a map from names to arrays, such as `load_all` gives.
template <class Map, class = typename Map::mapped_type>
void savez(const std::string& path, const Map& arrays) {
    savez(path, named_arrays(arrays.begin(), arrays.end()));
}
template <class Map, class = typename Map::mapped_type>
void savez_compressed(const std::string& path, const Map& arrays) {
    savez_compressed(path, named_arrays(arrays.begin(), arrays.end()));
}

}  // namespace lazy
