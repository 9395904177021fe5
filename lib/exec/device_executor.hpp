#pragma once

#include "lib/algorithms/executor.hpp"
#include "lib/runtime/queue.hpp"

namespace lazy::detail {

/// The executor that does the work, on the queue that evaluating some operands would use. One that is made
/// where the host is forced lowers for the host.
class device_executor final : public executor {
public:
    explicit device_executor(const node_list& operands);

    const device_traits& traits() const override { return traits_; }
    bool is_host() const override { return is_host_; }
    node_ref allocate(dtype type, const shape& extents) override;
    node_ref allocate_zeros(type_id type, std::int64_t count) override;
    void launch(const node_list& roots, keep_held policy) override;
    node_list call(const library_call& wanted, const node_list& inputs, std::span<const result_spec> results) override;
    void read(const node_ref& stored, std::span<std::byte> bytes) override;

    hardware& device() const { return queue_.device(); }
    /// A stored copy of `bytes`, with one axis.
    node_ref upload(type_id type, std::span<const std::byte> bytes);

private:
    queue& queue_;
    bool is_host_;
    device_traits traits_;
};

}  // namespace lazy::detail
