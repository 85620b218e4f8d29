// Aggregates and groups over rows that are spread across the ranks of an MPI communicator.
#pragma once

#include <weft/mpi/across.hpp>
#include <weft/mpi/error.hpp>
#include <weft/mpi/together.hpp>
#include <weft/weft.hpp>
