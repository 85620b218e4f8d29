// Reads and writes memory for a set of lanes, and touches none for the others.

template <class D, std::size_t... K>
WEFT_INLINE bits set_of(const masks<D, K...>& condition) {
  return ((set_of(D{}, condition.at[K]) << (K * hn::MaxLanes(D{}))) | ...);
}

template <std::size_t Part, class D>
WEFT_INLINE hn::Mask<D> mask_of(D d, bits set) {
  const bits part = set >> (Part * hn::MaxLanes(D{}));
  return hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&part));
}

/// Elsewhere, Highway's masked loads and stores may touch the whole vector.
template <class T>
inline constexpr bool masks_memory = HWY_TARGET == HWY_AVX3 || (HWY_TARGET == HWY_AVX2 && sizeof(T) >= 4);

/// A pack's rows, for the work that goes lane by lane.
template <class Pack>
struct row_array {
  typename Pack::lane at[Pack::rows];

  WEFT_INLINE explicit row_array(const Pack& values) { store(values, at); }
};

/// The lanes of a place whose elements are `T`.
template <class T, std::size_t Rows, access How, class Indices>
struct lane_places {
  static constexpr bits all = first_lanes(Rows);
  bits address;
  const Indices& indices;  ///< only if they are not a run or a single element
  bits set;

  [[nodiscard]] WEFT_INLINE T* at(std::int64_t index) const {
    return reinterpret_cast<T*>(address + to_bits(index) * How.stride);  // NOLINT(performance-no-int-to-ptr)
  }

  /// Calls `visit(lane, place)` for each lane of the set, in order.
  template <class Visitor>
  WEFT_INLINE void each(Visitor& visit) const {
    if constexpr (How.lanes > spread::run) {
      const row_array<Indices> positions(indices);
      if (set == all) {
#pragma GCC unroll 4
        for (int lane = 0; lane < int{Rows}; ++lane) visit(lane, *at(positions.at[lane]));
        return;
      }
      for (bits left = set; left != 0; left &= left - 1) {
        const int lane = std::countr_zero(left);
        visit(lane, *at(positions.at[lane]));
      }
    } else {
      for (bits left = set; left != 0; left &= left - 1) {
        const int lane = std::countr_zero(left);
        visit(lane, *at(How.lanes == spread::run ? lane : 0));
      }
    }
  }

  /// Whether the indices turn out to be a run, as clamped ones mostly are, and every lane takes part.
  [[nodiscard]] WEFT_INLINE bool is_whole_run() const {
    if constexpr (How.lanes != spread::scattered || How.stride != sizeof(T)) {
      return How.lanes == spread::run && set == all;
    } else {
      Indices run;
      count_from(run, to_bits(first_index()));
      apply<opcode::bit_xor>(run, run, indices);
      return set == all && is_all_zero(run);
    }
  }

  [[nodiscard]] WEFT_INLINE std::int64_t first_index() const {
    if constexpr (How.lanes > spread::run) return hn::GetLane(indices.at[0]);
    else return 0;
  }

 private:
  template <class D, std::size_t... K>
  WEFT_INLINE static bool is_all_zero(const vectors<D, K...>& values) {
    auto either = values.at[0];
    ((either = hn::Or(either, values.at[K])), ...);
    return hn::AllTrue(D{}, hn::Eq(either, hn::Zero(D{})));
  }
};

template <class Pack>
struct lane_reader {
  row_array<Pack> rows;
  WEFT_INLINE void operator()(int lane, const typename Pack::lane& place) {
    std::memcpy(&rows.at[lane], &place, sizeof(place));
  }
};

template <class Pack>
struct lane_writer {
  row_array<Pack> rows;
  WEFT_INLINE void operator()(int lane, typename Pack::lane& place) {
    std::memcpy(&place, &rows.at[lane], sizeof(place));
  }
};

template <class Pack, ir::update What, bool IsGlobal, bool KeepsOld>
struct lane_updater {
  row_array<Pack> rows, expected;
  WEFT_INLINE void operator()(int lane, typename Pack::lane& place) {
    [[maybe_unused]] const auto old = update_at<What, IsGlobal>(place, rows.at[lane], expected.at[lane]);
    if constexpr (KeepsOld) rows.at[lane] = old;
  }
};

/// One copy for all the accesses of a file. The operands come by value, so that the caller's registers do not escape.
template <class Pack, access How, class Indices>
WEFT_OUTLINE Pack fetch_by_lane(bits address, Indices indices, bits set) {
  Pack out;
  broadcast(out, 0);
  lane_reader<Pack> reader{row_array(out)};
  lane_places<typename Pack::lane, Pack::rows, How, Indices>{address, indices, set}.each(reader);
  reload(out, reader.rows.at);
  return out;
}

template <access How, class Pack, class Indices>
WEFT_OUTLINE void put_by_lane(Pack values, bits address, Indices indices, bits set) {
  lane_writer<Pack> writer{row_array(values)};
  lane_places<typename Pack::lane, Pack::rows, How, Indices>{address, indices, set}.each(writer);
}

template <class D, std::size_t... K, class T, std::size_t Rows, access How, class Indices>
WEFT_INLINE void fetch(vectors<D, K...>& out, const lane_places<T, Rows, How, Indices>& from, bool distant) {
  constexpr bool gathers = How.lanes > spread::run && How.stride == sizeof(T);
  if (from.is_whole_run()) [[likely]] {
    if constexpr (How.leads) prefetch_after<sizeof(out)>(from.at(0), distant);
    load(out, from.at(from.first_index()));
  } else if constexpr (How.lanes == spread::run && masks_memory<T>) {
    ((out.at[K] = hn::MaskedLoad(mask_of<K>(D{}, from.set), D{}, from.at(K * hn::MaxLanes(D{})))), ...);
  } else if (gathers && from.set == from.all) {
    if constexpr (gathers) gather(out, from.at(0), from.indices);
  } else {
    out = fetch_by_lane<vectors<D, K...>, access{How.stride, How.lanes}>(from.address, from.indices, from.set);
  }
}

template <class D, std::size_t... K, class T, std::size_t Rows, access How, class Indices>
WEFT_INLINE void put(const vectors<D, K...>& values, const lane_places<T, Rows, How, Indices>& to, bool streaming) {
  if (to.is_whole_run()) [[likely]] {
    if constexpr (How.leads && How.is_global)
      store_rows<false>(values, to.at(0), Rows, streaming && to.address % vector_bytes == 0);
    else store(values, to.at(to.first_index()));
  } else if constexpr (How.lanes == spread::run && masks_memory<T>) {
    (hn::BlendedStore(values.at[K], mask_of<K>(D{}, to.set), D{}, to.at(K * hn::MaxLanes(D{}))), ...);
  } else {
    put_by_lane<access{How.stride, How.lanes}>(values, to.address, to.indices, to.set);
  }
}
