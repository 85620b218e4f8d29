// A linter would spend most of its time in Eigen's headers.
#ifndef __clang_analyzer__
#include <weft/weft.hpp>

#include <Eigen/Core>
#include <span>

#include "../support/harness.hpp"

namespace {
using floats = std::vector<float>;
using weft::detail::writable_array;

template <class Vector>
const void* read_at(Vector&& given) {
  return weft::detail::readable(std::forward<Vector>(given)).data;
}

Eigen::VectorXf counting(int size) { return Eigen::VectorXf::LinSpaced(size, 0, static_cast<float>(size - 1)); }

TEST_CASE("Eigen's contiguous vectors and std::span are read in place") {
  Eigen::VectorXf vector = counting(6);
  const Eigen::ArrayXd array(3);
  Eigen::MatrixXf matrix(3, 4);
  const Eigen::Ref<const Eigen::VectorXf> reference(vector);
  const float* const start = vector.data();
  CHECK(read_at(vector) == start);
  CHECK(read_at(array) == array.data());
  CHECK(read_at(reference) == start);
  CHECK(read_at(vector.segment(2, 3)) == start + 2);
  CHECK(read_at(std::as_const(vector).tail<2>()) == start + 4);
  CHECK(read_at(vector.array()) == start);
  CHECK(read_at(vector.transpose()) == start);
  CHECK(read_at(matrix.col(2)) == &matrix(0, 2));
  CHECK(read_at(Eigen::Map<const Eigen::VectorXf>(start, 6)) == start);
  CHECK(read_at(Eigen::Map<const Eigen::VectorXf, 0, Eigen::InnerStride<>>(start, 6, Eigen::InnerStride<>(1))) ==
        start);
  CHECK(read_at(std::span(start, 6).subspan(1)) == start + 1);
  CHECK(read_at(std::move(vector)) == start);
}

TEST_CASE("an Eigen vector that is strided, computed or temporary gives its elements") {
  const Eigen::VectorXf vector = counting(9);
  const Eigen::Matrix3f matrix(vector.data());
  CHECK(weft::from(matrix.row(1)).to_vector() == floats{1, 4, 7});
  CHECK(weft::from(matrix.diagonal()).to_vector() == floats{0, 4, 8});
  CHECK(weft::from(Eigen::Map<const Eigen::VectorXf, 0, Eigen::InnerStride<2>>(vector.data(), 3)).to_vector() ==
        floats{0, 2, 4});
  CHECK(weft::from(vector.head(3).reverse()).to_vector() == floats{2, 1, 0});
  CHECK(weft::from((vector.head(2) + vector.tail(2)).array()).to_vector() == floats{7, 9});
  CHECK(weft::from(Eigen::VectorXf()).to_vector().empty());

  const auto fixed = weft::from(Eigen::Vector4f(1, 2, 3, 4));
  const auto evaluated = weft::from(Eigen::Ref<const Eigen::VectorXf>(2 * vector.head(3)));
  const Eigen::VectorXf reusing_freed_memory = Eigen::VectorXf::Zero(3);
  CHECK(fixed.to_vector() == floats{1, 2, 3, 4});
  CHECK(evaluated.to_vector() == floats{0, 2, 4});
}

TEST_CASE("Eigen's contiguous vectors and std::span are written in place") {
  const auto two = weft::from(floats{1, 2});
  Eigen::VectorXf vector = Eigen::VectorXf::Zero(7);
  Eigen::MatrixXf matrix = Eigen::MatrixXf::Zero(2, 2);
  two.into(vector);
  two.into(vector.segment(2, 3));
  two.into(std::span(vector.data() + 5, 2));
  two.into(matrix.col(1));
  CHECK(floats(vector.begin(), vector.end()) == floats{1, 2, 1, 2, 0, 1, 2});
  CHECK(floats(matrix.data(), matrix.data() + 4) == floats{0, 0, 1, 2});
  CHECK_REFUSED(two.into(vector.head(1)), "too short");

  static_assert(writable_array<Eigen::ArrayXd&> && writable_array<Eigen::Map<Eigen::VectorXf>> &&
                writable_array<Eigen::Ref<Eigen::VectorXf>&>);
  // Writing to a copy of one of these would change nothing.
  static_assert(!writable_array<decltype(matrix.row(0))> && !writable_array<decltype(vector.reverse())> &&
                !writable_array<Eigen::VectorXf>);
  static_assert(!writable_array<const Eigen::VectorXf&> && !writable_array<Eigen::Map<const Eigen::VectorXf>>);
}
}  // namespace
#endif
