// What no real producer of Arrow or DLPack would show: who releases what and when, and structs that are malformed.
#include <weft/arrow.hpp>
#include <weft/dlpack.hpp>

#include <optional>

#include "../support/harness.hpp"
#include "../support/values.hpp"

namespace {
using namespace tests;

/// Counts the releases of its two structs.
struct producer {
  producer(const char* format, std::int64_t length, const void* data, const void* valid = nullptr)
      : buffers{valid, data} {
    const auto release = [](auto* self) {
      ++*static_cast<int*>(self->private_data);
      self->release = nullptr;
    };
    array = {length, valid != nullptr ? -1 : 0, 0, 2, 0, buffers, nullptr, nullptr, release, &releases};
    schema = {format, nullptr, nullptr, 0, 0, nullptr, nullptr, release, &releases};
  }

  weft::arrow_array imported() { return weft::from_arrow(&array, &schema); }

  const void* buffers[2];
  ArrowArray array{};
  ArrowSchema schema{};
  int releases = 0;
};

constexpr int numbers[] = {10, 20, 30, 40};

TEST_CASE("an imported array is released once, after the last thing that reads it") {
  producer source("i", 4, numbers);
  std::optional column = source.imported().values<int>();
  CHECK((source.array.release == nullptr && source.schema.release == nullptr));
  CHECK(column->data() == numbers);
  std::optional rows = weft::from(*column);
  std::optional table = weft::view(*column);
  column.reset();
  rows.reset();
  CHECK(source.releases == 0);
  table.reset();
  CHECK(source.releases == 2);

  CHECK_REFUSED(source.imported(), "ArrowArray", "released");
  CHECK(source.releases == 2);
}

TEST_CASE("a bitmap is read in place, from any bit, and no further than its last byte") {
  const fenced<std::uint8_t> memory(40);
  for (std::size_t i = 0; i < 40; ++i) memory.all().last(40)[i] = static_cast<std::uint8_t>(i * 37 + 11);
  on_each_level([&] {
    for (const std::size_t length : {0U, 1U, 7U, 8U, 9U, 64U, 301U}) {
      for (const std::size_t offset : {0U, 3U, 8U, 15U}) {
        const std::span bytes = memory.all().last((offset + length + 7) / 8);
        std::vector<bool> wanted;
        for (std::size_t i = offset; i < offset + length; ++i) wanted.push_back((bytes[i / 8] >> i % 8 & 1) != 0);
        producer source("b", static_cast<std::int64_t>(length), bytes.data());
        source.array.offset = static_cast<std::int64_t>(offset);
        const auto [values, valid] = source.imported().nullable<bool>();
        CHECK((values.to_vector() == wanted));
        CHECK((valid.to_vector() == std::vector(length, true)));
      }
    }
  });
}

TEST_CASE("nulls that the producer has not counted are found, but only among the array's own rows") {
  const std::uint8_t valid = 0b1110;
  producer whole("i", 4, numbers, &valid), tail("i", 3, numbers, &valid);
  tail.array.offset = 1;
  CHECK_REFUSED(whole.imported().values<int>(), "null in 1 of its 4 rows", "nullable");
  CHECK(tail.imported().values<int>()[0] == 20);
}

TEST_CASE("malformed structs are refused, and released") {
  const auto refusal = [](void (*damage)(producer&), const char* wanted) {
    producer source("i", 2, numbers);
    damage(source);
    const int live = (source.array.release != nullptr) + (source.schema.release != nullptr);
    CHECK_REFUSED(source.imported().values<int>(), wanted);
    CHECK(source.releases == live);
  };
  refusal([](producer& p) { p.array.release = nullptr; }, "ArrowArray");
  refusal([](producer& p) { p.schema.release = nullptr; }, "ArrowSchema");
  refusal([](producer& p) { p.schema.format = nullptr; }, "no format");
  refusal([](producer& p) { p.array.length = -1; }, "length -1");
  refusal([](producer& p) { p.array.offset = INT64_MAX; }, "offset");
  refusal([](producer& p) { p.array.n_buffers = 1; }, "1 buffers");
  refusal([](producer& p) { p.array.buffers = nullptr; }, "null list");
  refusal([](producer& p) { p.array.null_count = 1; }, "no validity bitmap");
  refusal([](producer& p) { p.buffers[1] = nullptr; }, "null pointer");
  refusal([](producer& p) { p.buffers[1] = reinterpret_cast<const char*>(numbers) + 1; }, "not aligned");
  CHECK_REFUSED(weft::from_arrow(nullptr, nullptr), "null");

  producer child("i", 4, numbers), parent("+s", 4, nullptr);
  ArrowArray* arrays[] = {&child.array};
  ArrowSchema* schemas[] = {&child.schema};
  parent.array.n_children = parent.schema.n_children = parent.array.offset = 1;
  parent.array.children = arrays;
  parent.schema.children = schemas;
  CHECK_REFUSED(parent.imported().child(0), "4 rows", "needs 5");
  CHECK((parent.releases == 2 && child.releases == 0));
}

TEST_CASE("an exported array shares the buffer's storage, and outlives the buffer") {
  ArrowArray array{};
  ArrowSchema schema{};
  std::optional values = weft::buffer{1, 2, 3};
  CHECK_REFUSED(weft::to_arrow(*values, weft::buffer<bool>(2), &array, &schema), "3 values", "of 2");
  CHECK_REFUSED(weft::to_arrow(*values, nullptr, &schema), "null pointer");
  CHECK((array.release == nullptr && schema.release == nullptr));

  const int* const start = values->read().data();
  weft::to_arrow(*values, &array, &schema);
  values.reset();
  const auto column = weft::from_arrow(&array, &schema).values<int>();
  CHECK(column.data() == start);
  CHECK(std::vector(column.begin(), column.end()) == std::vector{1, 2, 3});
}

/// Two rows of two integers, which counts its deletions.
struct tensor_producer {
  int numbers[6] = {1, 2, 3, 4, 5, 6};
  std::int64_t shape[2] = {2, 2};
  int deletions = 0;
  DLManagedTensor managed{{numbers, {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape, nullptr, 0},
                          &deletions,
                          [](DLManagedTensor* self) { ++*static_cast<int*>(self->manager_ctx); }};
};

static_assert(std::ranges::contiguous_range<weft::shared_span<const int>>);
static_assert(weft::detail::writable_array<weft::shared_span<int>> &&
              !weft::detail::writable_array<weft::shared_span<const int>&>);

TEST_CASE("an imported tensor starts at its byte offset, and is deleted once, after the last thing that reads it") {
  tensor_producer source;
  source.managed.dl_tensor.byte_offset = 2 * sizeof(int);
  std::optional column = weft::from_dlpack<const int>(&source.managed);
  CHECK((column->data() == source.numbers + 2 && column->size() == 4));
  std::optional rows = weft::from(*column);
  column.reset();
  CHECK(source.deletions == 0);
  rows.reset();
  CHECK(source.deletions == 1);

  source.managed.deleter = nullptr;
  CHECK(weft::from_dlpack<int>(&source.managed)[0] == 3);
}

TEST_CASE("a tensor that cannot be read is refused, and deleted") {
  const auto refusal = [](void (*damage)(DLTensor&), const char* wanted) {
    tensor_producer source;
    damage(source.managed.dl_tensor);
    CHECK_REFUSED(weft::from_dlpack<int>(&source.managed), wanted);
    CHECK(source.deletions == 1);
  };
  refusal([](DLTensor& t) { t.device.device_type = kDLCUDA; }, "device of type 2");
  refusal([](DLTensor& t) { t.dtype.lanes = 4; }, "int32 in 4 lanes, not int32");
  refusal([](DLTensor& t) { t.dtype.code = 200; }, "type 200");
  refusal([](DLTensor& t) { t.byte_offset = 1; }, "not aligned");
  refusal([](DLTensor& t) { t.data = nullptr; }, "null pointer");
  refusal([](DLTensor& t) { t.shape = nullptr; }, "no shape");
  refusal([](DLTensor& t) { t.shape[0] = -1; }, "extent -1");
  refusal([](DLTensor& t) { t.shape[0] = t.shape[1] = std::int64_t{1} << 32; }, "impossible extent");
  CHECK_REFUSED(weft::from_dlpack<int>(static_cast<DLManagedTensor*>(nullptr)), "null pointer");
}

TEST_CASE("an exported tensor shares the buffer's storage, and outlives the buffer") {
  std::optional values = weft::buffer{1, 2, 3};
  const auto column = weft::from_dlpack<int>(weft::to_dlpack(*values));
  column[0] = 7;
  CHECK(values->read()[0] == 7);
  values.reset();
  CHECK(std::vector(column.begin(), column.end()) == std::vector{7, 2, 3});
}
}  // namespace
