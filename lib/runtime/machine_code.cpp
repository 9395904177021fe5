#include "lib/runtime/machine_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <vector>

#include <lazy_array/error.hpp>

#include "lib/cache/store.hpp"
#include "lib/core/log.hpp"
#include "lib/core/shared_library.hpp"

namespace lazy::detail {
namespace {

/// Calls a function of the assembler, whose header is not needed: each argument must have its parameter's type.
template <class... Arguments>
void call_assembler(const char* name, Arguments... arguments) {
    static const auto* const assembler = new shared_library("libnvidia-ptxjitcompiler.so.1", "");
    if (!*assembler) throw device_error(assembler->failure());
    if (const int status = reinterpret_cast<int (*)(Arguments...)>(assembler->find(name))(arguments...); status != 0)
        throw device_error(fmt::format("{} gave error {}", name, status));
}

/// For the processor that the PTX names, which is the device's own.
std::vector<unsigned char> assemble(const std::string& ptx) {
    constexpr std::string_view mark = ".target ";
    const std::size_t start = ptx.find(mark);
    if (start == std::string::npos) throw device_error("the binary is no PTX");
    const std::size_t end = ptx.find_first_of(",\n", start);
    const std::string option = "--gpu-name=" + ptx.substr(start + mark.size(), end - start - mark.size());
    const char* const options[] = {option.c_str()};

    void* compiler = nullptr;
    call_assembler("nvPTXCompilerCreate", &compiler, ptx.size(), ptx.c_str());
    const auto destroy = [](void* made) { call_assembler("nvPTXCompilerDestroy", &made); };
    const std::unique_ptr<void, decltype(destroy)> owner(compiler, destroy);
    call_assembler("nvPTXCompilerCompile", compiler, 1, +options);
    std::size_t size = 0;
    call_assembler("nvPTXCompilerGetCompiledProgramSize", compiler, &size);
    std::vector<unsigned char> code(size);
    call_assembler("nvPTXCompilerGetCompiledProgram", compiler, static_cast<void*>(code.data()));
    return code;
}

}  // namespace

bool takes_machine_code(const hardware& device, const kernel_source& source) {
    return device.traits().is_nvidia && source.is_generated;
}

std::string machine_code_options(const hardware& device) { return device.build_options + " (machine code)"; }

void store_machine_code(const hardware& device, const kernel_source& source) {
    if (!takes_machine_code(device, source)) return;
    const std::string options = machine_code_options(device);
    const cache_key key{source.text, options, device.identity};
    if (load_binary(key)) return;
    const auto ptx = load_binary({source.text, device.build_options, device.identity});
    try {
        if (ptx) store_binary(key, assemble({ptx->begin(), std::ranges::find(*ptx, 0)}));
    } catch (const error& failure) {
        if (log_enabled()) log_line(fmt::format("{} stays in the cache as PTX: {}", source.name, failure.what()));
    }
}

}  // namespace lazy::detail
