// The loop over the interior of a row: see cpu/interior.hpp. Every lane of it has a thread.

template <class Code, std::size_t Rows>
stretch run_interior(box& threads) {
  constexpr ir::id body = Code::form.bounds[1] + 1;
  const launch_inputs<Code> inputs(threads);
  statements<Code, Rows, file<>> vector(inputs, {first_lanes(Rows), {}, threads.local}, nullptr);
  vector.template run<0, body>();

  // A start at a whole vector keeps the alignment that the box was given.
  constexpr std::int64_t unit = vector_bytes / word_size, step = Rows;
  const std::int64_t origin = inputs.origin[0], size = inputs.size[0];
  const auto first = from_bits<std::int64_t>(vector.scalars[Code::form.bounds[0]]);
  const auto last = from_bits<std::int64_t>(vector.scalars[Code::form.bounds[1]]);
  if (first > last) return {};  // `first` may then be any number
  const std::int64_t start = first > origin ? (first - origin + unit - 1) / unit * unit : 0;
  const std::int64_t room = (last - origin < size ? last - origin + 1 : size) - start;
  if (room < step) return {};

  const stretch done{static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(start + room / step * step)};
  for (std::uint32_t x = done.first; x < done.limit; x += Rows) {
    vector.own.live = first_lanes(Rows), vector.own.first[0] = x;
    vector.template run<body, Code::size>();
  }
  if (threads.fences) hwy::FlushStream();
  return done;
}

template <class Code>
inline constexpr interior_loop interior_loop_for = [] {
  constexpr std::size_t lanes = Code::form.lanes(vector_bytes, true, Code::serves);
  return interior_loop{run_interior<Code, lanes>, lanes};
}();
