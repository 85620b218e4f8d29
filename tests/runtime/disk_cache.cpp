#include <doctest/doctest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <weft/runtime/disk_cache.hpp>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <thread>
#include <vector>

namespace {
namespace fs = std::filesystem;
using weft::detail::disk_cache;
using namespace std::chrono_literals;
using namespace std::string_literals;

constexpr std::uintmax_t roomy = 1 << 20;

struct scratch {
  scratch() {
    std::string name = fs::temp_directory_path() / "weft-cache-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    folder = name;
  }
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  ~scratch() { fs::remove_all(folder); }

  [[nodiscard]] fs::path entry(const std::string& key) const { return folder / (weft::detail::digest(key) + ".weft"); }
  [[nodiscard]] auto file_count() const { return std::distance(fs::directory_iterator(folder), {}); }

  fs::path folder;
};

void write(const fs::path& file, const std::string& bytes) { std::ofstream(file, std::ios::binary) << bytes; }

std::string read(const fs::path& file) {
  std::string bytes(fs::file_size(file), '\0');
  std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

void age(const fs::path& file, std::chrono::hours by) { fs::last_write_time(file, fs::last_write_time(file) - by); }

pid_t start_child(const auto& predicate) {
  const pid_t child = fork();
  if (child != 0) return child;
  [&]() noexcept { std::_Exit(predicate() ? EXIT_SUCCESS : EXIT_FAILURE); }();
  return 0;
}

bool succeeds(pid_t child) {
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

/// For what changes the whole process: its user, its limits or its environment.
bool holds_in_child(const auto& predicate) { return succeeds(start_child(predicate)); }

/// Stores and finds under constant eviction. False if it ever finds a wrong binary, or never finds one.
bool survives_churn(const fs::path& folder) {
  const disk_cache cache(folder, 50'000);
  int hits = 0;
  for (std::size_t round = 0; round < 200; ++round) {
    const std::string key(1, static_cast<char>('a' + round % 7)), binary(10'000 + round % 7, key[0]);
    cache.store(key, binary);
    const auto found = cache.find(key);
    if (found && *found != binary) return false;
    hits += found ? 1 : 0;
  }
  return hits > 0;
}
}  // namespace

TEST_CASE_FIXTURE(scratch, "a disk cache finds what was last stored under a key") {
  const disk_cache cache(folder / "not" / "yet", roomy);
  CHECK(!cache.find("key"));
  cache.store("key", "old");
  cache.store("key", "a\0b\n"s);
  cache.store("", "");
  CHECK(disk_cache(folder / "not" / "yet", roomy).find("key") == "a\0b\n"s);
  CHECK(cache.find("") == "");
  CHECK(!cache.find("ke"));
  CHECK(fs::status(folder / "not" / "yet").permissions() == fs::perms::owner_all);
}

TEST_CASE("a digest is FNV-1a") {
  CHECK(weft::detail::digest("") == "cbf29ce484222325");
  CHECK(weft::detail::digest("foobar") == "85944171f73967e8");
}

TEST_CASE_FIXTURE(scratch, "an entry of another key with the same hash is a miss") {
  const disk_cache cache(folder, roomy);
  cache.store("key", "binary");
  for (const std::string other : {"kez", "ke", "keyb"}) {
    fs::copy_file(entry("key"), entry(other));
    CHECK(!cache.find(other));
  }
}

TEST_CASE_FIXTURE(scratch, "a corrupt, cut-off or foreign entry is a miss") {
  const disk_cache cache(folder, roomy);
  cache.store("key", "binary");
  const std::string whole = read(entry("key"));
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string corrupt = whole;
    corrupt[at] ^= 1;
    for (const std::string& bytes : {corrupt, whole.substr(0, at), whole + whole[at]}) {
      write(entry("key"), bytes);
      CHECK(!cache.find("key"));
    }
  }
  cache.store("key", "mended");
  CHECK(cache.find("key") == "mended");

  fs::create_directory(entry("folder"));
  REQUIRE(mkfifo(entry("pipe").c_str(), S_IRWXU) == 0);
  cache.store("folder", "binary");
  CHECK(!cache.find("folder"));
  CHECK(!cache.find("pipe"));
  CHECK(file_count() == 3);
}

TEST_CASE_FIXTURE(scratch, "a folder that cannot be made is a miss") {
  write(folder / "file", "text");
  for (const fs::path& place : {folder / "file", folder / "file" / "below", fs::path()}) {
    const disk_cache cache(place, roomy);
    cache.store("key", "binary");
    CHECK(!cache.find("key"));
  }
  CHECK(read(folder / "file") == "text");
}

TEST_CASE_FIXTURE(scratch, "a read-only folder serves what it has and takes no more") {
  const disk_cache cache(folder, roomy);
  cache.store("old", "binary");
  fs::permissions(entry("old"), fs::perms{0444});
  fs::permissions(folder, fs::perms{0555});
  CHECK(holds_in_child([&] {
    constexpr uid_t nobody = 65534;
    if (geteuid() == 0 && setuid(nobody) != 0) return false;  // root may write anywhere
    cache.store("new", "binary");
    return cache.find("old") == "binary" && !cache.find("new");
  }));
  fs::permissions(folder, fs::perms::owner_all);
  CHECK(file_count() == 1);
}

TEST_CASE_FIXTURE(scratch, "a write that runs out of room leaves nothing behind") {
  CHECK(holds_in_child([&] {
    const rlimit little{100, 100};
    if (std::signal(SIGXFSZ, SIG_IGN) == SIG_ERR || setrlimit(RLIMIT_FSIZE, &little) != 0) return false;
    disk_cache(folder, roomy).store("key", std::string(1000, 'x'));
    return file_count() == 0;
  }));
}

TEST_CASE_FIXTURE(scratch, "the least recently used entries are evicted") {
  const disk_cache cache(folder, 3500);
  const std::string binary(1000, 'x');
  for (auto hours = 9h; const char* key : {"a", "b", "c"}) {
    cache.store(key, binary);
    age(entry(key), hours--);
  }
  CHECK(cache.find("a"));
  cache.store("d", binary);
  cache.store("too large", std::string(3500, 'x'));
  CHECK(file_count() == 3);
  for (const char* key : {"a", "c", "d"}) CHECK(cache.find(key) == binary);
}

TEST_CASE_FIXTURE(scratch, "eviction takes stale temporaries, and no file of another's") {
  const std::vector<std::string> kept{"notes.txt", "mine.weft", "0123456789abcdef", "0123456789abcdef.weft.bak"};
  for (const std::string& name : kept) {
    write(folder / name, std::string(1000, 'x'));
    age(folder / name, 100h);
  }
  const fs::path stale = folder / "0123456789abcdef.weft-partial", fresh = folder / "fedcba9876543210.weft-partial";
  write(stale, "x");
  write(fresh, "x");
  age(stale, 2h);

  const disk_cache cache(folder, 100);
  cache.store("key", "binary");
  CHECK(cache.find("key"));
  CHECK(!fs::exists(stale));
  CHECK(fs::exists(fresh));
  for (const std::string& name : kept) CHECK(fs::exists(folder / name));
}

TEST_CASE_FIXTURE(scratch, "processes and threads share a disk cache") {
  const auto churn = [&] { return survives_churn(folder); };
  const std::vector children{start_child(churn), start_child(churn), start_child(churn)};
  std::atomic<bool> thread_survived = false;
  std::thread other([&] { thread_survived = churn(); });
  CHECK(churn());
  other.join();
  CHECK(thread_survived);
  for (const pid_t child : children) CHECK(succeeds(child));
  CHECK(file_count() <= 4);
}

TEST_CASE_FIXTURE(scratch, "the default disk cache follows the environment") {
  const auto with = [&](const fs::path& chosen, const fs::path& caches, const fs::path& home, const auto& predicate) {
    return holds_in_child([&] {
      setenv("WEFT_CACHE_DIR", chosen.c_str(), 1);
      setenv("XDG_CACHE_HOME", caches.c_str(), 1);
      setenv("HOME", home.c_str(), 1);
      fs::current_path(folder);
      return predicate();
    });
  };
  const auto stores = [] {
    weft::detail::default_disk_cache().store("key", "binary");
    return weft::detail::default_disk_cache().find("key").has_value();
  };
  CHECK(!with("", "", "", stores));
  CHECK(file_count() == 0);
  CHECK(with(folder / "chosen", folder / "caches", folder, stores));
  CHECK(file_count() == 1);
  CHECK(with("", folder / "caches", folder, stores));
  CHECK(with("", "", folder, stores));
  for (const char* place : {"chosen", "caches/weft", ".cache/weft"})
    CHECK(disk_cache(folder / place, roomy).find("key"));

  write(folder / "file", "text");
  CHECK(with(folder / "file", "", "", [] {
    try {
      weft::detail::default_disk_cache();
    } catch (const weft::error& failure) {
      return std::string(failure.what()).starts_with("weft: WEFT_CACHE_DIR");
    }
    return false;
  }));
}
