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
