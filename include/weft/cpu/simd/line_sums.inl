// Sums of a matrix's rows or columns, perhaps weighted, in the order of the kernels of algorithm/folding.hpp.

template <class T, bool Weighted>
class line_adder {
  using shape = line_sums<T>;
  using lanes = pack<T, shape::lanes>;
  using vector = pack<T, 32 / sizeof(T)>;

 public:
  static void short_rows(const shape& work, std::size_t first, std::size_t limit) {
    for (; first + 4 <= limit; first += 4) add_short_rows(work, first, std::make_index_sequence<4>{});
    for (; first < limit; ++first) add_short_rows(work, first, std::make_index_sequence<1>{});
  }

  /// The pieces are numbered along the rows.
  static void pieces(const shape& work, std::size_t first, std::size_t limit) {
    const std::size_t in_row = (work.columns - 1) / shape::piece + 1;
    for (std::size_t row = first / in_row, left = first % in_row * shape::piece; first < limit; ++first) {
      const std::size_t end = work.columns - left < shape::piece ? work.columns : left + shape::piece;
      work.totals[first] = piece_sum(work, work.items + row * work.stride, left, end);
      left = end == work.columns ? (++row, 0) : end;
    }
  }

  /// The totals are numbered along their rows. A few rows are read at a time, since more would crowd the cache's sets.
  static void strands(const shape& work, std::size_t first, std::size_t limit) {
    constexpr std::size_t longest = 8192 / sizeof(T), streams = 4;
    for (std::size_t y = first / work.columns, x = first % work.columns; first < limit;) {
      const bool is_in_corner = y < work.corner_y && x < work.corner_x;
      const std::size_t count = work.count + (is_in_corner ? 1 : 0);
      std::size_t length = (is_in_corner ? work.corner_x : work.columns) - x, j = 0;
      length = length < longest ? length : longest;
      length = length < limit - first ? length : limit - first;
      std::size_t done = 0;
      if (length < 64) {
        done = add_strands<vector>(work, y, x, count, length);
        add_strands<pack<T, 1>>(work, y, x + done, count, length - done);
      } else {
        for (; done < length; ++done) work.totals[first + done] = work.identity;
        for (; j + streams <= count; j += streams) add_rows<streams>(work, y, x, j, length);
        for (; j < count; ++j) add_rows<1>(work, y, x, j, length);
      }
      first += length, x += length;
      if (x == work.columns) x = 0, ++y;
    }
  }

 private:
  template <class Pack>
  WEFT_INLINE static void add(Pack& sum, const T* items, [[maybe_unused]] const Pack& weights) {
    Pack next;
    reload(next, items);
    if constexpr (Weighted) fuse<fusion::exact>(sum, next, weights, sum);
    else apply<opcode::add>(sum, sum, next);
  }

  template <class Pack>
  WEFT_INLINE static void take(Pack& sum, const T* items, [[maybe_unused]] const T* weights, std::size_t k) {
    Pack factors = sum;
    if constexpr (Weighted) reload(factors, weights + k);
    add(sum, items + k, factors);
  }

  /// The other lanes keep their sums.
  template <class D, std::size_t... K>
  WEFT_INLINE static void take_first(vectors<D, K...>& sum, const T* items, const T* weights, std::size_t count) {
    const bits set = first_lanes(count);
    using places = lane_places<T, shape::lanes, access{sizeof(T), spread::run}, flag>;
    const flag no_indices{};
    lanes next, factors;
    fetch(next, places{reinterpret_cast<bits>(items), no_indices, set}, false);
    if constexpr (Weighted) {
      fetch(factors, places{reinterpret_cast<bits>(weights), no_indices, set}, false);
      fuse<fusion::exact>(next, next, factors, sum);
    } else {
      apply<opcode::add>(next, sum, next);
    }
    ((sum.at[K] = hn::IfThenElse(mask_of<K>(D{}, set), next.at[K], sum.at[K])), ...);
  }

  template <std::size_t... I>
  WEFT_INLINE static void add_short_rows(const shape& work, std::size_t row, std::index_sequence<I...> /*rows*/) {
    pack<T, 1> sums[sizeof...(I)];
    (broadcast(sums[I], to_bits(work.identity)), ...);
    for (std::size_t k = 0; k < work.columns; ++k)
      (take(sums[I], work.items + (row + I) * work.stride, work.weights, k), ...);
    (store(sums[I], work.totals + row + I), ...);
  }

  /// Makes as many of `length` totals as fill packs, and gives their number.
  template <class Pack>
  WEFT_INLINE static std::size_t add_strands(const shape& work, std::size_t y, std::size_t x, std::size_t count,
                                             std::size_t length) {
    std::size_t k = 0;
    for (Pack sum, weight; k + Pack::rows <= length; k += Pack::rows) {
      broadcast(sum, to_bits(work.identity));
      for (std::size_t j = 0; j < count; ++j) {
        broadcast(weight, Weighted ? to_bits(work.weights[y + j * work.strands]) : 0);
        add(sum, work.items + y * work.stride + j * work.jump + x + k, weight);
      }
      store(sum, work.totals + y * work.columns + x + k);
    }
    return k;
  }

  WEFT_INLINE static T piece_sum(const shape& work, const T* items, std::size_t k, std::size_t end) {
    constexpr std::size_t step = shape::ways * shape::lanes;
    lanes a;
    broadcast(a, to_bits(work.identity));
    lanes b = a, c = a, d = a;
    for (; k + step <= end; k += step) {
      prefetch_after<step * sizeof(T)>(items + k, true);
      take(a, items, work.weights, k), take(b, items, work.weights, k + shape::lanes);
      take(c, items, work.weights, k + 2 * shape::lanes), take(d, items, work.weights, k + 3 * shape::lanes);
    }
    for (; k + shape::lanes <= end; k += shape::lanes) take(a, items, work.weights, k);
    if (k < end) take_first(a, items + k, Weighted ? work.weights + k : nullptr, end - k);
    T sums[shape::lanes];
    apply<opcode::add>(a, a, b), apply<opcode::add>(c, c, d), apply<opcode::add>(a, a, c);
    store(a, sums);
    for (std::size_t lane = 1; lane < shape::lanes; ++lane) sums[0] += sums[lane];
    return sums[0];
  }

  /// Adds a strand's rows from number `j` on to `length` totals.
  template <std::size_t Rows>
  WEFT_INLINE static void add_rows(const shape& work, std::size_t y, std::size_t x, std::size_t j, std::size_t length) {
    const std::size_t done = add_rows<Rows, vector>(work, y, x, j, length);
    add_rows<Rows, pack<T, 1>>(work, y, x + done, j, length - done);
  }

  template <std::size_t Rows, class Pack>
  WEFT_INLINE static std::size_t add_rows(const shape& work, std::size_t y, std::size_t x, std::size_t j,
                                          std::size_t length) {
    const std::size_t jump = work.jump, whole = length / Pack::rows * Pack::rows;
    const T* const items = work.items + y * work.stride + j * jump + x;
    T* const totals = work.totals + y * work.columns + x;
    Pack weights[Rows], sum;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Rows; ++i)
      broadcast(weights[i], Weighted ? to_bits(work.weights[y + (j + i) * work.strands]) : 0);
    for (std::size_t k = 0; k < whole; k += Pack::rows) {
      reload(sum, totals + k);
#pragma GCC unroll 4
      for (std::size_t i = 0; i < Rows; ++i) add(sum, items + i * jump + k, weights[i]);
      store(sum, totals + k);
    }
    return whole;
  }
};
