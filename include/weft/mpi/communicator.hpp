// weft's own twin of a user's communicator, so that neither can receive the other's messages.
#pragma once

#include <weft/core/error.hpp>

#include <mpi.h>
#include <cstdint>

namespace weft::detail::collective {
/// MPI returns an error only if the user gave the communicator a handler that does not end the job.
inline void check(int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, text, &length);
  fail("MPI failed: ", text);
}

inline bool is_finalized() {
  int answer = 0;
  MPI_Finalized(&answer);
  return answer != 0;
}

/// Each of these would otherwise end the program inside MPI, or corrupt it.
inline void require_usable(MPI_Comm given) {
  int is_started = 0, threading = 0, is_main = 0, joins_two = 0;
  MPI_Initialized(&is_started);
  if (is_started == 0) fail("MPI is not initialized; call MPI_Init_thread first");
  if (is_finalized()) fail("MPI has been finalized");
  check(MPI_Query_thread(&threading));
  check(MPI_Is_thread_main(&is_main));
  if (is_main == 0 && threading < MPI_THREAD_SERIALIZED)
    fail("only the thread that initialized MPI may use it; ask MPI_Init_thread for MPI_THREAD_SERIALIZED or more");
  if (given == MPI_COMM_NULL) fail("the communicator is MPI_COMM_NULL");
  check(MPI_Comm_test_inter(given, &joins_two));
  if (joins_two != 0) fail("an intercommunicator has no one order of ranks; use MPI_Intercomm_merge");
}

/// An attribute is a pointer, which a handle need not fit. Its Fortran form is an integer.
inline MPI_Comm handle_in(void* attribute) {
  return MPI_Comm_f2c(static_cast<MPI_Fint>(reinterpret_cast<std::intptr_t>(attribute)));
}

/// Collective at its first use, which makes the twin. That is an attribute of `given`, and so is freed with it.
WEFT_SHARED inline MPI_Comm twin_of(MPI_Comm given) {
  require_usable(given);
  static const int key = [] {
    const auto release = [](MPI_Comm, int, void* attribute, void*) {
      if (is_finalized()) return int{MPI_SUCCESS};
      MPI_Comm twin = handle_in(attribute);
      return MPI_Comm_free(&twin);
    };
    int made = MPI_KEYVAL_INVALID;
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &made, nullptr));
    return made;
  }();

  void* attribute = nullptr;
  int is_found = 0;
  check(MPI_Comm_get_attr(given, key, static_cast<void*>(&attribute), &is_found));
  if (is_found != 0) return handle_in(attribute);
  MPI_Comm twin = MPI_COMM_NULL;
  check(MPI_Comm_split(given, 0, 0, &twin));  // unlike MPI_Comm_dup, it runs none of the user's attribute callbacks
  check(MPI_Comm_set_attr(given, key, reinterpret_cast<void*>(std::intptr_t{MPI_Comm_c2f(twin)})));
  return twin;
}
}  // namespace weft::detail::collective
