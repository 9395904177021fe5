#include "lib/core/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <system_error>

#include <lazy_array/error.hpp>

#include "lib/core/blocked_signals.hpp"

namespace lazy::detail {
namespace {

std::string find_own_folder() {
    Dl_info symbol;
    link_map* object = nullptr;
    dladdr1(reinterpret_cast<void*>(&find_own_folder), &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
    const bool is_program = object == nullptr || object->l_name[0] == '\0';
    std::error_code ignored;
    return std::filesystem::canonical(is_program ? "/proc/self/exe" : object->l_name, ignored).parent_path();
}

/// The loader's path may be relative, so it is resolved before the application can change its working directory.
[[maybe_unused]] const std::string& resolved_at_load = own_folder();

void* open_library(const std::string& path) { return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL); }

}  // namespace

const std::string& own_folder() {
    static const auto* const folder = new std::string(find_own_folder());
    return *folder;
}

shared_library::shared_library(const std::string& file, const std::string& folder) {
    // OpenBLAS starts its threads as it is loaded, and they must not take the program's signals.
    const blocked_signals inherited;
    // A wheel's copy has a name of its own. The shim links with it, and `dlsym` searches what a library links with.
    handle_ = open_library(own_folder() + "/shim-" + file);
    if (handle_ == nullptr) handle_ = open_library(file);
    if (handle_ != nullptr) return;
    failure_ = dlerror();
    if (!folder.empty()) handle_ = open_library(folder + "/" + file);
}

void* shared_library::find(const char* name) const {
    if (handle_ == nullptr) throw error(failure_);
    void* const found = dlsym(handle_, name);
    if (found == nullptr) throw error(std::string("a library lacks the function ") + name);
    return found;
}

}  // namespace lazy::detail
