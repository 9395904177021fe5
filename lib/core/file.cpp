#include "lib/core/file.hpp"

#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include <fmt/format.h>

namespace lazy::detail {

void check_system_call(long result) {
    if (result < 0) throw std::system_error(errno, std::generic_category());
}

file::file(int descriptor) : descriptor_(descriptor) { check_system_call(descriptor); }

file::~file() {
    if (descriptor_ >= 0) close(descriptor_);
}

struct stat file::status() const {
    struct stat result {};
    check_system_call(fstat(descriptor_, &result));
    return result;
}

std::size_t file::read(std::span<std::byte> bytes) const {
    std::size_t done = 0;
    while (done < bytes.size()) {
        const ssize_t count = ::read(descriptor_, bytes.data() + done, bytes.size() - done);
        if (count == 0) break;
        if (count < 0 && errno == EINTR) continue;
        check_system_call(count);
        done += static_cast<std::size_t>(count);
    }
    return done;
}

void file::write(std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
        if (count < 0 && errno == EINTR) continue;
        check_system_call(count);
        bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
}

std::string unique_token() {
    std::random_device source;
    return fmt::format("{:08x}{:08x}", source(), source());
}

}  // namespace lazy::detail
