#pragma once

#include <weft/weft.hpp>

#include <functional>
#include <memory>
#include <span>

#include "queries/answer.hpp"

namespace bench {
/// Times `pipeline(x, device, out)` on buffers. The run that checks it moves them to the device, where they stay.
template <class Result, class T>
std::function<outcome()> resident(const char* device, std::span<const T> host, auto pipeline) {
  return [pipeline, device = weft::device(device), x = weft::buffer<T>(host),
          out = std::make_shared<weft::buffer<Result>>(host.size())]() -> outcome {
    pipeline(x, device, *out);
    return [out] { return answer_of_columns(out->read()); };
  };
}
}  // namespace bench
