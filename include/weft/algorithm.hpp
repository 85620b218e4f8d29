// Algorithms on matrices and arrays, and random numbers.
#pragma once

#include <weft/algorithm/convolve.hpp>
#include <weft/algorithm/gather.hpp>
#include <weft/algorithm/histogram.hpp>
#include <weft/algorithm/matmul.hpp>
#include <weft/algorithm/matvec.hpp>
#include <weft/algorithm/random.hpp>
#include <weft/algorithm/reduce_lines.hpp>
#include <weft/algorithm/scatter.hpp>
#include <weft/algorithm/sparse_product.hpp>
#include <weft/algorithm/transpose.hpp>
