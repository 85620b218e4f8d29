// Algorithms on matrices and arrays, and random numbers.
#pragma once

#include <weft/algorithm/random.hpp>
#include <weft/algorithm/transpose.hpp>
