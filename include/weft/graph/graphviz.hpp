#pragma once

#include <weft/graph/layout.hpp>
#include <weft/queue/trace.hpp>

#include <string>

namespace weft::detail::graphs {
/// `jobs` are the graph's, on their devices.
inline std::string graphviz_of(const outline& graph, std::span<const job> jobs) {
  std::string text = "digraph weft {\n  node [shape=box];\n";
  for (const batch& each : batches_of(jobs, graph.transients)) {
    const errand& work = jobs[each.first].work;
    const bool is_several = each.limit - each.first > 1;
    if (is_several)
      text +=
          concat("  subgraph cluster_", each.first,
                 " {\n    label=", work.where().device != nullptr ? R"("one kernel")" : R"("block by block")", ";\n");
    for (std::size_t i = each.first; i < each.limit; ++i)
      text +=
          concat(is_several ? "    job" : "  job", i, " [label=",
                 detail::quoted(concat(jobs[i].name, "\n", work.is_host_job() ? "host" : work.place().target().name())),
                 "];\n");
    if (is_several) text += "  }\n";
  }
  for (const auto& [before, after] : graph.edges) text += concat("  job", before, " -> job", after, ";\n");
  return text + "}\n";
}
}  // namespace weft::detail::graphs
