// Finding and choosing devices.
#include "lib/runtime/devices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <set>
#include <tuple>

#include <lazy_array/device.hpp>
#include <lazy_array/error.hpp>

#include "lib/core/interruption.hpp"
#include "lib/core/log.hpp"
#include "lib/core/settings.hpp"
#include "lib/runtime/driver_cache.hpp"
#include "lib/runtime/driver_room.hpp"
#include "lib/runtime/driver_thread.hpp"
#include "lib/runtime/opencl.hpp"
#include "lib/runtime/timed.hpp"

namespace lazy {
namespace {

using detail::setting;

std::atomic<detail::queue*> default_queue{nullptr};
thread_local detail::queue* scoped_queue = nullptr;

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& letter : result) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter;
    return result;
}

std::vector<device> start_drivers() {
    const detail::driver_cache_scope usable_cache;
    std::vector<device> found;
    std::vector<cl::Platform> platforms;
    // The Khronos loader splits this list in place, which would leave child processes only its first driver.
    const std::string drivers(setting("OCL_ICD_FILENAMES"));
    cl::Platform::get(&platforms);
    if (setting("OCL_ICD_FILENAMES") != drivers) setenv("OCL_ICD_FILENAMES", drivers.c_str(), 1);
    for (const cl::Platform& platform : platforms) {
        std::vector<cl::Device> listed;
        platform.getDevices(CL_DEVICE_TYPE_ALL, &listed);
        for (const cl::Device& each : listed) {
            if (each.getInfo<CL_DEVICE_AVAILABLE>() == CL_FALSE) continue;
            auto objects = std::make_unique<detail::hardware::driver_objects>();
            objects->device = each;
            found.emplace_back(detail::queue::make(*new detail::hardware(std::move(objects))));
        }
    }
    return found;
}

std::vector<device> enumerate_devices() {
    const detail::timed starting(detail::activity::engine, "start the driver");
    detail::require_room_to_start();
    detail::note_driver_starting();
    std::vector<device> found;
    const auto whole = detail::uninterrupted();
    detail::run_on_driver_thread([&] { found = start_drivers(); });
    detail::note_driver_started();
    return found;
}

/// Python's numbers and NumPy's default types need float64, so that counts for more than speed.
auto merit_of(const device& candidate) {
    return std::tuple(candidate.supports_float64(), candidate.is_gpu(), candidate.compute_units());
}

void warn_once(const std::string& message) {
    static std::mutex mutex;
    static auto* const given = new std::set<std::string>;
    const std::lock_guard lock(mutex);
    if (given->insert(message).second) detail::log_line(message);
}

/// The best that is not refused, of one or more. Those after it are not checked.
device best_of(std::vector<device> candidates) {
    std::ranges::stable_sort(candidates, std::greater(), merit_of);
    std::vector<std::string> refusals;
    for (const device& each : candidates) {
        if (const std::string& refusal = each.internal().device().refusal(); !refusal.empty()) {
            refusals.push_back(refusal);
            continue;
        }
        for (const std::string& refusal : refusals) warn_once(fmt::format("{}. Using {}", refusal, each.name()));
        return each;
    }
    throw device_error(fmt::format("{}", fmt::join(refusals, "\n")));
}

bool matches(const device& candidate, const std::string& selector) {
    if (selector == "gpu") return candidate.is_gpu();
    if (selector == "cpu") return candidate.internal().device().traits().is_cpu;
    return lower_case(candidate.name() + "\n" + candidate.platform()).find(selector) != std::string::npos;
}

device the_host() {
    static detail::queue* const own = &detail::queue::make(*new detail::hardware);
    return device(*own);
}

constexpr std::string_view no_device =
    "no OpenCL device found; on Debian or Ubuntu, install pocl-opencl-icd (on Fedora or Arch, pocl) for the CPU, or "
    "the maker's driver for a GPU. For a driver from conda, set OCL_ICD_VENDORS to $CONDA_PREFIX/etc/OpenCL/vendors. "
    "If PoCL is installed, set POCL_CACHE_DIR to a writable directory";

device default_device() {
    if (detail::host_setting() == host_use::always) return the_host();
    const std::string_view selector = setting("LAZY_ARRAY_DEVICE");
    if (!selector.empty() || detail::host_setting() == host_use::never || !devices().empty())
        return find_device(selector);
    warn_once(fmt::format("{}. All work runs on the host, on one core", no_device));
    return the_host();
}

}  // namespace

bool detail::has_current_queue() noexcept { return scoped_queue != nullptr || default_queue != nullptr; }

detail::queue& detail::current_queue() {
    refuse_forked_child();
    if (scoped_queue != nullptr) {
        scoped_queue->device().require_usable();
        return *scoped_queue;
    }
    if (default_queue == nullptr) {
        queue* unset = nullptr;
        default_queue.compare_exchange_strong(unset, &default_device().internal());
    }
    return *default_queue;
}

std::vector<device> devices() {
    detail::refuse_forked_child();
    static const auto* const found = new std::vector<device>(enumerate_devices());
    return *found;
}

device find_device(std::string_view selector) {
    if (selector == "host") return the_host();
    const std::vector<device> all = devices();
    if (all.empty()) throw device_error(std::string(no_device));
    std::vector<device> chosen;
    std::size_t index = 0;
    const char* const end = selector.data() + selector.size();
    const bool is_index = !selector.empty() && std::from_chars(selector.data(), end, index).ptr == end;
    // A number that is no index may be part of a name, such as "4090".
    if (is_index && index < all.size()) return best_of({all[index]});
    std::string listing;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (!(is_index && selector.size() < 3) && matches(all[i], lower_case(selector))) chosen.push_back(all[i]);
        listing += fmt::format("{}{}: {}", i == 0 ? "" : ", ", i, all[i].name());
    }
    if (!chosen.empty()) return best_of(std::move(chosen));
    throw device_error(fmt::format("no OpenCL device matches \"{}\"; the devices are {}", selector, listing));
}

device current_device() { return device(detail::current_queue()); }

void detail::set_default_queue(queue& chosen) noexcept { default_queue = &chosen; }

detail::queue* detail::exchange_scoped_queue(queue* chosen) noexcept { return std::exchange(scoped_queue, chosen); }

std::string device::name() const { return queue_->device().name; }
std::string device::platform() const { return queue_->device().platform; }
std::string device::driver_version() const { return queue_->device().driver_version; }
bool device::is_gpu() const { return queue_->device().is_gpu; }
bool device::supports_float64() const { return queue_->device().traits().has_float64; }
int device::compute_units() const { return queue_->device().traits().compute_units; }
std::int64_t device::memory_bytes() const { return queue_->device().memory_bytes; }
std::int64_t device::largest_buffer_bytes() const { return queue_->device().largest_buffer; }
device device::new_queue() const { return device(detail::queue::make(queue_->device())); }

}  // namespace lazy
