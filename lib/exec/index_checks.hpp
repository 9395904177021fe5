#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "lib/runtime/queue.hpp"

namespace lazy::detail {

/// The verdicts, not yet read from the device, of the launches that checked indices on the way to some array.
class index_checks {
public:
    using pointer = std::shared_ptr<const index_checks>;

    /// A cleared buffer for one launch to report a bad index to.
    static std::shared_ptr<storage> make_report(queue& target);
    /// The check whose verdict the launch leaves in `report`.
    static pointer of_launch(std::shared_ptr<storage> report);
    /// The checks of both, either of which may be null. When they grow many, it waits for them and keeps the failed.
    static pointer join(const pointer& a, const pointer& b);

    /// Waits for the verdicts, and throws `index_error` if one is bad.
    void verify() const;

private:
    struct verdict {
        /// Waits unless the verdict is known.
        bool is_bad();

        std::mutex mutex;
        std::shared_ptr<storage> report;
        /// The extent, which is 0 if all was well, and the index.
        std::int64_t fault[2] = {};
    };

    std::vector<std::shared_ptr<verdict>> verdicts_;
};

}  // namespace lazy::detail
