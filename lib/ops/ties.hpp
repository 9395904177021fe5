#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

#include <lazy_array/detail/access.hpp>

// How selections and aliases find the array that they are parts of, which may move or die before them.
// docs/architecture.md draws these states and transitions under the same names.
namespace lazy::detail {

/// A counted reference to a tie.
class tie_ref {
public:
    explicit tie_ref(tie* target) noexcept;
    tie_ref(const tie_ref& other) noexcept : tie_ref(other.target_) {}
    tie_ref(tie_ref&& other) noexcept : target_(other.release()) {}
    tie_ref& operator=(const tie_ref&) = delete;
    ~tie_ref();

    tie* operator->() const noexcept { return target_; }
    /// Gives the reference up without counting it down.
    tie* release() noexcept { return std::exchange(target_, nullptr); }

private:
    tie* target_;
};

struct part_path {
    tie_ref source;
    small_vector<access_step, 1> steps;
};

/// What the parts of one array hold in place of its address.
class tie {
public:
    enum class state : std::uint8_t {
        /// The array lives, and holds this tie.
        attached,
        /// The array is gone or has another shape, and the tie keeps its last value for the aliases.
        orphaned,
        /// The array is gone, and no alias wanted its value.
        cut,
        /// It stands for a part of what another tie leads to, and counts as an alias of that.
        forwarding,
    };

    explicit tie(handle& array) : owner_(&array) {}
    explicit tie(part_path part) { forward(std::move(part)); }

    state current() const noexcept;
    bool has_aliases() const noexcept { return aliases_ > 0; }
    /// The whole array that writes go to, or null if the tie is cut.
    handle* array() noexcept;
    /// Where a forwarding tie leads; null in the other states.
    const part_path* part() const noexcept { return part_ ? &*part_ : nullptr; }

    /// Stays attached, to the array's new address.
    void follow(handle& array) noexcept { owner_ = &array; }
    /// From attached to orphaned if there are aliases to leave the value to, and else to cut.
    void abandon(node* last_value) noexcept;
    /// From attached to forwarding.
    void forward(part_path part) noexcept;

    /// Counts one reference down, and destroys the ties that nothing else holds. Takes null too.
    static void drop(tie* target) noexcept;

private:
    friend class tie_ref;

    std::atomic<int> references_{1};
    std::atomic<int> aliases_{0};
    handle* owner_ = nullptr;
    std::optional<handle> orphan_;
    std::optional<part_path> part_;
};

}  // namespace lazy::detail
