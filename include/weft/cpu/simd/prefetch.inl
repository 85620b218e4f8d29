// Asks for memory before a loop reaches it. None of the addresses need exist.

/// With AVX2, on a Zen 3, prefetching 1 KiB ahead gained about 10% both in the second-level cache and out of all of
/// them. With AVX-512 it lost up to 40% on a Zen 4, and on a Zen 5 it gains only out of cache: 25% at 4 KiB ahead.
inline constexpr bool always_prefetches = HWY_TARGET != HWY_AVX3;

/// With AVX2, a Zen 3 core reads memory 1.3 times as fast in four streams as in one, but its third-level cache only 0.8
/// times as fast. So a loop that reads one array and writes none splits its stream, if the array has this many bytes.
inline constexpr std::uint64_t split_stream_bytes = 32 << 20;
inline constexpr bool splits_streams = HWY_TARGET == HWY_AVX2;

WEFT_INLINE void prefetch(const void* place, std::size_t offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  WEFT_PREFETCH(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(place) + offset));
}

/// Into the second-level cache only.
WEFT_INLINE void prefetch_far(const void* place, std::size_t offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  WEFT_PREFETCH_FAR(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(place) + offset));
}

template <std::size_t Bytes>
WEFT_INLINE void prefetch_lines(const void* place, std::size_t offset = 0) {
#pragma GCC unroll 8
  for (std::size_t line = 0; line < Bytes; line += cache_line) prefetch(place, offset + line);
}

/// Asks for `Bytes` bytes some way after `place`. `distant` says that they are out of cache.
template <std::size_t Bytes>
WEFT_INLINE void prefetch_after(const void* place, bool distant = false) {
  if (always_prefetches || distant) prefetch_lines<Bytes>(place, always_prefetches ? 1024 : 4096);
}

/// The same for an output. With AVX-512, an Ice Lake gains 15% from it in the second-level cache.
template <std::size_t Bytes>
WEFT_INLINE void prefetch_output(const void* place) {
  if (always_prefetches || is_intel()) prefetch_lines<Bytes>(place, 1024);
}

/// The same for a slice that is `offset` bytes into its step. Prefetches that are spread over a step cost less.
template <std::size_t Bytes>
WEFT_INLINE void prefetch_slice(const void* place, std::size_t offset, bool distant) {
  if (offset % cache_line == 0) prefetch_after<Bytes>(place, distant);
}

/// A chunk is read in windows of at most 64 KiB, and `place` is `done` bytes into it. Asks for `Bytes` bytes of the
/// next window, a line from each of its quarters in turn.
template <std::size_t Bytes, std::size_t ChunkBytes>
WEFT_INLINE void prefetch_split(const void* place, std::size_t done) {
  constexpr std::size_t window = ChunkBytes < 65536 ? ChunkBytes : 65536;
  // Or else Clang keeps a counter for each term below, on the path that does not come here too.
  WEFT_OPAQUE_WORD(place);
  WEFT_OPAQUE_WORD(done);
  const std::size_t passed = done % window;
#pragma GCC unroll 8
  for (std::size_t offset = 0; offset < Bytes; offset += cache_line) {
    const std::size_t line = (passed + offset) / cache_line;
    prefetch(place, window - passed + line % 4 * (window / 4) + line / 4 * cache_line);
  }
}
