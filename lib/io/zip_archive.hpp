#pragma once

#include <memory>

#include "lib/core/file.hpp"

struct zip;

namespace lazy::detail {

struct discard_archive {
    void operator()(zip* archive) const noexcept;
};
using zip_archive = std::unique_ptr<zip, discard_archive>;

/// The ZIP archive in `input`, which `zip_close` writes with its changes to `output`. Either may be null; both must
/// outlive the archive. Throws `io_error`.
zip_archive open_zip(const file* input, const file* output);

}  // namespace lazy::detail
