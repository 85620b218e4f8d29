// A chain of launches as a CUDA graph.
#pragma once

#include <weft/cuda/context.hpp>
#include <weft/cuda/kernel.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace weft::detail::cuda {
/// Its functions are called within `context::enter`.
class WEFT_SHARED graph final : public recording_of_commands {
 public:
  explicit graph(const context& owner) : owner_(owner) {}
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;

  /// The runtime keeps a graph that is running until it ends.
  ~graph() override {
    if (outline_ == nullptr) return;
    owner_.clean_up([&] {
      if (ready_ != nullptr) failed(cudart().destroy_instance(ready_));
      return cudart().destroy_graph(outline_);
    });
  }

  void build(const device_facts& facts, std::span<const command> commands) {
    cudaGraph_t outline = nullptr;
    owner_.check(cudart().create_graph(&outline, 0), "make a graph");
    outline_ = outline;
    for (const command& each : commands) {
      const cudaKernelNodeParams launch = kernel_of(each).prepare(facts, each.shape, each.arguments, values_);
      const cudaGraphNode_t* const before = nodes_.empty() ? nullptr : &nodes_.back().handle;
      cudaGraphNode_t added = nullptr;
      owner_.check(cudart().add_kernel_node(&added, outline_, before, before != nullptr ? 1 : 0, &launch),
                   "add a kernel to a graph");
      nodes_.push_back({added, kernel_of(each).serial, settings_of(each)});
    }
    cudaGraphExec_t ready = nullptr;
    owner_.check(cudart().instantiate(&ready, outline_, 0), "finish a graph");
    ready_ = ready;
  }

  [[nodiscard]] bool has_kernels_of(std::span<const command> commands) const {
    return std::equal(nodes_.begin(), nodes_.end(), commands.begin(), commands.end(),
                      [](const node& known, const command& each) { return known.serial == kernel_of(each).serial; });
  }

  /// Takes the shapes and arguments that have changed. Launches that are under way keep theirs.
  void update(const device_facts& facts, std::span<const command> commands) {
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const command& each = commands[i];
      if (settings_of(each) == nodes_[i].settings) continue;
      const cudaKernelNodeParams launch = kernel_of(each).prepare(facts, each.shape, each.arguments, values_);
      owner_.check(cudart().update_kernel_node(ready_, nodes_[i].handle, &launch), "update a graph");
      nodes_[i].settings.swap(settings_);
    }
  }

  void launch() const { owner_.check(cudart().launch_graph(ready_, owner_.stream(lane::main)), "launch a graph"); }

 private:
  struct node {
    cudaGraphNode_t handle;
    std::uint64_t serial;
    std::string settings;
  };

  static const kernel& kernel_of(const command& each) { return static_cast<const kernel&>(*each.kernel); }

  /// The bytes of its shape and its arguments, in `settings_`.
  const std::string& settings_of(const command& each) {
    static_assert(std::has_unique_object_representations_v<launch_shape>);
    settings_.assign(reinterpret_cast<const char*>(&each.shape), sizeof(each.shape));
    for (const kernel_argument& argument : each.arguments) {
      const std::span<const char> bytes = kernel::bytes_of(argument);
      settings_.append(bytes.data(), bytes.size());
    }
    return settings_;
  }

  const context& owner_;
  cudaGraph_t outline_ = nullptr;  ///< kept because it names the nodes
  cudaGraphExec_t ready_ = nullptr;
  std::vector<node> nodes_;
  std::vector<void*> values_;  ///< this and the next are room for one command at a time
  std::string settings_;
};
}  // namespace weft::detail::cuda
