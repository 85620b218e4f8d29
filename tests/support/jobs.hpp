// The few kernels and pipelines that the tests of queues and graphs share, each compiled once.
#pragma once

#include <weft/weft.hpp>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <numeric>
#include <vector>

#include "harness.hpp"

namespace tests {
using int_slice = weft::buffer_slice<int>;

/// `a[i] = 2 * a[i] + offset`
extern const weft::any_kernel<weft::inout<int>, weft::arg<int>> twice_plus;
/// `to[i] = from[i + 1]` for `size` threads, wrapping at `size`
extern const weft::any_kernel<weft::in<int>, weft::out<int>, weft::arg<int>> rotate;
/// `to[i] = i` where `a[i]` is odd, and then `to[i] += b[i]`
extern const weft::any_kernel<weft::in<int>, weft::in<int>, weft::inout<int>> mark_odd;

/// `to[i] = from[i] * factor + i`
weft::plan<std::size_t> scaled(const int_slice& from, const weft::param<int>& factor, const int_slice& to);
weft::plan<std::size_t> odd_ones(const int_slice& from, const int_slice& to);
/// The sum of `dividend / x`, and the greatest x.
weft::plan<std::tuple<std::int64_t, std::optional<int>>> quotients(int dividend, const int_slice& from);

inline int_slice numbers(std::size_t size, int first = 0) {
  weft::buffer<int> made(size);
  const std::span<int> values = made.write();
  std::iota(values.begin(), values.end(), first);
  return made.slice(0, size);
}

inline std::vector<int> values_of(const int_slice& array) {
  const std::span<const int> values = array.read();
  return {values.begin(), values.end()};
}

/// Holds threads back until it is opened. The limit only turns a hang into a failure.
class gate {
 public:
  void open() {
    const std::lock_guard lock(mutex_);
    is_open_ = true;
    opened_.notify_all();
  }
  bool pass() {
    std::unique_lock lock(mutex_);
    return opened_.wait_for(lock, std::chrono::minutes(2), [&] { return is_open_; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable opened_;
  bool is_open_ = false;
};

/// An event that is done only once it is told to be, so that work can pile up behind it.
class hold {
 public:
  hold() {
    graph_.host([this] { gate_.pass(); });
    held = graph_.run();
  }
  hold(const hold&) = delete;
  hold& operator=(const hold&) = delete;
  ~hold() { release(); }

  void release() { gate_.open(); }

  weft::event held;

 private:
  gate gate_;
  weft::graph graph_;
};
}  // namespace tests
