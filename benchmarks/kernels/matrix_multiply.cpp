#include "../../examples/kernels/matrix_multiply.hpp"

#include "kernels/entries.hpp"

namespace bench {
namespace {
const auto entries =
    entries_for<matrix_multiply>(example::matrix_multiply, [](const auto& kernel, const matrix_multiply& work) {
      const auto side = static_cast<std::size_t>(work.side);
      weft::buffer<float> product(work.product.size());
      const auto plan =
          kernel.plan(example::tiled_grid(side, side), weft::matrix(buffer_like<float>(work.a), side, side),
                      weft::matrix(buffer_like<float>(work.b), side, side), weft::matrix(product, side, side));
      return prepared_plan<matrix_multiply>(plan, std::move(product), work.product);
    });
}  // namespace
}  // namespace bench
