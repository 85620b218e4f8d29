#pragma once

#include <weft/weft.hpp>

namespace example {
struct float3 {
  float x, y, z;
};
WEFT_RECORD(float3, x, y, z);
struct body {
  float3 position;
  float mass;
  float3 velocity;
};
WEFT_RECORD(body, position, mass, velocity);

/// Added to each squared distance, so that a close encounter, or a body's pull on itself, stays finite.
inline constexpr float softening = 0.01f;

/// Advances every body by one step, under the gravity of all the others.
inline constexpr auto n_body = weft::kernel<"n_body">(
    [](weft::thread t, weft::in<body> before, weft::out<body> after, weft::arg<float> step) {
      auto self = before[t.global_id.x];
      auto ax = t.var(0.0f), ay = t.var(0.0f), az = t.var(0.0f);
      t.for_(0, before.size(), [&](auto j) {
        auto other = before[j];
        auto dx = other.position.x - self.position.x, dy = other.position.y - self.position.y,
             dz = other.position.z - self.position.z;
        auto inverse = weft::rsqrt(dx * dx + dy * dy + dz * dz + softening);
        auto pull = other.mass * inverse * inverse * inverse;
        ax += dx * pull, ay += dy * pull, az += dz * pull;
      });
      auto vx = self.velocity.x + ax * step, vy = self.velocity.y + ay * step, vz = self.velocity.z + az * step;
      after[t.global_id.x] = weft::make<body>(
          weft::make<float3>(self.position.x + vx * step, self.position.y + vy * step, self.position.z + vz * step),
          self.mass, weft::make<float3>(vx, vy, vz));
    },
    weft::fast_math);
}  // namespace example
