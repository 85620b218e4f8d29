#!/usr/bin/env python3
"""Writes include/weft/ir/math/coefficients.hpp. With --check, fails if that file differs from what it would write.

Needs mpmath and clang-format-19, and takes a minute.
"""

import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from mpmath import asin, atan, atanh, cbrt, cos, erf, erfc, exp, fdot, floor, frexp, ldexp, log, log1p, loggamma
from mpmath import lu_solve, matrix, mp, mpf, nint, pi, polyval, sin, sqrt, tan, tanh

mp.prec = 320
HEADER = Path(__file__).resolve().parents[2] / "include/weft/ir/math/coefficients.hpp"
F32, F64 = 24, 53  # significant bits

Function = Callable[[mpf], mpf]
Fit = tuple[list[mpf], mpf]  # coefficients, and the worst weighted error that they leave


def rounded(x: mpf, bits: int, direction: Function = nint) -> mpf:
    fraction, exponent = frexp(x)
    return ldexp(direction(ldexp(fraction, bits)), exponent - bits)


def pieces(x: mpf, widths: Sequence[int], direction: Function = nint) -> list[mpf]:
    """Numbers of these many significant bits, whose sum is close to x."""
    parts: list[mpf] = []
    for bits in widths:
        parts.append(rounded(x - sum(parts), bits, direction))
    return parts


def grid(low: mpf, high: mpf, unknowns: int) -> list[mpf]:
    count = 60 + 4 * unknowns
    return [low + (high - low) * (1 - cos(pi * (i + 0.5) / count)) / 2 for i in range(count)]


def minimax(columns: list[list[mpf]], target: list[mpf], bits: int, units: Callable[[list[mpf]], list[mpf]]) -> Fit:
    """Lawson's reweighted least squares: the combination of columns nearest to the target, in units of error that
    may depend on the last solution. The leading coefficients are rounded one at a time, so that the rest make up
    for it."""
    emphasis = [mpf(1)] * len(target)
    solution = [mpf(0)] * len(columns)

    def errors() -> list[mpf]:
        return [abs((fdot(row, solution) - t) / u) for row, t, u in zip(zip(*columns), target, units(solution))]

    for settled in range(min(4, len(columns))):
        free = columns[settled:]
        rest = [t - fdot(row[:settled], solution[:settled]) for row, t in zip(zip(*columns), target)]
        for step in range(24 if settled == 0 else 6):
            weights = [e / u**2 for e, u in zip(emphasis, units(solution))]
            weighted = [[w * c for w, c in zip(weights, column)] for column in free]
            normal = matrix([[fdot(a, b) for b in free] for a in weighted])
            solution[settled:] = lu_solve(normal, matrix([fdot(a, rest) for a in weighted]))
            if settled > 0 or step > 2:  # the units of a ratio need a few steps to settle
                emphasis = [e * r for e, r in zip(emphasis, errors())]
                most = max(emphasis)
                emphasis = [e / most + mpf("1e-12") for e in emphasis]
        solution[settled] = rounded(solution[settled], bits)
    solution = [rounded(c, bits) for c in solution]
    return solution, max(errors())


def polynomial(f: Function, unit: Function, low: mpf, high: mpf, powers: range, bits: int) -> Fit:
    xs = grid(low, high, len(powers))
    units = [unit(x) for x in xs]
    return minimax([[x**k for x in xs] for k in powers], [f(x) for x in xs], bits, lambda _: units)


def after(leading: Sequence[float], fit: Fit) -> Fit:
    return [mpf(c) for c in leading] + fit[0], fit[1]


# A rounded product picks the multiple to take away, so a reduced argument can pass its ideal bound by a little.
EXP_REACH = log(2) / 2 * mpf("1.001")
SIN_REACH = {F32: pi / 2 * mpf("1.03"), F64: pi / 2 * mpf("1.001")}
TAN_REACH = {F32: pi / 4 * mpf("1.06"), F64: pi / 4 * mpf("1.001")}
ERFC_REACH = {F32: 10.25, F64: 27.5}
ERFC_CENTRE = {F32: 2, F64: 4}
STIRLING_START = mpf(2.5)
LOG_LOW, LOG_HIGH = sqrt(0.5) - 1, sqrt(2) - 1
ATANH_REACH = LOG_HIGH / (2 + LOG_HIGH)


def exp_root(bits: int, degree: int) -> Fit:
    def root(r: mpf) -> mpf:
        return exp(r / 2)

    reach = 2 * EXP_REACH
    return after([1, 0.5], polynomial(lambda r: root(r) - 1 - r / 2, root, -reach, reach, range(2, degree + 1), bits))


def exp_twice(bits: int, degree: int) -> Fit:
    powers = range(1, degree + 1)
    return after([2], polynomial(lambda r: 2 * exp(r) - 2, lambda r: 2 * exp(r), -EXP_REACH, EXP_REACH, powers, bits))


def exp_tail(bits: int, degree: int) -> Fit:
    return polynomial(lambda r: (exp(r) - 1 - r) / r**2, lambda r: exp(r) / r**2, -EXP_REACH, EXP_REACH,
                      range(degree + 1), bits)  # fmt: skip


def log_ratio(bits: int, degree: int, scale: int) -> Fit:
    def ratio(f: mpf) -> mpf:
        return log1p(f / scale) / f

    low, high = scale * LOG_LOW, scale * LOG_HIGH
    return after([1 / scale], polynomial(lambda f: ratio(f) - 1 / scale, ratio, low, high, range(1, degree + 1), bits))


def odd_tail(f: Function, slope: mpf, unit: Function, reach: mpf, bits: int, degree: int) -> Fit:
    """P, such that f(x) is close to slope x + x^3 P(x^2)."""
    xs = grid(mpf(0), reach, degree)
    units = [unit(x) for x in xs]
    columns = [[x ** (2 * k + 3) for x in xs] for k in range(degree + 1)]
    return minimax(columns, [f(x) - slope * x for x in xs], bits, lambda _: units)


def atanh_tail(bits: int, degree: int) -> Fit:
    return odd_tail(lambda s: 2 * atanh(s), mpf(2), lambda s: 2 * atanh(s), ATANH_REACH, bits, degree)


def sin_tail(bits: int, degree: int) -> Fit:
    """The last coefficient is nudged until the rounded steps, fused or not, make cos(0) exactly 1."""
    tail, _ = odd_tail(sin, mpf(1), sin, SIN_REACH[bits], bits, degree)
    r = rounded(pi / 2, bits)
    square = rounded(r * r, bits)

    def peak(last: mpf, product_bits: int) -> mpf:
        total = last
        for c in [*tail[-2::-1], 0]:
            total = rounded(rounded(total * square, product_bits) + c, bits)
        return rounded(rounded(total * r, product_bits) + r, bits)

    step = ldexp(1, -bits - 5) / r ** (2 * degree + 3)
    nudged = (rounded(tail[-1] + k * step, bits) for k in sorted(range(-64, 65), key=abs))
    tail[-1] = next(last for last in nudged if peak(last, bits) == peak(last, 2 * bits) == 1)
    xs = grid(mpf(0), SIN_REACH[bits], degree)
    return tail, max(abs((x + x**3 * polyval(tail[::-1], x * x)) / sin(x) - 1) for x in xs)


def leg_tail(f: Function, base: mpf, reach: float, bits: int, degree: int) -> Fit:
    """For f = w / sqrt(base + w^2). An error in w shrinks by 1 - f^2, but w must stay large enough to saturate."""

    def leg(x: mpf) -> mpf:
        return f(x) * sqrt(base / (1 - f(x) ** 2))

    return odd_tail(leg, mpf(1), lambda x: leg(x) / max(1 - f(x) ** 2, ldexp(1, 1 - bits)), mpf(reach), bits, degree)


def odd_ratio(f: Function, reach: float, bits: int, above: int, below: int) -> tuple[Fit, Fit]:
    """P and Q, such that f(x) is close to x P(x^2) / Q(x^2)."""
    xs = grid(mpf(0), mpf(reach), above + below)
    columns = [[x ** (2 * k + 1) / f(x) for x in xs] for k in range(above + 1)]
    columns += [[-(x ** (2 * k)) for x in xs] for k in range(1, below + 1)]

    def denominators(solution: list[mpf]) -> list[mpf]:
        return [polyval([*solution[:above:-1], 1], x * x) for x in xs]

    solution, error = minimax(columns, [mpf(1)] * len(xs), bits, denominators)
    assert min(denominators(solution)) > 0, "the fit has a pole"
    return (solution[: above + 1], error), after([1], (solution[above + 1 :], error))


def tan_ratio() -> list[str]:
    ratios = [odd_ratio(tan, TAN_REACH[F32], F32, 2, 2), odd_ratio(tan, TAN_REACH[F64], F64, 3, 4)]
    assert all(above[0][0] == 1 for above, _ in ratios), "the numerator must start as r"
    return [
        fitted("tan_above", "The numerator of tan(r) / r, in r^2, for |r| <= pi / 4.", ratios[0][0], ratios[1][0]),
        fitted("tan_below", "Its denominator.", ratios[0][1], ratios[1][1]),
    ]


def plain_tail(f: Function, reach: float, bits: int, degree: int) -> Fit:
    return odd_tail(f, mpf(1), f, mpf(reach), bits, degree)


def atan_tail(bits: int, degree: int) -> Fit:
    """The last coefficient is nudged until the rounded steps of `polynomial` in polynomial.hpp make 4 atan(1) pi."""
    tail, _ = plain_tail(atan, 1, bits, degree)

    def total(terms: Sequence[mpf]) -> mpf:
        return rounded(terms[0] + total(terms[1:]), bits) if terms else mpf(0)

    def at_one(last: mpf) -> mpf:
        terms = [*tail[:-1], last]
        return total([1, *terms] if len(terms) < 10 else [1, *terms[:2], total(terms[2::2]), total(terms[3::2])])

    nudged = (rounded(tail[-1] + ldexp(k, -bits - 5), bits) for k in sorted(range(-64, 65), key=abs))
    tail[-1] = next(last for last in nudged if at_one(last) == rounded(pi / 4, bits))
    return tail, max(abs((x + x**3 * polyval(tail[::-1], x * x)) / atan(x) - 1) for x in grid(mpf(0), mpf(1), degree))


def sin_pi(x: mpf) -> mpf:
    return sin(pi * x) / pi


def erfc_excess(bits: int, degree: int) -> Fit:
    centre, reach = ERFC_CENTRE[bits], mpf(ERFC_REACH[bits])

    def scaled(q: mpf) -> mpf:
        x = centre * (1 + q) / (1 - q)
        return (1 + 2 * x) * exp(x * x) * erfc(x)

    return polynomial(lambda q: scaled(q) - 1, scaled, mpf(-1), (reach - centre) / (reach + centre), range(degree + 1),
                      bits)  # fmt: skip


def log_gamma_ratio(bits: int, degree: int) -> Fit:
    """It serves for log gamma(1 + f) too, which can be the smaller."""
    return polynomial(lambda f: loggamma(2 + f) / f, lambda f: min(abs(loggamma(n + f) / f) for n in (1, 2)),
                      mpf(-0.5), mpf(0.5), range(degree + 1), bits)  # fmt: skip


def stirling_tail(bits: int, degree: int) -> Fit:
    def tail(w: mpf) -> mpf:
        x = 1 / sqrt(w)
        return x * (loggamma(x) - (x - 0.5) * log(x) + x - log(2 * pi) / 2)

    return polynomial(tail, lambda w: 1 / sqrt(w), mpf(0), 1 / STIRLING_START**2, range(degree + 1), bits)


def literal(x: mpf | float) -> str:
    digits, exponent = float(x).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{int(exponent)}"


def braced(numbers: Sequence[mpf | float]) -> str:
    return "{" + ", ".join(map(literal, numbers)) + "}"


def number(name: str, meaning: str, narrow: mpf | float, wide: mpf | float) -> str:
    return f"/// {meaning}\ninline constexpr number {name}{braced([rounded(narrow, F32), rounded(wide, F64)])};\n"


def series(name: str, meaning: str, narrow: Sequence[mpf], wide: Sequence[mpf]) -> str:
    kind = f"series<{len(narrow)}, {len(wide)}>"
    return f"/// {meaning}\ninline constexpr {kind} {name}{{{braced(narrow)}, {braced(wide)}}};\n"


def fitted(name: str, meaning: str, narrow: Fit, wide: Fit) -> str:
    return series(name, f"{meaning} Error: {float(narrow[1]):.1e}, {float(wide[1]):.1e}.", narrow[0], wide[0])


def single(name: str, meaning: str, fit: Fit) -> str:
    return f"/// {meaning} Error: {float(fit[1]):.1e}.\ninline constexpr double {name}[] = {braced(fit[0])};\n"


def sigmoid(
    name: str,
    f: Function,
    base: mpf,
    exact: Sequence[tuple[float, int]],
    fast: Sequence[tuple[float, int, int]],
) -> list[str]:
    """`exact` has a reach and a degree for each type, and `fast` a reach and two degrees."""
    legs = [leg_tail(f, rounded(base, bits), reach, bits, degree) for bits, (reach, degree) in zip((F32, F64), exact)]
    ratios = [odd_ratio(f, reach, bits, above, below) for bits, (reach, above, below) in zip((F32, F64), fast)]
    return [
        number(f"{name}_base", f"The b in {name}(x) = w / sqrt(b + w^2), such that w starts as x.", base, base),
        number(f"{name}_reach", f"Where the fit of w ends, and {name} rounds to 1.", exact[0][0], exact[1][0]),
        fitted(f"{name}_leg", "(w - x) / x^3, in x^2.", *legs),
        number(f"{name}_ratio_reach", "The x^2 where the fit of the ratio ends.", fast[0][0] ** 2, fast[1][0] ** 2),
        fitted(f"{name}_above", f"The numerator of {name}(x) / x, in x^2.", ratios[0][0], ratios[1][0]),
        fitted(f"{name}_below", "Its denominator.", ratios[0][1], ratios[1][1]),
    ]


def inverse_pi_words(count: int) -> str:
    with mp.workprec(64 * count + 64):
        digits = int(floor(ldexp(1 / pi, 64 * count)))
    words = ", ".join(f"{digits >> 64 * i & (1 << 64) - 1:#018x}" for i in reversed(range(count)))
    return f"/// The binary digits of 1 / pi, from the point on.\ninline constexpr bits inverse_pi_digits[] = {{{words}}};\n"


def definitions() -> list[str]:
    return [
        number("ln2", "log(2).", log(2), log(2)),
        number("inverse_ln2", "1 / log(2).", 1 / log(2), 1 / log(2)),
        series("ln2_parts", "log(2) as a sum, whose first term times any exponent is exact.",
               pieces(log(2), [16, F32]), pieces(log(2), [42, F64])),
        fitted("exp_root", "exp(r / 2), for |r| <= log(2).", exp_root(F32, 6), exp_root(F64, 11)),
        fitted("exp_twice", "2 exp(r), for |r| <= log(2) / 2.", exp_twice(F32, 5), exp_twice(F64, 9)),
        fitted("exp_tail", "(exp(r) - 1 - r) / r^2, for |r| <= log(2) / 2.", exp_tail(F32, 4), exp_tail(F64, 9)),
        number("root_half", "sqrt(1/2): a logarithm's argument is reduced to between this and twice this.",
               sqrt(0.5), sqrt(0.5)),
        single("log_quarter_f32", "log(1 + f / 4) / f.", log_ratio(F32, 8, 4)),
        single("log_ratio_f32", "log(1 + f) / f.", log_ratio(F32, 6, 1)),
        single("atanh_tail_f64", "(2 atanh(s) - 2 s) / s^3, in s^2.", atanh_tail(F64, 6)),
        single("atanh_short_tail_f64", "The same, shorter.", atanh_tail(F64, 4)),
        fitted("atanh_long_tail", "The same, longer.", atanh_tail(F32, 3), atanh_tail(F64, 7)),
        number("inverse_pi", "1 / pi.", 1 / pi, 1 / pi),
        series("pi_parts", "pi as a sum of positive terms, so that taking none of it from -0 leaves -0.",
               pieces(pi, [F32] * 3, floor), pieces(pi, [F64] * 3, floor)),
        series("pi_short_parts", "The same, with a first term so short that its multiples are exact.",
               pieces(pi, [8, F32], floor), pieces(pi, [26, F64], floor)),
        f"/// The leading binary digits of pi.\ninline constexpr bits pi_digits = {int(nint(ldexp(pi, 62))):#x};\n",
        inverse_pi_words(19),
        fitted("sin_tail", "(sin(r) - r) / r^3, in r^2, for |r| <= pi / 2.", sin_tail(F32, 3), sin_tail(F64, 7)),
        fitted("sin_short_tail", "The same, shorter.", sin_tail(F32, 3), sin_tail(F64, 6)),
        *sigmoid("tanh", tanh, mpf(1), [(9.5, 5), (19.5, 12)], [(7.5, 4, 3), (15.5, 8, 7)]),
        *sigmoid("erf", erf, pi / 4, [(4.0, 7), (6.0, 26)], [(3.5, 5, 3), (5.375, 10, 10)]),
        series("inverse_ln10_parts", "1 / log(10) as a sum.", pieces(1 / log(10), [F32] * 2),
               pieces(1 / log(10), [F64] * 2)),
        *tan_ratio(),
        fitted("atan_tail", "(atan(x) - x) / x^3, in x^2, for |x| <= 1.", atan_tail(F32, 7), atan_tail(F64, 19)),
        fitted("asin_tail", "(asin(x) - x) / x^3, in x^2, for |x| <= 1/2.", plain_tail(asin, 0.5, F32, 4),
               plain_tail(asin, 0.5, F64, 11)),
        number("cube_root_two", "cbrt(2).", cbrt(2), cbrt(2)),
        single("cube_root", "cbrt(m), from sqrt(1/2) to sqrt(2).",
               polynomial(cbrt, cbrt, sqrt(0.5), sqrt(2), range(5), F32)),
        number("erfc_reach", "Where erfc has rounded to 0.", ERFC_REACH[F32], ERFC_REACH[F64]),
        number("erfc_centre", "The c in q = (x - c) / (x + c).", ERFC_CENTRE[F32], ERFC_CENTRE[F64]),
        fitted("erfc_excess", "(1 + 2 x) exp(x^2) erfc(x) - 1, in q.", erfc_excess(F32, 9), erfc_excess(F64, 21)),
        fitted("log_gamma_ratio", "log gamma(2 + f) / f, for |f| <= 1/2.", log_gamma_ratio(F32, 8),
               log_gamma_ratio(F64, 18)),
        series("stirling_parts", "The c in log gamma(x) = (x - 1/2) (log(x) - 1) + c + t / x, as a sum.",
               pieces(log(2 * pi) / 2 - 0.5, [F32] * 2), pieces(log(2 * pi) / 2 - 0.5, [F64] * 2)),
        fitted("stirling_tail", "That t, in 1 / x^2, for x >= 5/2.", stirling_tail(F32, 3), stirling_tail(F64, 12)),
        fitted("sin_pi_tail", "(sin(pi f) / pi - f) / f^3, in f^2, for |f| <= 1/2.", plain_tail(sin_pi, 0.5, F32, 4),
               plain_tail(sin_pi, 0.5, F64, 7)),
    ]  # fmt: skip


def main() -> None:
    text = (
        "// Written by tests/ir/fit_polynomials.py; change that, and run it. Polynomials start at their constant term. An\n"
        "// error is that of the fit, for f32 and for f64, relative to the value of the math function that it serves.\n"
        "#pragma once\n\n#include <weft/ir/math/polynomial.hpp>\n\nnamespace weft::detail::ir::math::fit {\n"
        + "\n".join(definitions())
        + "}  // namespace weft::detail::ir::math::fit\n"
    )
    formatter = ["clang-format-19", f"--assume-filename={HEADER}"]
    text = subprocess.run(formatter, input=text, text=True, capture_output=True, check=True).stdout
    if "--check" not in sys.argv[1:]:
        HEADER.write_text(text)
    elif HEADER.read_text() != text:
        sys.exit(f"{HEADER} is not what this script writes.")


if __name__ == "__main__":
    main()
