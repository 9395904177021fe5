#include "lib/core/shared_library.hpp"

#include <dlfcn.h>

#include <lazy_array/error.hpp>

#include "lib/core/blocked_signals.hpp"

namespace lazy::detail {

shared_library::shared_library(const std::string& file, const std::string& folder) {
    // OpenBLAS starts its threads as it is loaded, and they must not take the program's signals.
    const blocked_signals inherited;
    handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    failure_ = dlerror();
    if (!folder.empty()) handle_ = dlopen((folder + "/" + file).c_str(), RTLD_NOW | RTLD_LOCAL);
}

void* shared_library::find(const char* name) const {
    if (handle_ == nullptr) throw error(failure_);
    void* const found = dlsym(handle_, name);
    if (found == nullptr) throw error(std::string("a library lacks the function ") + name);
    return found;
}

}  // namespace lazy::detail
