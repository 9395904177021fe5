// Finding, describing and choosing devices.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdlib>

#include <lazy_array/device.hpp>
#include <lazy_array/error.hpp>
#include <lazy_array/settings.hpp>

#include "lib/runtime/driver_cache.hpp"
#include "lib/runtime/opencl.hpp"

namespace lazy {
namespace {

std::atomic<detail::queue*> default_queue{nullptr};
thread_local detail::queue* scoped_queue = nullptr;

std::string_view setting(const char* name) {
    const char* text = std::getenv(name);
    return text == nullptr ? "" : text;
}

std::atomic<schedule>& schedule_setting() {
    static std::atomic<schedule> chosen = [] {
        const std::string_view text = setting("LAZY_ARRAY_SCHEDULE");
        if (text == "cpu" || text == "gpu") return text == "cpu" ? schedule::cpu : schedule::gpu;
        if (text.empty() || text == "automatic") return schedule::automatic;
        throw value_error(fmt::format("LAZY_ARRAY_SCHEDULE is \"{}\"; it can be cpu, gpu or automatic", text));
    }();
    return chosen;
}

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& letter : result) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter;
    return result;
}

std::vector<device> enumerate_devices() {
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
    detail::note_driver_started();
    return found;
}

/// A GPU before any other kind, and then the one with more compute units.
const device* best_of(const std::vector<device>& candidates) {
    const auto best = std::max_element(candidates.begin(), candidates.end(), [](const device& a, const device& b) {
        return std::pair(a.is_gpu(), a.compute_units()) < std::pair(b.is_gpu(), b.compute_units());
    });
    return best == candidates.end() ? nullptr : &*best;
}

bool matches(const device& candidate, const std::string& selector) {
    if (selector == "gpu") return candidate.is_gpu();
    if (selector == "cpu") return candidate.internal().device().traits().is_cpu;
    return lower_case(candidate.name() + "\n" + candidate.platform()).find(selector) != std::string::npos;
}

}  // namespace

detail::hardware::hardware(std::unique_ptr<driver_objects> objects) : objects_(std::move(objects)) {
    const cl::Device& device = objects_->device;
    const cl::Platform owner(device.getInfo<CL_DEVICE_PLATFORM>());
    const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
    name = device.getInfo<CL_DEVICE_NAME>();
    platform = owner.getInfo<CL_PLATFORM_NAME>();
    driver_version = device.getInfo<CL_DRIVER_VERSION>();
    identity = fmt::format("{} {}\n{} {}\n{}", platform, owner.getInfo<CL_PLATFORM_VERSION>(), name,
                           device.getInfo<CL_DEVICE_VERSION>(), driver_version);
    is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
    memory_bytes = static_cast<std::int64_t>(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
    largest_buffer = static_cast<std::int64_t>(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());

    // PoCL prints a count of warnings on standard error, and wide vectors raise one at every call.
    build_options = "-w";
    // Oclgrind miscomputes some optimised vector code.
    // Inlining a function that returns a struct leaves an intrinsic that it cannot run.
    if (platform == "Oclgrind") build_options += " -cl-opt-disable -Dalways_inline=noinline";
    if ((device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
        build_options += " -cl-fp32-correctly-rounded-divide-sqrt";
    }

    traits_.is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0 && !is_gpu;
    traits_.gpu_schedule = !traits_.is_cpu;
    traits_.is_nvidia = is_gpu && platform == "NVIDIA CUDA";
    traits_.has_float64 = device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0;
    traits_.compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
    traits_.group_size =
        static_cast<int>(std::bit_floor(std::min<std::size_t>(256, device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>())));
    traits_.argument_bytes =
        static_cast<int>(std::min<std::size_t>(4096, device.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>()));
}

detail::hardware::~hardware() = default;

detail::device_traits detail::hardware::traits() const {
    device_traits current = traits_;
    const schedule chosen = schedule_setting().load(std::memory_order_relaxed);
    if (chosen != schedule::automatic) current.gpu_schedule = chosen == schedule::gpu;
    return current;
}

detail::hardware::driver_objects& detail::hardware::driver() {
    std::call_once(opened_, [this] {
        if (objects_->context.get() != nullptr) return;
        cl_int status = CL_SUCCESS;
        objects_->context = cl::Context(objects_->device, nullptr, nullptr, nullptr, &status);
        check_status(status, fmt::format("opening {}", name));
    });
    return *objects_;
}

detail::queue& detail::current_queue() {
    refuse_forked_child();
    if (scoped_queue != nullptr) return *scoped_queue;
    if (default_queue == nullptr) {
        queue* unset = nullptr;
        default_queue.compare_exchange_strong(unset, &find_device(setting("LAZY_ARRAY_DEVICE")).internal());
    }
    return *default_queue;
}

std::vector<device> devices() {
    detail::refuse_forked_child();
    static const auto* const found = new std::vector<device>(enumerate_devices());
    return *found;
}

device find_device(std::string_view selector) {
    const std::vector<device> all = devices();
    if (all.empty()) {
        throw device_error(
            "no OpenCL device found; on Debian or Ubuntu, install pocl-opencl-icd. If PoCL is installed, set "
            "POCL_CACHE_DIR to a writable directory");
    }
    std::vector<device> chosen;
    std::size_t index = 0;
    const char* const end = selector.data() + selector.size();
    const bool is_index = !selector.empty() && std::from_chars(selector.data(), end, index).ptr == end;
    // A number that is no index may be part of a name, such as "4090".
    if (is_index && index < all.size()) return all[index];
    std::string listing;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (!(is_index && selector.size() < 3) && matches(all[i], lower_case(selector))) chosen.push_back(all[i]);
        listing += fmt::format("{}{}: {}", i == 0 ? "" : ", ", i, all[i].name());
    }
    if (const device* best = best_of(chosen)) return *best;
    throw device_error(fmt::format("no OpenCL device matches \"{}\"; the devices are {}", selector, listing));
}

device current_device() { return device(detail::current_queue()); }
void set_device(const device& chosen) { default_queue = &chosen.internal(); }
void set_schedule(schedule chosen) { schedule_setting() = chosen; }

device_scope::device_scope(const device& chosen) noexcept : outer_(std::exchange(scoped_queue, &chosen.internal())) {}
device_scope::~device_scope() { scoped_queue = outer_; }

std::string device::name() const { return queue_->device().name; }
std::string device::platform() const { return queue_->device().platform; }
std::string device::driver_version() const { return queue_->device().driver_version; }
bool device::is_gpu() const { return queue_->device().is_gpu; }
bool device::supports_float64() const { return queue_->device().traits().has_float64; }
int device::compute_units() const { return queue_->device().traits().compute_units; }
std::int64_t device::memory_bytes() const { return queue_->device().memory_bytes; }
std::int64_t device::largest_buffer_bytes() const { return queue_->device().largest_buffer; }
device device::new_queue() const { return device(detail::queue::make(queue_->device())); }
void device::synchronize() const { queue_->finish(); }

}  // namespace lazy
