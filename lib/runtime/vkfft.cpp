// VkFFT's own way to save binaries takes them for text, which PoCL's are not. But it is all in one header, so its calls
// for programs and launches are redirected here, and its kernels go through our cache like any others.
#include "lib/runtime/vkfft.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <clocale>
#include <deque>
#include <exception>
#include <utility>

#include <lazy_array/error.hpp>

namespace lazy::detail {
namespace {

/// What VkFFT gets as a program, and as its kernel.
struct kernel_record {
    std::size_t number;
    std::string source;
    std::string name = {};
    std::vector<std::vector<std::byte>> arguments = {};
};

bool is_gpu(cl_device_id device) {
    cl_device_type type = 0;
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
    return (type & CL_DEVICE_TYPE_GPU) != 0;
}

/// Without tables, VkFFT takes `native_sin`, whose accuracy is the driver's affair. A CPU has no fast sine anyway.
bool has_good_fast_sine(cl_device_id device) {
    constexpr cl_uint nvidia = 0x10DE;
    constexpr cl_uint amd = 0x1002;
    cl_uint vendor = 0;
    clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, nullptr);
    return is_gpu(device) && (vendor == nvidia || vendor == amd);
}

/// Whether a real transform is a complex one of half the length and one more pass. VkFFT 1.3 has its own name for that.
template <class Plan>
bool is_halved(const Plan& plan) {
    if constexpr (requires { plan.bigSequenceEvenR2C; }) {
        return plan.bigSequenceEvenR2C != 0;
    } else {
        return plan.multiUploadR2C != 0;
    }
}

template <class T>
void cap(void* number, T most) {
    *static_cast<T*>(number) = std::min(*static_cast<T*>(number), most);
}

/// Lives during a call into VkFFT.
class redirection {
public:
    redirection(std::deque<kernel_record>& kernels, cl_command_queue commands, const vkfft_launcher& launch)
        : kernels_(kernels), commands_(commands), launch_(launch), outer_locale_(uselocale(plain_locale())) {
        active = this;
    }
    redirection(const redirection&) = delete;
    redirection& operator=(const redirection&) = delete;
    ~redirection() {
        active = nullptr;
        uselocale(outer_locale_);
    }

    void check(int status, const transform_spec& spec) const {
        if (failure_) std::rethrow_exception(failure_);
        if (status != 0)
            throw device_error("VkFFT failed with status " + std::to_string(status) + " in " + to_string(spec));
    }

    static cl_program create_program(const char* source, cl_int* status) {
        *status = CL_SUCCESS;
        std::deque<kernel_record>& kernels = active->kernels_;
        return reinterpret_cast<cl_program>(&kernels.emplace_back(kernel_record{kernels.size(), source}));
    }

    static cl_kernel create_kernel(cl_program program, const char* name, cl_int* status) {
        *status = CL_SUCCESS;
        reinterpret_cast<kernel_record*>(program)->name = name;
        return reinterpret_cast<cl_kernel>(program);
    }

    static cl_int set_argument(cl_kernel kernel, cl_uint position, std::size_t size, const void* value) {
        auto& arguments = reinterpret_cast<kernel_record*>(kernel)->arguments;
        if (arguments.size() <= position) arguments.resize(position + 1);
        const auto* const bytes = static_cast<const std::byte*>(value);
        arguments[position].assign(bytes, bytes + size);
        return CL_SUCCESS;
    }

    /// A failure is kept until VkFFT returns, since an exception would leak what it holds.
    static cl_int launch(cl_kernel kernel, cl_uint rank, const std::size_t* global, const std::size_t* local) {
        const kernel_record& record = *reinterpret_cast<kernel_record*>(kernel);
        try {
            if (!active->failure_) {
                active->launch_(
                    {record.name, record.source, record.number, record.arguments, {global, rank}, {local, rank}});
            }
        } catch (...) {
            active->failure_ = std::current_exception();
        }
        return CL_SUCCESS;
    }

    /// VkFFT fills its tables on a queue of its own, which must be the one that the launches go to.
    static cl_command_queue share_queue(cl_int* status) {
        *status = clRetainCommandQueue(active->commands_);
        return active->commands_;
    }

    /// A CPU offers work-groups so large that VkFFT's kernels would overflow the stacks of its threads.
    static cl_int describe_device(cl_device_id device, cl_device_info question, std::size_t size, void* answer) {
        const cl_int status = clGetDeviceInfo(device, question, size, answer, nullptr);
        if (is_gpu(device)) return status;
        if (question == CL_DEVICE_LOCAL_MEM_SIZE) cap<cl_ulong>(answer, 64 << 10);
        if (question == CL_DEVICE_MAX_WORK_GROUP_SIZE) cap<std::size_t>(answer, 1024);
        return status;
    }

    static cl_int succeed() { return CL_SUCCESS; }
    static char* keep_locale() { return nullptr; }

private:
    static locale_t plain_locale() {
        static const locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);
        return locale;
    }

    static inline thread_local redirection* active = nullptr;

    std::deque<kernel_record>& kernels_;
    cl_command_queue commands_;
    const vkfft_launcher& launch_;
    locale_t outer_locale_;
    std::exception_ptr failure_;
};

}  // namespace
}  // namespace lazy::detail

#define clCreateProgramWithSource(context, count, texts, lengths, status) \
    lazy::detail::redirection::create_program(*(texts), status)
#define clBuildProgram(...) lazy::detail::redirection::succeed()
#define clCreateKernel lazy::detail::redirection::create_kernel
#define clSetKernelArg lazy::detail::redirection::set_argument
#define clEnqueueNDRangeKernel(commands, kernel, rank, offset, global, local, ...) \
    lazy::detail::redirection::launch(kernel, rank, global, local)
#define clReleaseKernel(kernel) lazy::detail::redirection::succeed()
#define clReleaseProgram(program) lazy::detail::redirection::succeed()
#define clCreateCommandQueue(context, device, properties, status) lazy::detail::redirection::share_queue(status)
#define clGetDeviceInfo(device, question, size, answer, written) \
    lazy::detail::redirection::describe_device(device, question, size, answer)
// It would change the locale of the whole process while it writes source.
#define setlocale(category, name) lazy::detail::redirection::keep_locale()

#define VKFFT_BACKEND 3
#include <vkFFT.h>

namespace lazy::detail {

class vkfft_plan final : public transform_plan {
public:
    vkfft_plan(const transform_spec& spec, cl_command_queue commands, const vkfft_launcher& launch);
    ~vkfft_plan() override;

    void run(cl_mem input, cl_mem output, const vkfft_allocator& allocate, const vkfft_launcher& launch) override;

private:
    struct state;
    std::unique_ptr<state> state_;
};

/// VkFFT keeps pointers to these members.
struct vkfft_plan::state {
    VkFFTConfiguration configuration();
    VkFFTPlan& steps() const {
        return *(spec.is_inverse ? application.localFFTPlan_inverse : application.localFFTPlan);
    }
    /// The inverse of a real transform runs from `buffer` to `inputBuffer`.
    bool runs_backwards() const { return spec.is_real && spec.is_inverse; }

    transform_spec spec;
    cl_command_queue commands = nullptr;
    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_mem buffer = nullptr;
    cl_mem input_buffer = nullptr;
    std::uint64_t buffer_bytes = 0;
    std::uint64_t input_bytes = 0;
    std::deque<kernel_record> kernels = {};
    VkFFTApplication application = {};
};

VkFFTConfiguration vkfft_plan::state::configuration() {
    clGetCommandQueueInfo(commands, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
    clGetCommandQueueInfo(commands, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);

    const std::uint64_t line_bytes = spec.outer * spec.inner * (spec.is_double ? sizeof(double) : sizeof(float));
    buffer_bytes = 2 * line_bytes * (spec.is_real ? spec.length / 2 + 1 : spec.length);
    input_bytes = spec.is_real ? line_bytes * spec.length : buffer_bytes;

    VkFFTConfiguration wanted = {};
    wanted.device = &device;
    wanted.context = &context;
    wanted.FFTdim = spec.inner > 1 ? 2 : 1;
    wanted.size[0] = spec.inner;
    wanted.size[wanted.FFTdim - 1] = spec.length;
    wanted.omitDimension[0] = spec.inner > 1;
    wanted.numberBatches = spec.outer;
    wanted.doublePrecision = spec.is_double;
    wanted.normalize = spec.divides;
    wanted.makeInversePlanOnly = spec.is_inverse;
    wanted.makeForwardPlanOnly = !spec.is_inverse;
    wanted.buffer = &buffer;
    wanted.bufferSize = &buffer_bytes;
    wanted.isInputFormatted = 1;
    wanted.inputBuffer = &input_buffer;
    wanted.inputBufferSize = &input_bytes;
    wanted.inputBufferStride[0] = wanted.size[0];
    wanted.performR2C = spec.is_real;
    wanted.inverseReturnToInputBuffer = runs_backwards();
    // Two real rows taken as one complex row would share their NaNs and their rounding errors.
    wanted.disableMergeSequencesR2C = 1;
    wanted.useLUT = !has_good_fast_sine(device);
    return wanted;
}

vkfft_plan::vkfft_plan(const transform_spec& spec, cl_command_queue commands, const vkfft_launcher& launch)
    : state_(new state{spec, commands}) {
    // With small factors, the only tables that kernels fill are those of the inner axis, which nothing reads.
    const vkfft_launcher skip = [](const vkfft_launch& /*unused*/) {};
    const redirection redirected(state_->kernels, commands, has_small_factors(spec.length) ? skip : launch);
    VkFFTApplication& application = state_->application;
    const VkFFTResult status = initializeVkFFT(&application, state_->configuration());
    try {
        redirected.check(status, spec);
    } catch (...) {
        if (status == VKFFT_SUCCESS) deleteVkFFT(&application);
        throw;
    }
    // Scratch memory is as large as the array, so it comes from the pool for each run.
    if (application.configuration.allocateTempBuffer != 0)
        clReleaseMemObject(std::exchange(*application.configuration.tempBuffer, nullptr));
}

vkfft_plan::~vkfft_plan() { deleteVkFFT(&state_->application); }

void vkfft_plan::run(cl_mem input, cl_mem output, const vkfft_allocator& allocate, const vkfft_launcher& launch) {
    const redirection redirected(state_->kernels, state_->commands, launch);
    VkFFTApplication& application = state_->application;
    const VkFFTConfiguration& chosen = application.configuration;
    const bool has_scratch = state_->steps().numAxisUploads[chosen.FFTdim - 1] > 1;
    // A long inverse real transform works in its input.
    if (input != nullptr && state_->runs_backwards() && (has_scratch || is_halved(state_->steps()))) {
        cl_mem copy = allocate(static_cast<std::int64_t>(state_->buffer_bytes));
        redirected.check(
            clEnqueueCopyBuffer(state_->commands, input, copy, 0, 0, state_->buffer_bytes, 0, nullptr, nullptr),
            state_->spec);
        input = copy;
    }
    state_->input_buffer = state_->runs_backwards() ? output : input;
    state_->buffer = state_->runs_backwards() ? input : output;
    if (has_scratch) {
        *chosen.tempBuffer =
            allocate(static_cast<std::int64_t>(chosen.FFTdim > 1 ? state_->buffer_bytes : *chosen.tempBufferSize));
    }
    VkFFTLaunchParams parameters = {};
    parameters.commandQueue = &state_->commands;
    const VkFFTResult status = VkFFTAppend(&application, state_->spec.is_inverse ? 1 : -1, &parameters);
    if (has_scratch) *chosen.tempBuffer = nullptr;
    redirected.check(status, state_->spec);
}

std::unique_ptr<transform_plan> make_vkfft_plan(const transform_spec& spec, cl_command_queue commands,
                                                const vkfft_launcher& launch) {
    return std::make_unique<vkfft_plan>(spec, commands, launch);
}

}  // namespace lazy::detail
