// Built once for each gang width that the host can run. VARIANT keeps the copies' names apart.
#define JOIN_TOKENS(name, variant) name##_##variant
#define JOIN(name, variant) JOIN_TOKENS(name, variant)
#define KERNEL(name) JOIN(name, VARIANT)

export uniform float KERNEL(filter_map_sum)(const uniform float x[], uniform int rows, uniform float threshold,
                                            uniform float factor) {
  float sum = 0;
  foreach (i = 0 ... rows) {
    const float value = x[i];
    sum += select(value > threshold, value, 0.0f);
  }
  return reduce_add(sum) * factor;
}

export uniform int KERNEL(filter_into)(const uniform float x[], uniform int rows, uniform float threshold,
                                       uniform float out[]) {
  uniform int count = 0;
  foreach (i = 0 ... rows) {
    const float value = x[i];
    if (value > threshold) count += packed_store_active((uniform unsigned int* uniform)(out + count), intbits(value));
  }
  return count;
}

// The second form has no branches, and may spoil the element after the last that it fills.
export uniform int KERNEL(filter_into_branchless)(const uniform float x[], uniform int rows, uniform float threshold,
                                                  uniform float out[]) {
  uniform int count = 0;
  const uniform int whole = (rows - 1) / programCount * programCount;
  for (uniform int first = 0; first < whole; first += programCount) {
    const float value = x[first + programIndex];
    if (value > threshold) count += packed_store_active2((uniform unsigned int* uniform)(out + count), intbits(value));
  }
  for (uniform int i = whole; i < rows; ++i)
    if (x[i] > threshold) out[count++] = x[i];
  return count;
}

export void KERNEL(triad)(const uniform float x[], const uniform float y[], uniform int rows, uniform float factor,
                          uniform float out[]) {
  foreach (i = 0 ... rows) out[i] = x[i] + factor * y[i];
}

export uniform int64 KERNEL(aggregates)(const uniform int16 x[], uniform int rows, uniform int block_rows,
                                        uniform int16& least, uniform int16& most) {
  uniform int64 sum = 0;
  int16 low = x[0], high = x[0];
  for (uniform int first = 0; first < rows; first += block_rows) {
    int32 block_sum = 0;
    foreach (i = first ... min(first + block_rows, rows)) {
      const int16 value = x[i];
      block_sum += value;
      low = min(low, value);
      high = max(high, value);
    }
    sum += reduce_add(block_sum);
  }
  least = (uniform int16)reduce_min((int32)low);
  most = (uniform int16)reduce_max((int32)high);
  return sum;
}

export uniform double KERNEL(q6)(const uniform int32 day[], const uniform float discount[],
                                 const uniform unsigned int8 quantity[], const uniform double price[], uniform int rows,
                                 uniform int32 first_day, uniform int32 end_day, uniform float least_discount,
                                 uniform float most_discount, uniform unsigned int8 end_quantity) {
  double sum = 0;
  foreach (i = 0 ... rows) {
    const float share = discount[i];
    const bool passes = (day[i] >= first_day) & (day[i] < end_day) & (share >= least_discount) &
                        (share <= most_discount) & ((int32)quantity[i] < (uniform int32)end_quantity);
    sum += price[i] * (double)select(passes, share, 0.0f);
  }
  return reduce_add(sum);
}

// ISPC's library has no erf, so this is formula 26.2.17 of Abramowitz and Stegun.
static inline float normal_cdf(float x) {
  const float t = rcp(1 + 0.2316419f * abs(x));
  const float series = 0.31938153f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f)));
  const float tail = 0.39894228f * exp(-0.5f * x * x) * t * series;
  return select(x > 0, 1 - tail, tail);
}

export void KERNEL(black_scholes)(const uniform float spot[], const uniform float strike[], const uniform float years[],
                                  uniform int rows, uniform float rate, uniform float volatility, uniform float call[],
                                  uniform float put[]) {
  const uniform float drift = rate + volatility * volatility / 2;
  foreach (i = 0 ... rows) {
    const float now = spot[i], agreed = strike[i], time = years[i];
    const float spread = volatility * sqrt(time);
    const float d1 = (log(now / agreed) + drift * time) / spread;
    const float discounted = agreed * exp(-rate * time);
    const float price = now * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
    call[i] = price;
    put[i] = price - now + discounted;
  }
}

export void KERNEL(vector_add)(const uniform float a[], const uniform float b[], uniform int size,
                               uniform float sum[]) {
  foreach (i = 0 ... size) sum[i] = a[i] + b[i];
}

// Each program instance has bins of its own, so that no two can meet.
export void KERNEL(histogram)(const uniform uint8 bytes[], uniform int size, uniform uint32 bins[]) {
  uint32 counts[256];
  for (uniform int k = 0; k < 256; ++k) counts[k] = 0;
  foreach (i = 0 ... size) ++counts[(int)bytes[i]];
  for (uniform int k = 0; k < 256; ++k) bins[k] = (uniform uint32)reduce_add(counts[k]);
}

export void KERNEL(matrix_multiply)(const uniform float a[], const uniform float b[], uniform int side,
                                    uniform float product[]) {
  for (uniform int row = 0; row < side; ++row) {
    foreach (column = 0 ... side) {
      float sum = 0;
      for (uniform int k = 0; k < side; ++k) sum += a[row * side + k] * b[k * side + column];
      product[row * side + column] = sum;
    }
  }
}

// A body is seven floats: position, mass and velocity.
export void KERNEL(n_body)(const uniform float before[], uniform int size, uniform float softening, uniform float step,
                           uniform float after[]) {
  foreach (i = 0 ... size) {
    const float<3> position = {before[7 * i], before[7 * i + 1], before[7 * i + 2]};
    float<3> acceleration = 0;
    for (uniform int j = 0; j < size; ++j) {
      const uniform float* uniform other = before + 7 * j;
      const float<3> apart = {other[0] - position.x, other[1] - position.y, other[2] - position.z};
      const float inverse = rsqrt(softening + apart.x * apart.x + apart.y * apart.y + apart.z * apart.z);
      acceleration += apart * (other[3] * inverse * inverse * inverse);
    }
    after[7 * i + 3] = before[7 * i + 3];
    for (uniform int d = 0; d < 3; ++d) {
      const float velocity = before[7 * i + 4 + d] + acceleration[d] * step;
      after[7 * i + d] = position[d] + velocity * step;
      after[7 * i + 4 + d] = velocity;
    }
  }
}

// Only the count needs a mask, and leaving it off the orbit saves two blends.
export void KERNEL(mandelbrot)(uniform int side, uniform float left, uniform float top, uniform float pitch,
                               uniform int limit, uniform int steps[]) {
  for (uniform int row = 0; row < side; ++row) {
    foreach (column = 0 ... side) {
      const float re = left + column * pitch, im = top + row * pitch;
      float x = 0, y = 0;
      int count = 0;
      for (; count < limit && x * x + y * y <= 4; ++count) {
        const float next_x = x * x - y * y + re, next_y = 2 * x * y + im;
        unmasked {
          x = next_x;
          y = next_y;
        }
      }
      steps[row * side + column] = count;
    }
  }
}

static inline float blurred_pixel(const uniform float image[], uniform int side, const uniform float weights[],
                                  uniform int row, int column, uniform bool at_border) {
  float sum = 0;
#pragma unroll
  for (uniform int k = 0; k < 25; ++k) {
    const uniform float* uniform line = image + clamp(row + k / 5 - 2, (uniform int)0, side - 1) * side;
    const int x = column + k % 5 - 2;
    sum += line[at_border ? clamp(x, (uniform int)0, side - 1) : x] * (weights[k / 5] * weights[k % 5]);
  }
  return sum;
}

export void KERNEL(blur)(const uniform float image[], uniform int side, uniform float blurred[]) {
  static const uniform float weights[] = {0.0625, 0.25, 0.375, 0.25, 0.0625};
  for (uniform int row = 0; row < side; ++row) {
    foreach (column = 2 ... side - 2)
      blurred[row * side + column] = blurred_pixel(image, side, weights, row, column, false);
    foreach (k = 0 ... min((uniform int)4, side)) {
      const int column = k < 2 ? k : side + 1 - k;
      blurred[row * side + column] = blurred_pixel(image, side, weights, row, column, true);
    }
  }
}
