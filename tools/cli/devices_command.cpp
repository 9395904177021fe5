#include <lazy_array/device.hpp>
#include <lazy_array/error.hpp>

#include "lib/runtime/queue.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/report.hpp"

namespace lazy::cli {
namespace {

/// Why the device cannot be used; empty if it can.
std::string refusal_of(const device& item) {
    try {
        return item.internal().device().refusal();
    } catch (const error& failure) {
        return failure.what();
    }
}

}  // namespace

void run_devices(bool as_json) {
    const std::vector<device> all = devices();
    // A bad choice of device is the moment when the list is most wanted, so it is reported afterwards.
    std::exception_ptr failure;
    std::optional<device> chosen;
    try {
        chosen = current_device();
    } catch (const std::exception&) {
        failure = std::current_exception();
    }

    json report = json::array();
    for (std::size_t i = 0; i < all.size(); ++i) {
        const device& item = all[i];
        const std::string refusal = refusal_of(item);
        if (as_json) {
            report.push_back({{"index", i},
                              {"name", item.name()},
                              {"default", item == chosen},
                              {"gpu", item.is_gpu()},
                              {"platform", item.platform()},
                              {"driver", item.driver_version()},
                              {"compute_units", item.compute_units()},
                              {"memory_bytes", item.memory_bytes()},
                              {"largest_buffer_bytes", item.largest_buffer_bytes()},
                              {"float64", item.supports_float64()},
                              {"refusal", refusal.empty() ? json() : json(refusal)}});
            continue;
        }
        fmt::print("{}: {}{}\n", i, item.name(), item == chosen ? " (default)" : "");
        fmt::print("   {}, {} compute units, {} (largest array {}), {}\n", item.is_gpu() ? "GPU" : "CPU",
                   item.compute_units(), readable_size(item.memory_bytes()), readable_size(item.largest_buffer_bytes()),
                   item.supports_float64() ? "float64" : "no float64");
        fmt::print("   {}, driver {}\n", item.platform(), item.driver_version());
        if (!refusal.empty()) fmt::print("   {}\n", refusal);
    }
    if (as_json) print_json(report);
    if (failure) std::rethrow_exception(failure);
}

}  // namespace lazy::cli
