#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <lazy_array/array.hpp>

// NumPy's .npy and .npz files. Whatever is wrong with a file throws `io_error`, which names it and the cause.
namespace lazy {
namespace detail {

class npz_reader;

handle load(const std::string& path, std::optional<std::string_view> member, std::optional<dtype> type);

template <class T>
std::optional<dtype> type_to_load() {
    std::optional<dtype> type;
    if constexpr (element<T>) type = dtype::of<T>();
    return type;
}

}  // namespace detail

/// The array in an .npy file, or the only one in an .npz file. Throws `type_error` unless it holds `T`, whose
/// fields, if it is a struct, are matched by name. Without `T`, gives an `any_array`.
template <class T = detail::dynamic>
lazy_array<T> load(const std::string& path) {
    return {detail::unchecked, detail::load(path, std::nullopt, detail::type_to_load<T>())};
}
/// One array of an .npz file.
template <class T = detail::dynamic>
lazy_array<T> load(const std::string& path, std::string_view member) {
    return {detail::unchecked, detail::load(path, member, detail::type_to_load<T>())};
}
/// Every array of an .npz file, by name.
std::map<std::string, any_array> load_all(const std::string& path);
/// The names of the arrays in an .npz file, in its order.
std::vector<std::string> npz_members(const std::string& path);

/// An open .npz file. It goes on reading the file that it opened, even if another takes its name. Copies share the
/// file, which closes with the last of them, and any thread may read it.
class npz_file {
public:
    explicit npz_file(const std::string& path);

    /// The names of its arrays, in its order.
    const std::vector<std::string>& members() const;
    bool contains(std::string_view member) const;
    /// One array, as `lazy::load` gives it.
    template <class T = detail::dynamic>
    lazy_array<T> load(std::string_view member) const {
        return {detail::unchecked, internal(member, detail::type_to_load<T>())};
    }

    detail::handle internal(std::string_view member, std::optional<dtype> type) const;
    /// The whole .npy file of a member that holds strings, which no array can; nothing for any other member.
    std::optional<std::string> internal(std::string_view member) const;

private:
    std::string path_;
    std::shared_ptr<const detail::npz_reader> reader_;
};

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
