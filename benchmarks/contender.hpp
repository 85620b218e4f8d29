// How an implementation enters the comparison: its source file defines an `entry`, and nothing else names it.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "kernel_workloads.hpp"
#include "workloads.hpp"

namespace bench {
/// An implementation with its data in place.
template <workload Work>
struct prepared {
  std::function<typename Work::result()> run;  ///< the part that is timed; it waits for the device
  std::function<void()> fetch = [] {};         ///< copies a device's output to the workload's arrays
};

template <workload Work>
struct contender {
  std::string device;
  std::string name;  ///< "library" or "library/variant"; the tables show a library's fastest variant
  std::function<prepared<Work>(const Work&)> prepare;
};

template <workload Work>
std::vector<contender<Work>>& contenders() {
  static std::vector<contender<Work>> all;
  return all;
}

template <workload Work>
struct entry {
  /// An implementation on the CPU, which needs no preparation.
  entry(std::string name, typename Work::result (*run)(const Work&))
      : entry("cpu", std::move(name),
              [run](const Work& work) { return prepared<Work>{[run, work] { return run(work); }}; }) {}

  entry(std::string device, std::string name, std::function<prepared<Work>(const Work&)> prepare) {
    contenders<Work>().push_back({std::move(device), std::move(name), std::move(prepare)});
  }
};
}  // namespace bench
