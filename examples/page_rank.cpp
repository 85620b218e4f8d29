// PageRank by messages: each page is an actor, which passes its rank on along its links. No page waits for the others
// to end a step, only for those that link to it. Ranks are in fixed point, so the order of arrival cannot change them.
#include <weft/weft.hpp>

#include <algorithm>
#include <cstdint>
#include <iomanip>
#include <numeric>
#include <random>
#include <vector>

#include "kernels/program.hpp"

namespace {
constexpr int pages = 500, steps = 20, most_links = 8;
constexpr std::int64_t unit = std::int64_t{1} << 32;  // the mean rank

constexpr auto damped = [](auto received) { return (15 * unit + 85 * received) / 100; };

struct share {
  int step;
  std::int64_t amount;
};
WEFT_RECORD(share, step, amount);

struct ranking {
  int page;
  std::int64_t rank;
};
WEFT_RECORD(ranking, page, rank);

struct page {
  int first_link, links, inbound;
};
WEFT_RECORD(page, first_link, links, inbound);

/// What has come to one page in one step.
struct tally {
  int shares;
  std::int64_t amount;
};
WEFT_RECORD(tally, shares, amount);

// A page also sends itself an empty share, so that one that nothing links to takes its steps too.
constexpr auto ranker =
    weft::ring_kernel<"ranker">([](weft::actor self, weft::message<share> given, weft::outbox<ranking> out,
                                   weft::in<page> web, weft::in<int> links, weft::inout<tally, 2> tallies) {
      const auto own = web[self.id];
      tallies(self.id, given.step).shares += 1;
      tallies(self.id, given.step).amount += given.amount;
      const auto so_far = tallies(self.id, given.step);
      self.if_(given.step > 0 && so_far.shares <= own.inbound, [&] { self.return_(); });

      const auto rank = damped(so_far.amount);
      self.if_(given.step == steps, [&] {
        out.send(weft::make<ranking>(self.id, rank));
        self.return_();
      });
      self.send(self.id, weft::make<share>(given.step + 1, 0));
      self.for_(0, own.links, [&](auto k) {
        self.send(links[own.first_link + k], weft::make<share>(given.step + 1, rank / own.links));
      });
    });

/// Pages with low numbers are linked to most.
struct random_web {
  random_web() {
    std::minstd_rand chance;
    const auto below = [&](int limit) { return static_cast<int>(chance() % static_cast<unsigned>(limit)); };
    for (page& each : all) {
      each.first_link = static_cast<int>(links.size()), each.links = 1 + below(most_links);
      for (int k = 0; k < each.links; ++k) links.push_back(below(1 + below(pages)));
    }
    for (const int target : links) ++all[static_cast<std::size_t>(target)].inbound;
  }

  std::vector<page> all = std::vector<page>(pages);
  std::vector<int> links;
};

std::vector<std::int64_t> ranks_by_messages(const random_web& web) {
  // With room for all that a page can ever get, no cycle of links can fill up.
  const auto busiest = static_cast<std::size_t>(std::ranges::max(web.all, {}, &page::inbound).inbound);
  weft::buffer<tally> tallies(std::size_t{pages} * (steps + 1));
  auto ring = ranker.launch({.actors = pages, .capacity = (busiest + 1) * steps, .most_sends = most_links + 1}, web.all,
                            web.links, weft::matrix(tallies, pages, steps + 1));
  std::cout << ring.explain();
  for (int each = 0; each < pages; ++each) ring.send(each, {0, unit});
  ring.stop();
  std::cout << ring.statistics().handled << " messages\n";

  std::vector<std::int64_t> ranks(pages);
  while (const auto next = ring.receive()) ranks[static_cast<std::size_t>(next->page)] = next->rank;
  return ranks;
}

std::vector<std::int64_t> ranks_by_loops(const random_web& web) {
  std::vector<std::int64_t> ranks(pages, unit);
  for (int step = 0; step < steps; ++step) {
    std::vector<std::int64_t> received(pages);
    for (std::size_t i = 0; i < pages; ++i)
      for (int k = 0; k < web.all[i].links; ++k)
        received[static_cast<std::size_t>(web.links.begin()[web.all[i].first_link + k])] += ranks[i] / web.all[i].links;
    std::ranges::transform(received, ranks.begin(), damped);
  }
  return ranks;
}
}  // namespace

int main() {
  return example::run([] {
    const random_web web;
    const std::vector<std::int64_t> ranks = ranks_by_messages(web);
    const auto best = std::ranges::max_element(ranks);
    std::cout << "page " << best - ranks.begin() << " ranks highest, at " << std::setprecision(3)
              << static_cast<double>(*best) / unit << " times the mean\n";
    const bool agrees = ranks == ranks_by_loops(web);
    std::cout << (agrees ? "plain loops agree\n" : "plain loops DISAGREE\n");
    return agrees;
  });
}
