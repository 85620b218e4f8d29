// Solves Poisson's equation on a square by conjugate gradients. The matrix and the vectors stay on the device, and only
// two dot products come back in each step.
#include <weft/weft.hpp>

#include <utility>
#include <vector>

#include "kernels/program.hpp"

namespace {
constexpr int side = 32, unknowns = side * side;
using vector = weft::buffer<double>;

/// The five-point Laplacian, with zeros around the square.
weft::csr_matrix<double> laplacian() {
  std::vector<double> values;
  std::vector<int> columns, offsets{0};
  for (int cell = 0; cell < unknowns; ++cell) {
    for (const auto& [down, across] : {std::pair{-1, 0}, {0, -1}, {0, 0}, {0, 1}, {1, 0}}) {
      const int y = cell / side + down, x = cell % side + across;
      if (y < 0 || y >= side || x < 0 || x >= side) continue;
      values.push_back(down == across ? 4 : -1);
      columns.push_back(y * side + x);
    }
    offsets.push_back(static_cast<int>(values.size()));
  }
  return {vector(values), weft::buffer<int>(columns), weft::buffer<int>(offsets), unknowns, unknowns};
}

double dot(const vector& a, const vector& b) { return weft::from(a * b).sum(); }

/// Solves `a x = b`, for a symmetric positive definite `a`, and gives the steps that it took.
int solve(const weft::csr_matrix<double>& a, const vector& b, vector& x) {
  vector residual = b, direction = b, product(b.size());
  x = vector(b.size());
  const double enough = 1e-24 * dot(b, b);
  int steps = 0;
  for (double square = dot(b, b); square > enough && steps < unknowns; ++steps) {
    weft::matvec(a, direction, product);
    const double length = square / dot(direction, product);
    x = length * direction + x;
    residual = -length * product + residual;
    const double before = std::exchange(square, dot(residual, residual));
    direction = square / before * direction + residual;
  }
  return steps;
}
}  // namespace

int main() {
  return example::run([] {
    const weft::csr_matrix a = laplacian();
    const vector wanted = weft::random::uniform<double>(unknowns, {.seed = 1}).to_buffer();
    vector b(unknowns), found(unknowns);
    weft::matvec(a, wanted, b);
    const int steps = solve(a, b, found);
    const double error = *weft::from(weft::abs(found - wanted)).max();
    std::cout << unknowns << " unknowns in " << steps << " steps; the greatest error is " << error << '\n';
    return error < 1e-9;
  });
}
