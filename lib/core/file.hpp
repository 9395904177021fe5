#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <span>
#include <string>
#include <utility>

namespace lazy::detail {

/// An open file or directory. Failures throw `std::system_error`.
class file {
public:
    /// Takes over what `open` or `openat` has just returned, and throws if that was a failure.
    explicit file(int descriptor);
    file(file&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    file& operator=(file&&) = delete;
    ~file();

    int descriptor() const noexcept { return descriptor_; }
    struct stat status() const;
    /// Fills `bytes`, stopping short only at the end of the file. Returns how many were read.
    std::size_t read(std::span<std::byte> bytes) const;
    void write(std::span<const std::byte> bytes) const;

private:
    int descriptor_;
};

/// Throws `errno` as a `std::system_error` if a system call's result is negative.
void check_system_call(long result);

/// 16 hexadecimal digits that no other thread or process is using for a temporary name.
std::string unique_token();

}  // namespace lazy::detail
