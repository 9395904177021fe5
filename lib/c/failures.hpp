#pragma once

#include <lazy_array/lazy_array.h>

namespace lazy::detail {

struct failure {
    lazy_status status;
    const char* message;
};

/// What the exception that is being handled stands for. The message lasts as long as it does.
failure current_failure() noexcept;

}  // namespace lazy::detail
