// Built kernels, kept between runs in a folder that any number of processes may share.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/platform.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace weft::detail {
inline constexpr std::string_view digest_digits = "0123456789abcdef";
inline constexpr std::size_t digest_size = 16;

/// The 64-bit FNV-1a hash of `bytes` in hexadecimal. Unlike `std::hash`, it is the same in every program.
inline std::string digest(std::string_view bytes) {
  std::uint64_t hash = 0xcbf2'9ce4'8422'2325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100'0000'01b3;
  std::string text(digest_size, '0');
  for (char& digit : text) digit = digest_digits[std::exchange(hash, hash << 4) >> 60];
  return text;
}

/// `contents` behind their checksum. A GPU driver trusts a binary, and may crash on one that is damaged.
inline std::string seal(std::string_view contents) { return digest(contents).append(contents); }

/// What was sealed, if `sealed` is intact.
inline std::optional<std::string_view> unseal(std::string_view sealed) {
  if (sealed.size() < digest_size) return std::nullopt;
  const std::string_view contents = sealed.substr(digest_size);
  return sealed.starts_with(digest(contents)) ? std::optional(contents) : std::nullopt;
}

/// A map from keys to binaries, one file for each. Whatever goes wrong with the files, the result is only a miss.
class disk_cache {
 public:
  /// With an empty `folder` it keeps nothing.
  disk_cache(std::filesystem::path folder, std::uintmax_t limit_bytes)
      : folder_(std::move(folder)), limit_bytes_(limit_bytes) {}

  [[nodiscard]] std::optional<std::string> find(std::string_view key) const {
    if (folder_.empty()) return std::nullopt;
    const path entry = entry_for(key);
    const std::string sealed = read(entry), expected = heading(key);
    const auto contents = unseal(sealed);
    if (!contents || !contents->starts_with(expected)) return std::nullopt;
    mark_used(entry);
    return std::string(contents->substr(expected.size()));
  }

  void store(std::string_view key, std::string_view binary) const {
    const std::string sealed = seal(heading(key).append(binary));
    if (folder_.empty() || sealed.size() > limit_bytes_) return;
    std::error_code failure;
    // Entries are code that will run, so other users get no access to a folder made here.
    if (create_directories(folder_, failure)) permissions(folder_, std::filesystem::perms::owner_all, failure);

    const path temporary = folder_ / digest(concat(key, clock::now().time_since_epoch().count())).append(partial);
    file output(std::fopen(temporary.string().c_str(), "wbx"));
    if (!output) return;
    const bool written = std::fwrite(sealed.data(), 1, sealed.size(), output.get()) == sealed.size();
    const bool complete = std::fclose(output.release()) == 0 && written;
    mark_used(temporary);
    if (complete) rename(temporary, entry_for(key), failure);
    if (!complete || failure) remove(temporary, failure);
    evict();
  }

 private:
  using path = std::filesystem::path;
  using clock = std::filesystem::file_time_type::clock;
  struct closer {
    void operator()(std::FILE* stream) const { static_cast<void>(std::fclose(stream)); }
  };
  using file = std::unique_ptr<std::FILE, closer>;

  static constexpr std::string_view whole = ".weft", partial = ".weft-partial";
  /// Writing takes milliseconds, so a temporary of this age has lost its writer.
  static constexpr std::chrono::hours stale_after{1};

  /// An entry holds its whole key, so keys of one digest only displace each other.
  static std::string heading(std::string_view key) { return concat("weft kernel ", key.size(), "\n", key); }
  [[nodiscard]] path entry_for(std::string_view key) const { return folder_ / digest(key).append(whole); }

  static bool is_ours(std::string_view name, std::string_view suffix) {
    return name.find_first_not_of(digest_digits) == digest_size && name.substr(digest_size) == suffix;
  }

  static void mark_used(const path& entry) {
    std::error_code ignored;
    last_write_time(entry, clock::now(), ignored);
  }

  /// Empty unless `entry` is a regular file that could be ours: opening a pipe would block.
  [[nodiscard]] std::string read(const path& entry) const {
    std::error_code failure;
    const std::uintmax_t size = file_size(entry, failure);
    if (failure || size > limit_bytes_) return {};
    const file input(std::fopen(entry.string().c_str(), "rb"));
    if (!input) return {};
    std::string bytes(size, '\0');
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), input.get()));
    return bytes;
  }

  void evict() const {
    struct entry {
      clock::time_point used;
      std::uintmax_t size;
      path name;
    };
    std::vector<entry> entries;
    std::error_code failure;
    for (std::filesystem::directory_iterator at(folder_, failure), end; !failure && at != end; at.increment(failure)) {
      std::error_code no_time, no_size;  // another process may remove the file meanwhile
      entry found{at->last_write_time(no_time), at->file_size(no_size), at->path()};
      if (no_time || no_size) continue;
      const std::string name = found.name.filename().string();
      if (is_ours(name, partial) && found.used < clock::now() - stale_after) remove(found.name, no_time);
      if (is_ours(name, whole)) entries.push_back(std::move(found));
    }
    std::sort(entries.begin(), entries.end(), [](const entry& a, const entry& b) { return a.used > b.used; });
    std::uintmax_t total = 0;
    for (const entry& each : entries) {
      total += each.size;
      if (total > limit_bytes_) remove(each.name, failure);
    }
  }

  path folder_;
  std::uintmax_t limit_bytes_;
};

/// The cache in WEFT_CACHE_DIR, else among the user's caches, else one that keeps nothing.
inline disk_cache default_disk_cache() {
  constexpr std::uintmax_t limit_bytes = std::uintmax_t{256} << 20;
  if (const std::string chosen = environment("WEFT_CACHE_DIR"); !chosen.empty()) {
    std::error_code ignored;
    const auto found = std::filesystem::status(chosen, ignored);
    if (exists(found) && !is_directory(found)) fail("WEFT_CACHE_DIR is \"", chosen, "\", which is not a folder");
    return {std::filesystem::absolute(chosen, ignored), limit_bytes};
  }
  const std::filesystem::path caches = user_cache_folder();
  return {caches.empty() ? caches : caches / "weft", limit_bytes};
}
}  // namespace weft::detail
