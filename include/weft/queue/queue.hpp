#pragma once

#include <weft/query/arrays.hpp>
#include <weft/queue/copy.hpp>
#include <weft/queue/errand.hpp>
#include <weft/queue/event.hpp>

#include <span>

namespace weft::detail {
template <class Result>
class plan_task final : public std::conditional_t<std::is_void_v<Result>, task, valued_task<Result>> {
 public:
  plan_task(plan<Result>&& work, device fallback)
      : runner_(plan_access::runner_of(work)), work_(errand::of(plan_access::take_work(work), fallback)) {
    work_.freeze_parameters();
    this->where = work_.where();
    if (work_.kernel && this->where.what == venue::compute &&
        can_chain(work_.kernel->work, this->where.device->facts()))
      this->link = &work_.kernel->work;
  }

  void add_uses(std::vector<use>& all) const { work_.add_uses(all); }

  void run() override {
    decide(work_);
    this->where = work_.where();
    this->timed(driver_at(work_.place()), [&] {
      if constexpr (std::is_void_v<Result>) runner_(work_.bound<bound_launch>());
      else this->result = runner_(work_.bound<bound_job>());
    });
  }
  void release() override { work_.let_go(); }
  void prefetch() const override { work_.prefetch(); }
  [[nodiscard]] std::string name() const override { return work_.name(); }

 private:
  decltype(plan_access::runner_of(std::declval<plan<Result>&>())) runner_;
  errand work_;
};

class copy_task final : public task {
 public:
  copy_task(const char* verb, array_ref from, array_ref to, accelerator* target)
      : verb_(verb), from_(std::move(from)), to_(std::move(to)) {
    if (from_.size != to_.size)
      fail("a queued ", verb, " has ", from_.size, " elements and room for ", to_.size,
           "; make them equal, with slice for a buffer");
    if (overlap(from_, to_)) fail("the two sides of a queued ", verb, " overlap");
    where = {venue::transfer, target};
  }

  [[nodiscard]] std::array<use, 2> uses() const {
    return {use{&from_, false, false}, {&to_, true, is_replaced_by(to_, to_.size)}};
  }

  /// With no one device to go to, a buffer stays where it is.
  void run() override {
    if (from_.size == 0) return;
    driver* target = where.device != nullptr ? where.device->own_driver() : nullptr;
    if (where.device != nullptr && target == nullptr && to_.backing != nullptr) target = to_.backing->home();
    const array_copy copy(from_, to_, target);
    timed(copy.device(), copy);
  }
  void release() override { from_ = to_ = borrowed_array(nullptr, 0, 1); }
  [[nodiscard]] std::string name() const override { return concat(verb_, " of ", from_.bytes(), " bytes"); }

 private:
  const char* verb_;
  array_ref from_, to_;
};

template <class T>
concept stored_array = is_buffer<std::remove_cvref_t<T>>;
template <class T>
concept host_array = array_like<T> && !stored_array<T>;
}  // namespace weft::detail

namespace weft {
/// Runs work in the background. Work waits for its `after` events, and for earlier work of any queue or graph that
/// writes what it uses, or uses what it writes; all else may run at once. A host range must stay alive and untouched
/// until its event is done.
class queue {
 public:
  /// Plans that name no device run on `target`, and copies put buffers there.
  explicit queue(weft::device target) : device_(target) {}
  queue() : queue(default_device()) {}

  queue(queue&& other) noexcept : device_(other.device_), tasks_(std::exchange(other.tasks_, {})) {}
  queue& operator=(queue&& other) noexcept {
    const queue old(std::move(*this));
    device_ = other.device_;
    tasks_ = std::exchange(other.tasks_, {});
    return *this;
  }

  /// Waits, and throws nothing.
  ~queue() { detail::scheduler::instance().abandon(tasks_); }

  /// Where plans run that name no device.
  [[nodiscard]] weft::device device() const { return device_; }

  /// Returns at once: an `event` for a kernel, and a `value_event` for a pipeline.
  template <class Result>
  auto submit(plan<Result> work, std::span<const event> after = {}) {
    auto next = std::make_shared<detail::plan_task<Result>>(std::move(work), device_);
    thread_local std::vector<detail::use> uses;
    uses.clear();
    next->add_uses(uses);
    detail::scheduler::instance().submit(next, tasks_, after, uses);
    return std::conditional_t<std::is_void_v<Result>, event, value_event<Result>>(std::move(next));
  }

  /// These three copy `from` to `to`; a `slice` gives an offset. Each throws now if the sizes differ or the two
  /// overlap.
  template <detail::host_array From, detail::stored_array To>
  event write(From&& from, To&& to, std::span<const event> after = {}) {
    return transfer("write", std::forward<From>(from), std::forward<To>(to), after);
  }
  template <detail::stored_array From, detail::host_array To>
  event read(From&& from, To&& to, std::span<const event> after = {}) {
    return transfer("read", std::forward<From>(from), std::forward<To>(to), after);
  }
  template <detail::stored_array From, detail::stored_array To>
  event copy(From&& from, To&& to, std::span<const event> after = {}) {
    return transfer("copy", std::forward<From>(from), std::forward<To>(to), after);
  }

  /// Waits for all that has been submitted. Throws the first failure that no wait has thrown yet.
  void wait() const { detail::scheduler::instance().join(tasks_); }

 private:
  template <class From, class To>
  event transfer(const char* verb, From&& from, To&& to, std::span<const event> after) {
    static_assert(std::same_as<detail::item_of<From>, detail::item_of<To>> && detail::writable_array<To>,
                  "A queued copy goes to an array of the same element type that is not const: a buffer, a slice, a "
                  "std::span or a named container.");
    auto next = std::make_shared<detail::copy_task>(verb, detail::readable(std::forward<From>(from)),
                                                    detail::readable(std::forward<To>(to)),
                                                    detail::device_access::accelerator_of(device_));
    detail::scheduler::instance().submit(next, tasks_, after, next->uses());
    return event(std::move(next));
  }

  weft::device device_;
  detail::task_list tasks_;
};
}  // namespace weft
