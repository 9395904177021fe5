#include "lib/runtime/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <map>
#include <optional>

#include <lazy_array/error.hpp>
#include <lazy_array/settings.hpp>

#include "lib/cache/store.hpp"
#include "lib/core/interruption.hpp"
#include "lib/core/log.hpp"
#include "lib/core/places.hpp"
#include "lib/runtime/compile_progress.hpp"
#include "lib/runtime/counters.hpp"
#include "lib/runtime/driver_check.hpp"
#include "lib/runtime/driver_room.hpp"
#include "lib/runtime/driver_thread.hpp"
#include "lib/runtime/machine_code.hpp"
#include "lib/runtime/opencl.hpp"
#include "lib/runtime/signal_handlers.hpp"
#include "lib/runtime/timed.hpp"
#include "lib/runtime/timed_command.hpp"
#include "lib/runtime/work_groups.hpp"

namespace lazy::detail {
namespace {

/// What a user's OpenCL C starts with, inside a generated kernel.
constexpr std::string_view directive = "\n#line 1 \"";

/// NVIDIA's log ignores `#line`, so its positions are turned into those of the user's own source here.
std::string with_line_directives(std::string log, std::string_view source) {
    constexpr std::string_view unnamed = "<kernel>:";
    for (std::size_t at = 0; (at = log.find(unnamed, at)) != std::string::npos; ++at) {
        char* end = nullptr;
        const long line = std::strtol(&log[at + unnamed.size()], &end, 10);
        std::string position;
        for (std::size_t mark = 0; (mark = source.find(directive, mark)) != std::string_view::npos; ++mark) {
            const long first = std::count(source.begin(), source.begin() + mark, '\n') + 3;
            const std::string_view rest = source.substr(mark + directive.size());
            if (first <= line) position = fmt::format("{}:{}", rest.substr(0, rest.find('"')), line - first + 1);
        }
        if (!position.empty()) log.replace(at, end - &log[at], position);
    }
    return log;
}

/// A null kernel if the driver rejects the binary.
cl::Kernel load_kernel(hardware& device, const std::vector<unsigned char>& binary, const std::string& name) {
    require_room_to_load(device, binary.size());
    const auto& driver = device.driver();
    cl_int status = CL_SUCCESS;
    const cl::Program loaded(driver.context, {driver.device}, {binary}, nullptr, &status);
    if (status != CL_SUCCESS || loaded.build({driver.device}, device.build_options.c_str()) != CL_SUCCESS) return {};
    return {loaded, name.c_str()};
}

/// Clang counts its errors on standard error unless it has this option, which PoCL does not list. PoCL splits options
/// at spaces to check them and at any white space to use them, so it is passed on as the tail of a definition.
std::string quiet_options(const hardware& device) {
    const bool is_pocl = device.platform == pocl_platform;
    return device.build_options + (is_pocl ? " -DLAZY_ARRAY_QUIET\t-fno-caret-diagnostics" : "");
}

cl::Program build_source(hardware& device, const kernel_source& source) {
    require_room_to_compile(device, source.text.size());
    const auto& driver = device.driver();
    cl_int status = CL_SUCCESS;
    cl::Program built(driver.context, source.text, false, &status);
    check_status(status, "creating a program");
    status = built.build({driver.device}, quiet_options(device).c_str());
    if (status == CL_BUILD_PROGRAM_FAILURE) {
        const std::string path = save_failed_source(source.text);
        throw compile_error(
            fmt::format("kernel {} does not compile on {}; its source {}\n{}", source.name, device.name,
                        path.empty() ? "could not be saved" : "is saved as " + path,
                        with_line_directives(built.getBuildInfo<CL_PROGRAM_BUILD_LOG>(driver.device), source.text)));
    }
    check_status(status, "compiling a kernel");
    return built;
}

void save_binary(const hardware& device, const cl::Program& built, std::string_view source) {
    // To give a binary, PoCL generates the machine code a second time, for any size of group.
    if (cache_dir().empty()) return;
    if (!has_room_for_binary(device)) {
        if (log_enabled()) log_line("the kernel is not cached, for lack of room to ask the driver for its binary");
        return;
    }
    for (const auto& binary : built.getInfo<CL_PROGRAM_BINARIES>()) {
        if (!binary.empty()) store_binary({source, device.build_options, device.identity}, binary);
    }
}

void log_time(std::string_view action, const kernel_source& source, std::chrono::steady_clock::time_point start) {
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    if (log_enabled()) log_line(fmt::format("{} {} in {:.1f} ms", action, source.name, time.count()));
}

/// The queue for idle launches, which should not wait for the program's own work.
queue& idle_queue(hardware& device) {
    static std::mutex mutex;
    static auto* const queues = new std::map<hardware*, queue*>;
    const std::lock_guard lock(mutex);
    queue*& found = (*queues)[&device];
    if (found == nullptr) found = &queue::make(device);
    return *found;
}

}  // namespace

struct program::driver_objects {
    cl::Kernel kernel;
    /// A compiled program and its source, until it is in the disk cache.
    cl::Program unsaved;
    std::string source;
};

program::program(const kernel_source& source)
    : objects_(std::make_unique<driver_objects>()), name_(lasting_text(source.name)), group_size_(source.group_size) {
    if (!source.is_generated || source.text.find(directive) != std::string::npos) expect_division_by_zero();
}

std::unique_ptr<program> program::load(hardware& device, const kernel_source& source) {
    const timed loading(activity::compile, "look in the cache");
    const auto start = std::chrono::steady_clock::now();
    const auto kernel = std::make_shared<cl::Kernel>();
    // The cache would take any failure for a miss.
    std::exception_ptr failure;
    const auto accepts = [&](const std::vector<unsigned char>& binary) {
        try {
            device.driver();
            run_on_driver_thread(
                [&device, kernel, binary, name = source.name] { *kernel = load_kernel(device, binary, name); });
        } catch (...) {
            failure = std::current_exception();
        }
        return failure || kernel->get() != nullptr;
    };
    const bool is_machine_code = takes_machine_code(device, source) &&
                                 load_binary({source.text, machine_code_options(device), device.identity}, accepts);
    if (!is_machine_code && !load_binary({source.text, device.build_options, device.identity}, accepts)) return nullptr;
    if (failure) std::rethrow_exception(failure);
    std::unique_ptr<program> result(new program(source));
    result->objects_->kernel = std::move(*kernel);
    result->is_from_machine_code_ = is_machine_code;
    require_group_fits(device, result->objects_->kernel.get(), source.name, source.group_size);
    ++counters.kernels_loaded;
    log_time("cache hit: loaded", source, start);
    return result;
}

std::unique_ptr<program> program::compile(hardware& device, const kernel_source& source) {
    const timed compiling(activity::compile, lasting_text(source.name));
    device.driver();
    const auto result = std::make_shared<std::unique_ptr<program>>();
    compile_progress progress;
    run_on_driver_thread([&device, source, result] { *result = build(device, source); }, [&] { progress.show(); });
    return std::move(*result);
}

std::unique_ptr<program> program::build(hardware& device, const kernel_source& source) {
    const auto start = std::chrono::steady_clock::now();
    std::unique_ptr<program> result(new program(source));
    driver_objects& objects = *result->objects_;
    objects.unsaved = build_source(device, source);
    if (!device.is_gpu && !source.is_generated) objects.source = source.text;
    cl_int status = CL_SUCCESS;
    objects.kernel = cl::Kernel(objects.unsaved, source.name.c_str(), &status);
    check_status(status, "creating kernel " + source.name);
    if (device.is_gpu) save_binary(device, std::exchange(objects.unsaved, {}), source.text);
    require_group_fits(device, objects.kernel.get(), source.name, source.group_size);
    // PoCL generates machine code at the first launch and freezes the binary at the first query.
    if (!device.is_gpu && source.is_generated) {
        result->launch_idle(device, source);
        save_binary(device, std::exchange(objects.unsaved, {}), source.text);
    }
    ++counters.kernels_compiled;
    log_time("compiled", source, start);
    return result;
}

program::~program() = default;

void program::store(hardware& device) {
    if (objects_->unsaved.get() == nullptr) return;
    run_on_driver_thread([&device, built = std::exchange(objects_->unsaved, {}), text = std::move(objects_->source)] {
        save_binary(device, built, text);
    });
}

void program::launch_idle(hardware& device, const kernel_source& source) {
    const untimed part_of_compile;
    std::vector<std::byte> zeros(std::max<std::size_t>(source.argument_bytes, 65536));
    cl_int status = CL_SUCCESS;
    const cl::Buffer blank(device.driver().context, CL_MEM_COPY_HOST_PTR, zeros.size(), zeros.data(), &status);
    check_status(status, "allocating a buffer");
    queue& target = idle_queue(device);
    const std::vector<cl_mem> buffers(source.buffers, blank.get());
    check_status(enqueue(target, buffers, std::span(zeros).first(source.argument_bytes), 1), "launching a kernel");
    target.finish();
}

cl_int program::enqueue(queue& target, std::span<const cl_mem> buffers, std::span<const std::byte> arguments,
                        std::int64_t groups) {
    const std::lock_guard lock(mutex_);
    cl_kernel kernel = objects_->kernel.get();
    cl_uint position = 0;
    for (const cl_mem& buffer : buffers) {
        check_status(clSetKernelArg(kernel, position++, sizeof(cl_mem), &buffer), "binding a buffer");
    }
    // The driver refuses a struct whose size differs from the device's layout of it.
    if (!arguments.empty()) {
        check_status(clSetKernelArg(kernel, position, arguments.size(), arguments.data()), "binding arguments");
    }
    return enqueue_groups(target, kernel, name_, groups, group_size_);
}

void program::launch(queue& target, std::span<const cl_mem> buffers, std::span<const std::byte> arguments,
                     std::int64_t groups) {
    target.release_launches();
    target.count_launch();
    start(target, buffers, arguments, groups);
}

void program::start(queue& target, std::span<const cl_mem> buffers, std::span<const std::byte> arguments,
                    std::int64_t groups) {
    // NVIDIA commits a buffer's memory at its first use, so this may throw `out_of_memory`.
    check_status(enqueue(target, buffers, arguments, groups), "launching a kernel");
    ++counters.kernels_launched;
    if (log_enabled()) log_line(fmt::format("launched {}: {} groups of {}", name_, groups, group_size_));
}

void program::launch(queue& target, std::span<const raw_argument> arguments, std::span<const std::size_t> global,
                     std::span<const std::size_t> local) {
    target.limit_backlog();
    const std::lock_guard lock(mutex_);
    const auto locked = without_reentry();
    // The first launch is part of the compile.
    std::optional<handler_guard> compiling;
    if (objects_->unsaved.get() != nullptr) compiling.emplace();
    const cl_uint expected = objects_->kernel.getInfo<CL_KERNEL_NUM_ARGS>();
    if (arguments.size() != expected) {
        throw value_error(fmt::format("kernel {} takes {} arguments, not {}", name_, expected, arguments.size()));
    }
    for (cl_uint i = 0; i < expected; ++i) {
        const cl_int status = objects_->kernel.setArg(i, arguments[i].size, arguments[i].bytes);
        if (status != CL_SUCCESS) check_status(status, fmt::format("argument {} of kernel {}", i + 1, name_));
    }
    cl_command_queue commands = target.driver().commands.get();
    check_status(clEnqueueNDRangeKernel(commands, objects_->kernel.get(), global.size(), nullptr, global.data(),
                                        local.empty() ? nullptr : local.data(), 0, nullptr,
                                        timed_command(target, name_).event()),
                 "launching a kernel");
    target.note_command();
    ++counters.kernels_launched;
    if (log_enabled()) log_line(fmt::format("launched {}", name_));
    if (objects_->unsaved.get() == nullptr) return;
    target.finish();
    store(target.device());
}

}  // namespace lazy::detail
