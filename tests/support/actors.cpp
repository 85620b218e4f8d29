#include "actors.hpp"

#include <thread>

namespace ring_tests {
namespace {
constexpr auto clerk =
    weft::ring_kernel<"clerk">([](weft::actor self, weft::message<numbered> next, weft::outbox<numbered> out,
                                  weft::inout<account> accounts, weft::arg<bool> echoes) {
      const auto senders = weft::cast<int>(accounts.size()) / self.count;
      const auto own =
          weft::if_else(next.sender < senders, self.id * senders + next.sender, next.sender + self.count * senders);
      const auto before = accounts[own];
      accounts[own] = weft::make<account>(before.count + 1, before.sum + next.number, next.number,
                                          before.out_of_order + weft::if_else(next.number > before.last, 0, 1));
      self.if_(echoes, [&] { out.send(weft::make<numbered>(own, next.number)); });
    });

constexpr auto relay = weft::ring_kernel<"relay">(
    [](weft::actor self, weft::message<token> next, weft::outbox<int> out, weft::arg<bool> wraps) {
      self.if_(next.hops == 0, [&] {
        out.send(self.id / next.copies);
        self.return_();
      });
      const auto further = weft::cast<std::int64_t>(self.id) + next.step;
      self.for_(0, next.copies, [&](auto) {
        self.send(weft::if_else(wraps, further % self.count, further),
                  weft::make<token>(next.hops - 1, next.step, next.copies));
      });
    });

constexpr auto forwarder =
    weft::ring_kernel<"forwarder">([](weft::actor self, weft::message<numbered> given, weft::ring_link<numbered> next,
                                      weft::publisher<numbered> news) {
      const auto own = weft::make<numbered>(self.id, given.number);
      self.if_(given.sender >= 0, [&] { next.send(weft::if_else(given.sender == 99, next.count, given.sender), own); })
          .else_([&] { news.publish(weft::make<numbered>(given.sender + 1, given.number)); });
    });
}  // namespace

clerks launch_clerks(const weft::ring_options& options, weft::buffer_slice<account> accounts,
                     const weft::param<bool>& echoes, weft::device target) {
  return clerk.on(target).launch(options, accounts, echoes);
}

clerks launch_clerks(const weft::ring_options& options, std::span<account> accounts, bool echoes) {
  return clerk.launch(options, accounts, echoes);
}

clerks launch_clerks(const weft::ring_options& options, weft::buffer<account>& accounts, bool echoes) {
  return clerk.launch(options, accounts, echoes);
}

weft::ring<token, int> launch_relays(const weft::ring_options& options, bool wraps) {
  return relay.launch(options, wraps);
}

weft::ring<numbered> launch_forwarders(const weft::ring_options& options, const clerks& next,
                                       const weft::topic<numbered>& news) {
  return forwarder.launch(options, next, news);
}

void in_each_mode(const std::function<void(weft::ring_mode)>& body) {
  // The stand-in runs a resident kernel to its end whenever it is asked about it.
  if (tests::is_simulated()) weft::detail::rings::forced_polls = 300;
  static const bool has_persistent = launch_relays({}).options().mode == weft::ring_mode::persistent;
  for (const auto mode : {weft::ring_mode::persistent, weft::ring_mode::event_driven}) {
    INFO(std::string(mode == weft::ring_mode::persistent ? "persistent" : "event-driven"));
    if (has_persistent || mode == weft::ring_mode::event_driven) body(mode);
  }
}

bool eventually(const std::function<bool()>& holds) {
  for (const auto limit = std::chrono::steady_clock::now() + ample; !holds(); std::this_thread::sleep_for(200us))
    if (std::chrono::steady_clock::now() > limit) return false;
  return true;
}
}  // namespace ring_tests
