// The stand-in runtime's graphs, which have only kernel nodes.
#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "machine.hpp"

using namespace stand_in;

namespace {
/// Its address is its handle.
struct node {
  device* owner;
  task work;
  std::size_t depth;  ///< the longest chain of nodes that it depends on
};

using graph = std::vector<std::shared_ptr<node>>;

struct instance {
  struct step {
    std::weak_ptr<node> origin;
    node copy;
  };
  std::vector<step> steps;
};

template <class T>
std::map<const void*, std::unique_ptr<T>>& all() {
  static auto* const only = new std::map<const void*, std::unique_ptr<T>>;
  return *only;
}

template <class T, class Handle>
T& make(Handle* handle) {
  auto made = std::make_unique<T>();
  *handle = reinterpret_cast<Handle>(made.get());
  return *(all<T>()[*handle] = std::move(made));
}

template <class T>
T* find(const void* handle) {
  return all<T>().contains(handle) ? all<T>().at(handle).get() : nullptr;
}
}  // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* handle, unsigned flags) {
  return call([&] {
    if (flags != 0) return cudaErrorInvalidValue;
    make<graph>(handle);
    ++current_device().graphs.alive;
    return cudaSuccess;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t handle) {
  return call([&] {
    if (all<graph>().erase(handle) == 0) return cudaErrorInvalidValue;
    --current_device().graphs.alive;
    return cudaSuccess;
  });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* added, cudaGraph_t handle, const cudaGraphNode_t* dependencies,
                                   std::size_t count, const cudaKernelNodeParams* launch) {
  return call([&] {
    graph* const own = find<graph>(handle);
    if (own == nullptr) return cudaErrorInvalidValue;
    const auto made = std::make_shared<node>(node{&current_device(), {}, 0});
    for (const void* const before : std::span(dependencies, count)) {
      const auto found = std::ranges::find_if(*own, [&](const auto& each) { return each.get() == before; });
      if (found == own->end()) return cudaErrorInvalidValue;
      made->depth = std::max(made->depth, (*found)->depth + 1);
    }
    if (const cudaError_t status = prepare_launch(*made->owner, *launch, made->work); status != cudaSuccess)
      return status;
    *added = reinterpret_cast<cudaGraphNode_t>(own->emplace_back(made).get());
    return cudaSuccess;
  });
}

/// Nodes that do not depend on each other run newest first, so that a missing edge shows.
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* result, cudaGraph_t handle, unsigned long long flags) {
  return call([&] {
    const graph* const own = find<graph>(handle);
    if (own == nullptr) return cudaErrorInvalidValue;
    if (flags != 0) return cudaErrorNotSupported;
    auto& made = make<instance>(result);
    for (const auto& each : graph(own->rbegin(), own->rend())) made.steps.push_back({each, *each});
    const auto depth_of = [](const instance::step& each) { return each.copy.depth; };
    for (auto next = made.steps.begin(); next != made.steps.end(); ++next)
      std::rotate(std::ranges::upper_bound(made.steps.begin(), next, depth_of(*next), {}, depth_of), next, next + 1);
    ++current_device().graphs.built;
    ++current_device().graphs.alive;
    return cudaSuccess;
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t handle) {
  return call([&] {
    if (all<instance>().erase(handle) == 0) return cudaErrorInvalidValue;
    --current_device().graphs.alive;
    return cudaSuccess;
  });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t handle, cudaGraphNode_t which,
                                             const cudaKernelNodeParams* launch) {
  return call([&] {
    instance* const own = find<instance>(handle);
    if (own == nullptr) return cudaErrorInvalidValue;
    for (instance::step& each : own->steps) {
      if (each.origin.lock().get() != static_cast<void*>(which) || each.copy.owner != &current_device()) continue;
      ++current_device().graphs.nodes_updated;
      return prepare_launch(*each.copy.owner, *launch, each.copy.work);
    }
    return cudaErrorInvalidValue;
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t on) {
  return call_on(on, [&](device& owner, stream& line) {
    const instance* const own = find<instance>(handle);
    if (own == nullptr) return cudaErrorInvalidValue;
    for (const instance::step& each : own->steps)
      if (each.copy.owner != &owner) return cudaErrorInvalidValue;
    for (const instance::step& each : own->steps) line.pending.push_back(each.copy.work);
    ++owner.graphs.launched;
    return cudaSuccess;
  });
}
