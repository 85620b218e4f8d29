// Algorithms on matrices and arrays, and random numbers.
#pragma once

#include <weft/algorithm/matmul.hpp>
#include <weft/algorithm/matvec.hpp>
#include <weft/algorithm/random.hpp>
#include <weft/algorithm/reduce_lines.hpp>
#include <weft/algorithm/transpose.hpp>
