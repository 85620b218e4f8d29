// What can be read and checked of an imported array without knowing the C++ type of its elements.
#pragma once

#include <weft/arrow/abi.hpp>
#include <weft/arrow/bitmap.hpp>
#include <weft/core/error.hpp>
#include <weft/runtime/shared_span.hpp>

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace weft::detail::arrow {
/// One of Arrow's structs, moved out of the place where its producer put it.
template <class Struct>
class taken {
 public:
  explicit taken(Struct* source) {
    if (source == nullptr || source->release == nullptr) return;
    held = *source;
    source->release = nullptr;
  }
  taken(taken&& other) noexcept : taken(&other.held) {}
  ~taken() {
    if (held.release != nullptr) held.release(&held);
  }

  Struct held{};
};

/// An imported array, or the rows of one of its descendants that belong to it.
class slice {
 public:
  slice(ArrowArray* array, ArrowSchema* schema) {
    using structs = std::pair<taken<ArrowArray>, taken<ArrowSchema>>;
    const auto& kept = owner_.emplace<structs>(structs(array, schema));
    enter(&kept.first.held, &kept.second.held, 0);
    size_ = static_cast<std::size_t>(array_->length);
    valid_ = own_validity();
  }

  // There is no move, which would leave pointers to the structs without a share in them.
  slice(const slice&) = default;
  slice& operator=(const slice&) = default;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const bitmap& valid() const { return valid_; }

  [[nodiscard]] slice child(std::int64_t index) const {
    if (index < 0 || index >= children()) fail(label(), " has ", children(), " children, and so none at index ", index);
    slice inner = *this;
    inner.enter(array_->children[index], schema_->children[index], first_);
    if (std::cmp_less(inner.array_->length, first_ + size_))
      fail(inner.label(), " has ", inner.array_->length, " rows, but its parent needs ", first_ + size_);
    inner.valid_ = both(valid_, inner.own_validity(), size_);
    return inner;
  }

  [[nodiscard]] slice child(std::string_view name) const {
    std::int64_t found = -1;
    std::string names;
    for (std::int64_t i = 0; i < children(); ++i) {
      const std::string_view each = name_of(schema_->children[i]);
      if (each == name && std::exchange(found, i) >= 0)
        fail(label(), " has several children named \"", name, "\"; choose one by its index");
      names += concat(i == 0 ? "; it has \"" : ", \"", each, "\"");
    }
    if (found < 0) fail(label(), " has no child named \"", name, "\"", names);
    return child(found);
  }

  [[nodiscard]] slice as_integers() const {
    slice plain = *this;
    plain.is_encoded_ = false;
    if (starts_with_any({"tdD", "tts", "ttm"})) plain.format_ = format_of(scalar::i32);
    else if (starts_with_any({"tdm", "ttu", "ttn", "ts", "tD"})) plain.format_ = format_of(scalar::i64);
    else if (format_.size() != 1 || format_.find_first_of("cCsSiIlL") != 0)
      fail(label(), " holds ", type_name(), ", which is not stored as integers");
    return plain;
  }

  void require_no_nulls() const {
    if (const std::size_t nulls = valid_.zeros(size_); nulls != 0)
      fail(label(), " is null in ", nulls, " of its ", size_,
           " rows; call nullable<T>(), which also gives the column that tells which");
  }

  [[nodiscard]] array_ref numbers(scalar type) const {
    return foreign_array(label(), data(type), first_ * size_of(type), size_, type, owner_);
  }

  [[nodiscard]] bitmap booleans() const {
    return {static_cast<const std::uint8_t*>(data(scalar::boolean)), first_, owner_};
  }

 private:
  static std::string_view name_of(const ArrowSchema* schema) {
    return schema != nullptr && schema->name != nullptr ? schema->name : "";
  }

  [[nodiscard]] std::string label() const {
    return name_of(schema_).empty() ? "the Arrow array" : concat("the Arrow array \"", name_of(schema_), "\"");
  }

  [[nodiscard]] std::string type_name() const {
    if (is_encoded_) return "the codes of a dictionary";
    if (format_ == "+s") return "structs";
    for (unsigned i = 0; i <= static_cast<unsigned>(scalar::f64); ++i)
      if (format_ == format_of(static_cast<scalar>(i))) return portable_name(static_cast<scalar>(i));
    return concat("the format \"", format_, "\"");
  }

  [[nodiscard]] bool starts_with_any(std::initializer_list<std::string_view> prefixes) const {
    for (const std::string_view prefix : prefixes)
      if (format_.starts_with(prefix)) return true;
    return false;
  }

  /// A parent's offset, `skipped`, applies to its children on top of their own.
  void enter(const ArrowArray* array, const ArrowSchema* schema, std::size_t skipped) {
    if (array == nullptr || array->release == nullptr) fail("the ArrowArray is null, or has been released or moved");
    if (schema == nullptr || schema->release == nullptr) fail("the ArrowSchema is null, or has been released or moved");
    array_ = array;
    schema_ = schema;
    constexpr std::int64_t most_rows = PTRDIFF_MAX / sizeof(bits);
    if (array->length < 0 || array->offset < 0 || array->length > most_rows - array->offset)
      fail(label(), " has the impossible length ", array->length, " at the offset ", array->offset);
    if (schema->format == nullptr) fail(label(), " has no format");
    if (array->n_buffers > 0 && array->buffers == nullptr) fail(label(), " has a null list of buffers");
    format_ = schema->format;
    is_encoded_ = schema->dictionary != nullptr;
    first_ = skipped + static_cast<std::size_t>(array->offset);
  }

  /// A count of -1 means that the producer has not counted.
  [[nodiscard]] bitmap own_validity() const {
    // The null type, unions and run-end encoding have no bitmap, and their values cannot be read either.
    if (array_->null_count == 0 || array_->n_buffers < 1 || starts_with_any({"n", "+u", "+r"})) return {};
    if (array_->buffers[0] == nullptr && array_->null_count > 0) fail(label(), " has nulls, but no validity bitmap");
    return {static_cast<const std::uint8_t*>(array_->buffers[0]), first_, owner_};
  }

  [[nodiscard]] std::int64_t children() const {
    if (format_ != "+s") fail(label(), " holds ", type_name(), ", but only a struct or a record batch has children");
    const std::int64_t count = schema_->n_children;
    if (array_->n_children != count)
      fail(label(), " has ", array_->n_children, " children, but its schema has ", count);
    if (count > 0 && (array_->children == nullptr || schema_->children == nullptr))
      fail(label(), " has a null list of children");
    return count;
  }

  [[nodiscard]] const void* data(scalar type) const {
    if (is_encoded_ || format_ != format_of(type))
      fail(label(), " holds ", type_name(), ", not ", portable_name(type),
           is_encoded_ || starts_with_any({"td", "tt", "ts", "tD"}) ? "; as_integers() gives the numbers that it stores"
                                                                    : "");
    if (array_->n_buffers != 2) fail(label(), " has ", array_->n_buffers, " buffers, but its type has 2");
    if (size_ != 0 && array_->buffers[1] == nullptr) fail(label(), " has ", size_, " rows, but a null pointer to them");
    return array_->buffers[1];
  }

  share owner_;
  const ArrowArray* array_ = nullptr;
  const ArrowSchema* schema_ = nullptr;
  std::string_view format_;
  bool is_encoded_ = false;
  std::size_t first_ = 0;  ///< the place of row 0 in the array's buffers
  std::size_t size_ = 0;
  bitmap valid_;  ///< clear also where a struct around it is null
};
}  // namespace weft::detail::arrow
