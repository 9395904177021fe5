// What a driver says about a device, and what it needs of us.
#include "lib/runtime/hardware.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include <lazy_array/error.hpp>
#include <lazy_array/settings.hpp>

#include "lib/core/interruption.hpp"
#include "lib/core/settings.hpp"
#include "lib/runtime/driver_check.hpp"
#include "lib/runtime/driver_room.hpp"
#include "lib/runtime/driver_thread.hpp"
#include "lib/runtime/opencl.hpp"
#include "lib/runtime/timed.hpp"

namespace lazy {
namespace {

std::atomic<schedule>& schedule_setting() {
    static std::atomic<schedule> chosen = [] {
        const std::string_view text = detail::setting("LAZY_ARRAY_SCHEDULE");
        if (text == "cpu" || text == "gpu") return text == "cpu" ? schedule::cpu : schedule::gpu;
        if (text.empty() || text == "automatic") return schedule::automatic;
        throw value_error(fmt::format("LAZY_ARRAY_SCHEDULE is \"{}\"; it can be cpu, gpu or automatic", text));
    }();
    return chosen;
}

/// 0 if the text does not start with a number.
int leading_number(std::string_view text) {
    int number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

int widest_group_of(const cl::Device& device) {
    const std::string_view text = detail::setting("LAZY_ARRAY_GROUP_SIZE");
    const int wanted = text.empty() ? detail::device_traits().group_size : leading_number(text);
    if (wanted < 1 || text.find_first_not_of("0123456789") != std::string_view::npos)
        throw value_error(fmt::format("LAZY_ARRAY_GROUP_SIZE is \"{}\"; it must be a positive whole number", text));
    return static_cast<int>(std::min({static_cast<std::size_t>(wanted), device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                      device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0)}));
}

/// PoCL runs work-items on threads with the process's default stack. Other drivers keep several work-items on one
/// stack, or borrow the thread that waits for them, whose stack may be of any size.
bool has_large_stack(const detail::hardware& device) {
    if (device.platform != detail::pocl_platform) return false;
    if (!device.name.starts_with("pthread") && !device.name.starts_with("cpu")) return false;
    if (device.name.starts_with("cpu-minimal")) return false;
    return detail::default_stack_bytes() >= detail::large_stack_bytes;
}

/// From version 7, PoCL reloads after a barrier what a work-item read before it, although that memory may have changed.
/// It reads the switch whenever it makes machine code, so the variable stays set.
void stop_rematerialising(detail::hardware& device) {
    setenv("POCL_PREGION_VALUE_REMAT", "0", 1);
    // Neither our cache nor PoCL's own knows of the variable, and both may hold binaries made without it.
    device.identity += "\nwithout rematerialisation";
    device.build_options += " -DLAZY_ARRAY_WITHOUT_REMATERIALISATION";
}

/// The first of the versions of OpenCL and of OpenCL C that is older than 1.2; empty if neither is.
std::string outdated_version(const cl::Device& device) {
    for (const std::string& text :
         {device.getInfo<CL_DEVICE_VERSION>(), device.getInfo<CL_DEVICE_OPENCL_C_VERSION>()}) {
        for (const char* const old : {"OpenCL 1.0", "OpenCL 1.1", "OpenCL C 1.0", "OpenCL C 1.1"}) {
            if (text.starts_with(old)) return old;
        }
    }
    return {};
}

}  // namespace

void set_schedule(schedule chosen) { schedule_setting() = chosen; }

namespace detail {

hardware::hardware(std::unique_ptr<driver_objects> objects)
    : widest_group_(widest_group_of(objects->device)), objects_(std::move(objects)) {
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

    traits_.is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0 && !is_gpu;
    traits_.gpu_schedule = !traits_.is_cpu;
    traits_.is_nvidia = is_gpu && platform == "NVIDIA CUDA";
    traits_.has_tensor_cores = traits_.is_nvidia && device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>() == 9;
    traits_.has_float64 = device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0;
    traits_.has_large_stack = has_large_stack(*this);
    traits_.compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
    traits_.argument_bytes =
        static_cast<int>(std::min<std::size_t>(4096, device.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>()));

    // OpenCL allows what the device's size_t holds, but ROCm counts work-items in 32 bits.
    const cl_uint counted_bits = std::min<cl_uint>(device.getInfo<CL_DEVICE_ADDRESS_BITS>(), 32);
    most_work_items = traits_.is_nvidia ? UINT64_MAX : (std::uint64_t{1} << counted_bits) - 1;

    // PoCL prints a count of warnings on standard error, and wide vectors raise one at every call.
    build_options = "-w";
    // Oclgrind miscomputes some optimised vector code.
    // Inlining a function that returns a struct leaves an intrinsic that it cannot run.
    if (platform == "Oclgrind") build_options += " -cl-opt-disable -Dalways_inline=noinline";
    const cl_device_fp_config arithmetic = device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>();
    const bool rounds_correctly = (arithmetic & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    if (rounds_correctly) build_options += " -cl-fp32-correctly-rounded-divide-sqrt";
    shares_memory = traits_.is_cpu;
    has_subnormals = (arithmetic & CL_FP_DENORM) != 0;
    has_exact_division = rounds_correctly && (arithmetic & CL_FP_FMA) != 0;
    has_hosts_math = traits_.is_cpu && platform == pocl_platform && has_exact_division && traits_.has_float64;
    if (platform == pocl_platform && leading_number(driver_version) >= 7) stop_rematerialising(*this);
}

hardware::hardware()
    : name("host"),
      platform("lazy_array"),
      driver_version(version()),
      is_host(true),
      shares_memory(true),
      memory_bytes(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
      largest_buffer(memory_bytes),
      widest_group_(traits_.group_size),
      is_judged_(true) {}

hardware::~hardware() = default;

device_traits hardware::traits() const {
    device_traits current = traits_;
    const schedule chosen = schedule_setting().load(std::memory_order_relaxed);
    if (chosen != schedule::automatic && !is_host) current.gpu_schedule = chosen == schedule::gpu;
    return current.with_groups_up_to(widest_group_.load(std::memory_order_relaxed));
}

hardware::driver_objects& hardware::driver() {
    if (is_host) {
        throw device_error(
            "this needs an OpenCL device, and the array or the program is on the host, as it is under "
            "LAZY_ARRAY_HOST=always or without a driver");
    }
    require_usable();
    std::call_once(opened_, [this] {
        if (objects_->context.get() != nullptr) return;
        const timed starting(activity::engine, "start the driver");
        cl_int status = CL_SUCCESS;
        const auto whole = uninterrupted();
        const auto open = [&] {
            objects_->context = cl::Context(objects_->device, nullptr, nullptr, nullptr, &status);
        };
        // Oclgrind keeps what it knows of uninitialised memory with the thread that opens the context.
        platform == "Oclgrind" ? open() : run_on_driver_thread(open);
        check_status(status, fmt::format("opening {}", name));
    });
    return *objects_;
}

const std::string& hardware::refusal() {
    if (is_judged_.load(std::memory_order_acquire)) return refusal_;
    refuse_forked_child();
    const std::lock_guard lock(judging_);
    if (is_judged_) return refusal_;
    const timed checking(activity::engine, "check the driver");
    const std::string old = outdated_version(objects_->device);
    const driver_verdict verdict =
        old.empty() ? judge_driver(*this) : driver_verdict{"it offers " + old + ", and lazy_array needs 1.2"};
    if (!verdict.fault.empty()) refusal_ = fmt::format("{} is refused: {}", full_name(*this), verdict.fault);
    narrow_groups(std::min(widest_group_.load(), verdict.widest_group));
    is_judged_ = true;
    return refusal_;
}

void hardware::require_usable() {
    if (!refusal().empty()) throw device_error(refusal_);
}

}  // namespace detail
}  // namespace lazy
