#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <new>
#include <utility>

namespace lazy::detail {
namespace sealed {

/// A vector whose first N elements need no allocation, which keeps building a node to one allocation.
template <class T, std::size_t N>
class small_vector {
public:
    using value_type = T;
    using iterator = T*;
    using const_iterator = const T*;

    small_vector() noexcept {}  // NOLINT(modernize-use-equals-default): leaves the inline bytes unset
    small_vector(std::size_t count, const T& value) { resize(count, value); }
    small_vector(std::initializer_list<T> values) { append(values); }
    small_vector(const small_vector& other) { append(other); }
    small_vector(small_vector&& other) noexcept { take(other); }
    small_vector& operator=(const small_vector& other) {
        if (this != &other) {
            clear();
            append(other);
        }
        return *this;
    }
    small_vector& operator=(small_vector&& other) noexcept {
        if (this != &other) {
            release();
            take(other);
        }
        return *this;
    }
    ~small_vector() { release(); }

    std::size_t size() const noexcept { return size_; }
    bool empty() const noexcept { return size_ == 0; }
    T* data() noexcept { return data_; }
    const T* data() const noexcept { return data_; }
    T* begin() noexcept { return data_; }
    T* end() noexcept { return data_ + size_; }
    const T* begin() const noexcept { return data_; }
    const T* end() const noexcept { return data_ + size_; }
    T& operator[](std::size_t i) noexcept { return data_[i]; }
    const T& operator[](std::size_t i) const noexcept { return data_[i]; }
    T& front() noexcept { return data_[0]; }
    const T& front() const noexcept { return data_[0]; }
    T& back() noexcept { return data_[size_ - 1]; }
    const T& back() const noexcept { return data_[size_ - 1]; }

    void push_back(T value) {
        if (size_ == capacity_) grow();
        new (data_ + size_++) T(std::move(value));
    }
    void pop_back() noexcept { data_[--size_].~T(); }
    void clear() noexcept {
        while (size_ > 0) pop_back();
    }
    void resize(std::size_t count, const T& value = T()) {
        while (size_ > count) pop_back();
        while (size_ < count) push_back(value);
    }
    template <class Range>
    void append(const Range& values) {
        for (const auto& value : values) push_back(value);
    }
    void insert_at(std::size_t position, T value) {
        push_back(std::move(value));
        for (std::size_t i = size_ - 1; i > position; --i) std::swap(data_[i], data_[i - 1]);
    }
    void erase_at(std::size_t position) {
        for (std::size_t i = position; i + 1 < size_; ++i) data_[i] = std::move(data_[i + 1]);
        pop_back();
    }

    friend bool operator==(const small_vector& a, const small_vector& b) {
        if (a.size_ != b.size_) return false;
        for (std::size_t i = 0; i < a.size_; ++i) {
            if (!(a[i] == b[i])) return false;
        }
        return true;
    }

private:
    T* inline_data() noexcept { return reinterpret_cast<T*>(inline_); }

    void release() noexcept {
        clear();
        if (capacity_ > N) ::operator delete(data_);
        data_ = inline_data();
        capacity_ = N;
    }
    void take(small_vector& other) noexcept {
        if (other.capacity_ > N) {
            data_ = std::exchange(other.data_, other.inline_data());
            capacity_ = std::exchange(other.capacity_, N);
            size_ = std::exchange(other.size_, 0);
            return;
        }
        for (T& value : other) new (data_ + size_++) T(std::move(value));
        other.clear();
    }
    [[gnu::noinline]] void grow() {
        const std::uint32_t size = size_;
        const std::uint32_t capacity = 2 * capacity_;
        T* larger = static_cast<T*>(::operator new(capacity * sizeof(T)));
        for (std::size_t i = 0; i < size; ++i) new (larger + i) T(std::move(data_[i]));
        release();
        data_ = larger;
        size_ = size;
        capacity_ = capacity;
    }

    alignas(T) std::byte inline_[N * sizeof(T)];  // NOLINT(bugprone-sizeof-expression): T may be a pointer
    T* data_ = inline_data();
    std::uint32_t size_ = 0;
    std::uint32_t capacity_ = N;
};

}  // namespace sealed
using sealed::small_vector;

}  // namespace lazy::detail
