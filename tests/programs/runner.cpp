// As ../main.cpp, but it joins no back end: how they join is what these programs test.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "work.hpp"

int main(int argc, char** argv) { return work::lacks_device() ? work::skipped : doctest::Context(argc, argv).run(); }
