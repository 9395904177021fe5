#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <lazy_array/lazy_array.hpp>

// A plain, slow array on the host, with nothing of the library in its arithmetic, to compare the engine with.
namespace lazy::test {

using coordinates = std::vector<std::int64_t>;
/// Holds every value of every real dtype exactly.
using exact = long double;

struct reference {
    type_id type;
    coordinates extents;
    std::vector<exact> values;

    /// The element at `at`, broadcasting: leading coordinates and those of extent 1 are passed over.
    exact operator()(const coordinates& at) const { return values[position(at)]; }
    std::size_t position(const coordinates& at) const;
};

/// `value` as C++ converts it to `type`, with floats saturating on the way to integers.
exact converted(exact value, type_id from, type_id to);
/// Calls `element` at each coordinate in row-major order.
reference tabulate(type_id type, const coordinates& extents, const std::function<exact(const coordinates&)>& element);
any_array upload(const reference& values);
/// An empty text if `actual` has the type, shape and values of `expected`; otherwise the first difference.
std::string difference(const any_array& actual, const reference& expected);

/// The counters' growth since it was made.
class stats_change {
public:
    stats_change() { reset_peak_bytes(); }

    /// Kernels that this process had not used before, whether compiled or loaded.
    std::int64_t kernels() const {
        return stats().kernels_compiled + stats().kernels_loaded - start_.kernels_compiled - start_.kernels_loaded;
    }
    std::int64_t launches() const { return stats().kernels_launched - start_.kernels_launched; }
    std::int64_t plans() const { return stats().plans_made - start_.plans_made; }
    std::int64_t peak_bytes() const { return stats().peak_bytes - start_.bytes_in_use; }

private:
    statistics start_ = stats();
};

/// The number of kernels in `explain`'s text.
inline int kernels_in(const std::string& plan) { return std::stoi(plan); }

}  // namespace lazy::test
