#pragma once

#include <weft/weft.hpp>

namespace example {
struct body {
  weft::float3 position;
  float mass;
  weft::float3 velocity;
};
WEFT_RECORD(body, position, mass, velocity);

/// Added to each squared distance, so that a close encounter, or a body's pull on itself, stays finite.
inline constexpr float softening = 0.01f;

/// Advances every body by one step, under the gravity of all the others.
inline constexpr auto n_body = weft::kernel<"n_body">(
    [](weft::thread t, weft::in<body> before, weft::out<body> after, weft::arg<float> step) {
      auto self = before[t.global_id.x];
      auto acceleration = t.var(weft::float3{});
      t.for_(0, before.size(), [&](auto j) {
        auto other = before[j];
        auto apart = other.position - self.position;
        auto inverse = weft::rsqrt(weft::dot(apart, apart) + softening);
        acceleration += apart * (other.mass * inverse * inverse * inverse);
      });
      auto velocity = self.velocity + acceleration * step;
      after[t.global_id.x] = weft::make<body>(self.position + velocity * step, self.mass, velocity);
    },
    weft::fast_math);
}  // namespace example
