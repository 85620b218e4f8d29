// The primitives as operators and functions on recorded values. Operands have one type, which a literal takes from its
// neighbour; nothing is promoted, and the preconditions in core/operation.hpp are the caller's to meet.
#pragma once

#include <weft/ir/recorder.hpp>

namespace weft::detail::ir {
/// A recorded value, or a literal that has no type yet.
class term {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  constexpr term(value recorded) : recorded_(recorded) {}
  constexpr term(std::integral auto number) : integer_(to_bits(number)), real_(static_cast<double>(number)) {}
  constexpr term(std::floating_point auto number) : real_(static_cast<double>(number)) {}
  // NOLINTEND(google-explicit-constructor)

  /// This value, or this literal in the type of `other`.
  [[nodiscard]] constexpr value like(const term& other) const {
    if (recorded_.owner != nullptr) return recorded_;
    const value model = other.recorded_;
    if (model.type == scalar::f32) return model.owner->constant(static_cast<float>(real_));
    if (model.type == scalar::f64) return model.owner->constant(real_);
    return model.owner->constant(model.type, wrap(model.type, integer_));
  }

 private:
  value recorded_;
  bits integer_ = 0;
  double real_ = 0;
};

constexpr value unary(opcode op, value a) { return a.owner->emit(op, a.type, a); }

constexpr value binary(opcode op, const term& left, const term& right) {
  const value a = left.like(right);
  const value b = right.like(left);
  if (a.type != b.type) internal_error("the operands of a primitive differ in type");
  const bool compares = op == opcode::equal || op == opcode::less || op == opcode::less_equal;
  return a.owner->emit(op, compares ? scalar::boolean : a.type, a, b);
}

constexpr value operator-(value a) { return unary(opcode::negate, a); }
constexpr value operator~(value a) { return unary(opcode::bit_not, a); }
constexpr value operator!(value a) { return ~a; }
constexpr value operator+(const term& a, const term& b) { return binary(opcode::add, a, b); }
constexpr value operator-(const term& a, const term& b) { return binary(opcode::subtract, a, b); }
constexpr value operator*(const term& a, const term& b) { return binary(opcode::multiply, a, b); }
constexpr value operator/(const term& a, const term& b) { return binary(opcode::divide, a, b); }
constexpr value operator&(const term& a, const term& b) { return binary(opcode::bit_and, a, b); }
constexpr value operator|(const term& a, const term& b) { return binary(opcode::bit_or, a, b); }
constexpr value operator^(const term& a, const term& b) { return binary(opcode::bit_xor, a, b); }
constexpr value operator<<(const term& a, const term& b) { return binary(opcode::shift_left, a, b); }
constexpr value operator>>(const term& a, const term& b) { return binary(opcode::shift_right, a, b); }

constexpr value operator==(const term& a, const term& b) { return binary(opcode::equal, a, b); }
constexpr value operator!=(const term& a, const term& b) { return !binary(opcode::equal, a, b); }
constexpr value operator<(const term& a, const term& b) { return binary(opcode::less, a, b); }
constexpr value operator>(const term& a, const term& b) { return binary(opcode::less, b, a); }
constexpr value operator<=(const term& a, const term& b) {
  return is_float(a.like(b).type) ? binary(opcode::less_equal, a, b) : !(b < a);
}
constexpr value operator>=(const term& a, const term& b) { return b <= a; }

/// `a < b ? a : b`, so `b` if either is NaN.
constexpr value lesser(const term& a, const term& b) { return binary(opcode::lesser, a, b); }
/// `a > b ? a : b`, so `b` if either is NaN.
constexpr value greater(const term& a, const term& b) { return binary(opcode::greater, a, b); }
constexpr value multiply_high(const term& a, const term& b) { return binary(opcode::multiply_high, a, b); }

constexpr value select(value condition, const term& yes, const term& no) {
  const value a = yes.like(no);
  const value b = no.like(yes);
  if (a.type != b.type) internal_error("the branches of a select differ in type");
  return condition.owner->emit(opcode::select, a.type, condition, a, b);
}

constexpr value fma(const term& a, const term& b, const term& c) {
  const value first = a.like(b);
  return first.owner->emit(opcode::fma, first.type, first, b.like(first), c.like(first));
}

constexpr value absolute(value a) { return unary(opcode::absolute, a); }
constexpr value floor(value a) { return unary(opcode::floor, a); }
constexpr value trunc(value a) { return unary(opcode::trunc, a); }
constexpr value nearest(value a) { return unary(opcode::nearest, a); }
constexpr value sqrt(value a) { return unary(opcode::sqrt, a); }

constexpr value convert(scalar to, value a) { return a.owner->emit(opcode::convert, to, a); }
constexpr value reinterpret(scalar to, value a) {
  return is_float(to) || is_float(a.type) ? a.owner->emit(opcode::reinterpret, to, a) : convert(to, a);
}

/// The encoding of `a`, as an unsigned integer.
constexpr value encoding(value a) { return reinterpret(unsigned_type(a.type), a); }

/// The constant of `model`'s type that has these bits.
constexpr value constant_like(value model, bits pattern) { return model.owner->constant(model.type, pattern); }

/// `magnitude`, whose sign bit is clear, with the sign of `source`.
constexpr value with_sign_of(value source, const term& magnitude) {
  return reinterpret(source.type, encoding(magnitude.like(source)) | (encoding(source) & sign_bit(source.type)));
}
}  // namespace weft::detail::ir
