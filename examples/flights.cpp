// Answers a few questions about flights, on each device, from a folder of column files.
#include <weft/weft.hpp>

#include <bit>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>

namespace {
static_assert(std::endian::native == std::endian::little, "The column files are read as they are: little-endian.");

constexpr const char* usage = R"(usage: flights FOLDER

The folder holds three files of raw little-endian values, with one value for each flight:
  delay.i16      the arrival delay in minutes, as int16
  distance.i16   the distance in miles, as int16
  hour.f32       the time of day in hours, from 0 to below 24, as float
)";

constexpr int late_minutes = 15, long_miles = 2000, hours_per_part = 6;

template <class T>
weft::buffer<T> read_column(const std::filesystem::path& file) {
  std::error_code failure;
  const std::uintmax_t bytes = std::filesystem::file_size(file, failure);
  if (failure) throw std::runtime_error("cannot read " + file.string() + ": " + failure.message());
  if (bytes % sizeof(T) != 0)
    throw std::runtime_error(file.string() + " is cut off: its " + std::to_string(bytes) +
                             " bytes are not a whole number of " + std::to_string(sizeof(T)) + "-byte values");
  weft::buffer<T> column(bytes / sizeof(T));
  std::ifstream input(file, std::ios::binary);
  if (!input.read(reinterpret_cast<char*>(column.write().data()), static_cast<std::streamsize>(bytes)))
    throw std::runtime_error("cannot read " + file.string());
  return column;
}

struct flight {
  std::int16_t delay, distance;
  float hour;
};
WEFT_RECORD(flight, delay, distance, hour);

/// Buffers, so that each device is sent a column once, however many questions read it.
struct flights {
  weft::buffer<std::int16_t> delay, distance;
  weft::buffer<float> hour;
};

flights read_flights(const std::filesystem::path& folder) {
  flights all{read_column<std::int16_t>(folder / "delay.i16"), read_column<std::int16_t>(folder / "distance.i16"),
              read_column<float>(folder / "hour.f32")};
  if (all.distance.size() != all.delay.size() || all.hour.size() != all.delay.size())
    throw std::runtime_error("the columns differ in length: delay.i16 has " + std::to_string(all.delay.size()) +
                             " values, distance.i16 has " + std::to_string(all.distance.size()) + " and hour.f32 has " +
                             std::to_string(all.hour.size()));
  if (all.delay.empty()) throw std::runtime_error("the columns in " + folder.string() + " are empty");
  return all;
}

void print_delays(const std::string& which, std::size_t count, std::optional<double> mean) {
  std::cout << "  " << which << ": " << count << (count == 1 ? " flight" : " flights");
  if (mean) std::cout << ", mean delay " << std::fixed << std::setprecision(2) << *mean << " minutes";
  std::cout << '\n';
}

void answer(const flights& all, weft::device device) {
  std::cout << device.name() << " (" << device.description() << ")\n";

  // Four aggregates, one pass.
  const auto [count, mean, late, worst] = weft::from(all.delay).on(device).aggregate(
      weft::count(), weft::average(), weft::count([](auto delay) { return delay > late_minutes; }), weft::max());
  print_delays("in all", count, mean);
  std::cout << "  over " << late_minutes << " minutes late: " << late << "; the longest delay: " << worst.value_or(0)
            << " minutes\n";

  const auto [long_count, long_mean] = weft::from(all.delay, all.distance)
                                           .on(device)
                                           .where([](auto, auto miles) { return miles > long_miles; })
                                           .select([](auto delay, auto) { return delay; })
                                           .aggregate(weft::count(), weft::average());
  print_delays("over " + std::to_string(long_miles) + " miles", long_count, long_mean);

  const auto rows = weft::from(all.delay, all.distance, all.hour).as<flight>().on(device);
  const auto delay = [](auto f) { return f.delay; };

  // With a number of groups, a part of the day that has no flights keeps its row.
  const auto parts = rows.group_by([](auto f) { return weft::cast<int>(f.hour) / hours_per_part; }, 24 / hours_per_part)
                         .aggregate(weft::count(), weft::average(delay));
  for (const auto& [part, part_count, part_mean] : parts.to_vector())
    print_delays("from " + std::to_string(part * hours_per_part) + " to " +
                     std::to_string((part + 1) * hours_per_part) + " o'clock",
                 part_count, part_count != 0 ? std::optional(part_mean) : std::nullopt);

  // Only two rows are sorted.
  for (const flight& f : rows.order_by_descending(delay).take(2).to_vector())
    std::cout << "  among the latest: " << f.delay << " minutes, on " << f.distance << " miles\n";

  const std::vector<int> curfew_hours{23, 0, 1}, fines{100, 250, 500};
  const auto fined = rows.join(
      weft::from(curfew_hours, fines), [](auto f) { return weft::cast<int>(f.hour); },
      [](auto hour, auto) { return hour; });
  std::cout << "  fines for flying at night: " << fined.sum([](auto, auto, auto fine) { return fine; }) << '\n';
}
}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2 || argv[1][0] == '-') {
    std::cerr << usage;
    return 2;
  }
  const flights all = read_flights(argv[1]);
  for (const weft::device& device : weft::devices()) answer(all, device);
  return 0;
} catch (const std::exception& failure) {
  std::cerr << "flights: " << failure.what() << '\n';
  return 1;
}
