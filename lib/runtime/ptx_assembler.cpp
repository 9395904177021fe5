#include "lib/runtime/ptx_assembler.hpp"

#include <array>
#include <memory>
#include <vector>

#include <fmt/format.h>
#include <lazy_array/error.hpp>

#include "lib/cache/store.hpp"
#include "lib/core/log.hpp"
#include "lib/core/settings.hpp"
#include "lib/core/shared_library.hpp"

namespace lazy::detail {
namespace {

using bytes = std::vector<unsigned char>;

/// Calls a function of the CUDA driver, whose header is not needed: each argument must have its parameter's type.
template <class... Arguments>
int try_cuda(const char* name, Arguments... arguments) {
    static const auto* const driver = new shared_library("libcuda.so.1", "");
    if (!*driver) throw device_error(driver->failure());
    return reinterpret_cast<int (*)(Arguments...)>(driver->find(name))(arguments...);
}

template <class... Arguments>
void cuda(const char* name, Arguments... arguments) {
    if (const int status = try_cuda(name, arguments...); status != 0) {
        throw device_error(fmt::format("{} gave error {}", name, status));
    }
}

/// For the GPU whose context is given. The calling thread's own context is current again afterwards.
bytes assemble(void* context, bytes ptx) {
    constexpr int ptx_input = 1;
    cuda("cuCtxPushCurrent_v2", context);
    const auto pop = [](void* pushed) { try_cuda("cuCtxPopCurrent_v2", &pushed); };
    const std::unique_ptr<void, decltype(pop)> current(context, pop);

    void* linker = nullptr;
    cuda("cuLinkCreate_v2", 0U, nullptr, nullptr, &linker);
    const auto destroy = [](void* made) { try_cuda("cuLinkDestroy", made); };
    const std::unique_ptr<void, decltype(destroy)> owner(linker, destroy);

    ptx.push_back('\0');
    cuda("cuLinkAddData_v2", linker, ptx_input, ptx.data(), ptx.size(), "kernel", 0U, nullptr, nullptr);
    unsigned char* code = nullptr;
    std::size_t size = 0;
    cuda("cuLinkComplete", linker, &code, &size);
    return {code, code + size};
}

bool is_machine_code(const bytes& binary) {
    return std::string_view(reinterpret_cast<const char*>(binary.data()), binary.size()).starts_with("\177ELF");
}

}  // namespace

ptx_assembler::~ptx_assembler() {
    if (context_ != nullptr) try_cuda("cuDevicePrimaryCtxRelease_v2", cuda_device_);
}

/// Any GPU of the same model will do, as it does for a cache entry.
void ptx_assembler::open() {
    int count = 0;
    cuda("cuInit", 0U);
    cuda("cuDeviceGetCount", &count);
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        std::array<char, 256> name{};
        cuda("cuDeviceGet", &cuda_device_, ordinal);
        cuda("cuDeviceGetName", name.data(), static_cast<int>(name.size()) - 1, cuda_device_);
        if (name.data() == device_.name) return cuda("cuDevicePrimaryCtxRetain", &context_, cuda_device_);
    }
    throw device_error(fmt::format("CUDA has no device called {}", device_.name));
}

void ptx_assembler::finish_entry(const kernel_source& source) {
    if (!device_.traits().is_nvidia || !source.is_generated || !is_switched_on("LAZY_ARRAY_NVIDIA_CUBIN")) return;
    const cache_key key{source.text, device_.build_options, device_.identity};
    const std::optional<bytes> ptx = load_binary(key);
    if (!ptx || is_machine_code(*ptx)) return;
    try {
        if (context_ == nullptr) open();
        store_binary(key, assemble(context_, *ptx));
        if (program::load(device_, source)) return;
        store_binary(key, *ptx);
        throw device_error("OpenCL rejects its machine code");
    } catch (const error& failure) {
        if (log_enabled()) log_line(fmt::format("{} stays in the cache as PTX: {}", source.name, failure.what()));
    }
}

}  // namespace lazy::detail
