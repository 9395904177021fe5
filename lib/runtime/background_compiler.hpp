#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "lib/core/file.hpp"
#include "lib/runtime/program.hpp"

// Compiling into the disk cache without waiting. The worker is a process, so an exit need not wait for it, a driver's
// crash cannot reach the application, and a program that ends before its kernels are built still gets them next time.
namespace lazy::detail {

/// One message to the worker.
struct compile_job {
    std::string device_identity;
    std::string cache_dir;
    std::int64_t cache_limit = 0;
    kernel_source source;

    std::string to_message() const;
    static compile_job from_message(std::string_view message);
};
inline constexpr std::size_t longest_compile_message = 192 << 10;

/// The worker answers each job, in order, with one of these or with the cause of a failure.
namespace compile_report {
inline constexpr std::string_view compiled = "compiled";
inline constexpr std::string_view found = "found";
}  // namespace compile_report

class background_compiler {
public:
    /// The one of this process.
    static background_compiler& get();

    enum class progress : std::uint8_t {
        /// The worker has too much to do, so ask again.
        postponed,
        started,
        stored,
        /// It has been reported.
        failed,
        /// There is no worker, or no cache to hand the kernel over in.
        impossible,
    };
    using ticket = std::shared_ptr<const std::atomic<progress>>;

    ticket start(const hardware& device, const kernel_source& source);
    /// Brings the tickets up to date. Neither of these waits for a compile.
    void poll();

private:
    progress send(const std::string& message);
    void start_worker();
    void read_reports();
    void finish_first(std::string_view report);

    std::mutex mutex_;
    std::optional<file> channel_;
    std::deque<std::pair<std::shared_ptr<std::atomic<progress>>, std::string>> unanswered_;
    bool has_reported_ = false;
};

}  // namespace lazy::detail
