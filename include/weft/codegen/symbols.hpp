// The names and declarations of what a user's kernel takes and has attached.
#pragma once

#include <weft/codegen/records.hpp>
#include <weft/ir/kernel.hpp>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

namespace weft::detail::codegen {
struct declared_parameter {
  std::string text, remark;
  std::string name;
  scalar type;  ///< u64 for an array

  static declared_parameter value(const language& target, scalar type, const std::string& name,
                                  std::string remark = {}) {
    return {concat(target.name_of(type), " ", name), std::move(remark), name, type};
  }

  static declared_parameter array(const language& target, bool is_const, std::string_view element,
                                  const std::string& name, const std::string& remark = {}) {
    const std::string pointer = concat(target.global, is_const ? "const " : "", element, "*");
    if (target.is_shader) return value(target, scalar::u64, name, concat(pointer, remark.empty() ? "" : "; ", remark));
    return {concat(pointer, " ", name), remark, name, scalar::u64};
  }
};

constexpr bool is_argument_array(const ir::instruction& array) {
  return array.op == opcode::input || array.op == opcode::output;
}

/// glslang gives every access to a record the alignment of the reference, which is this. Vulkan wants a scalar's own,
/// so a wider field is reached by its address.
constexpr unsigned narrowest_size(const element_type& record) {
  unsigned least = sizeof(bits);
  record.each_leaf([&](scalar type, std::uint32_t /*offset*/) { least = std::min(least, size_of(type)); });
  return least;
}

class symbols {
 public:
  /// It adds the kernel's records to those of the translation unit.
  symbols(const ir::kernel& kernel, const language& target, std::vector<const element_type*>& records)
      : kernel_(kernel), written_(*kernel.written), target_(target), records_(records) {
    for (unsigned i = 0; i < written_.parameters.size(); ++i) {
      const ir::parameter& each = written_.parameters[i];
      const std::string stem = parameter_name(i);
      if (each.is_array()) declare(*each.type, target, records, structs_);
      if (each.is_array() && target.is_shader && !each.type->is_scalar()) add_reference(*each.type);
      if (each.kind == ir::role::arg)
        each.type->each_leaf([&](scalar type, std::uint32_t offset) {
          slots_.push_back({leaf_name(stem, path_to(*each.type, offset).text), stored_type(type),
                            type == scalar::boolean ? "0 or 1" : ""});
        });
      else if (each.kind == ir::role::shared) add_shared(stem, each.type->size);
      else if (each.dimensions == 1) slots_.push_back({stem + "_size", scalar::i64, "in elements"});
      else
        slots_.insert(slots_.end(), {{stem + "_rows"},
                                     {stem + "_columns"},
                                     {stem + "_stride", scalar::i64, "the elements from one row to the next"}});
    }
  }

  [[nodiscard]] std::string parameter_name(std::size_t i) const {
    constexpr const char* stems[] = {"in", "out", "inout", "arg", "tile"};
    return concat(stems[static_cast<std::size_t>(written_.parameters[i].kind)], i);
  }

  [[nodiscard]] std::vector<declared_parameter> parameters() const {
    std::vector<declared_parameter> all;
    for (const auto [what, which] : ir::parameters_of(kernel_)) {
      using enum ir::device_parameter::kind;
      if (what == array) {
        const ir::parameter& each = written_.parameters[which];
        all.push_back(declared_parameter::array(target_, each.kind == ir::role::in,
                                                type_name(*each.type, target_, records_), parameter_name(which)));
      } else if (what == slot) {
        all.push_back(declared_parameter::value(target_, slots_[which].type, slots_[which].name, slots_[which].remark));
      } else if (what == all_slots) {
        all.push_back(declared_parameter::array(target_, true, target_.name_of(scalar::u64), "scalars", slot_list()));
      } else if (what == faults) {
        all.push_back(declared_parameter::array(target_, false, target_.name_of(scalar::u32), "faults",
                                                "may be null; see weft_report"));
      } else if (!written_.is_function()) {
        all.push_back(declared_parameter::value(
            target_, scalar::i32,
            expand(what == grid_size ? "grid_$D" : "first_group_$D", target_, {.immediate = which}),
            what == grid_size && which == 0 ? "in threads, not in groups" : ""));
      }
    }
    if (target_.which == dialect::opencl && written_.has_sized_shared())
      all.push_back({"local ulong* weft_shared", "large enough for every tile", "weft_shared", scalar::u64});
    return all;
  }

  /// The records, the tables and the external functions.
  [[nodiscard]] std::vector<declaration> declarations() const {
    std::vector<declaration> all = structs_;
    if (target_.is_shader && ir::has_many_slots(written_)) {
      all.push_back(reference_to("uint64_t", sizeof(bits)));
      if (written_.has_sized_shared())
        all.push_back({"", "layout(constant_id = 3) const int weft_shared_bytes = 1;\n"});
    }
    for (const ir::instruction& each : kernel_.code) {
      if (each.op == opcode::table) all.push_back({"", table(each)});
      if (each.op != opcode::call && each.op != opcode::pure_call) continue;
      const ir::external_function& function = function_of(each);
      if (function.source(target_.which).empty())
        fail("the kernel ", written_.name, " calls the external function ", function.name, ", which has no ",
             name_of_language(target_.which), " source");
      all.push_back({"external", concat(function.source(target_.which), "\n")});
    }
    return all;
  }

  /// For a `sized_shared`, that of its offset.
  [[nodiscard]] std::string name_of(const ir::instruction& leaf) const {
    const bits which = leaf.immediate;
    if (leaf.op == opcode::input || leaf.op == opcode::output) return parameter_name(which);
    if (leaf.op == opcode::table && (target_.is_shader || declared_type(leaf) == leaf.type)) return table_name(leaf);
    if (leaf.op == opcode::table)
      return expand(concat("((", target_.constant, "$T*)", table_name(leaf), ")"), target_, leaf);
    if (leaf.op == opcode::grid_size) return expand("grid_$D", target_, leaf);
    if (which >= slots_.size()) return expand("first_group_$D", target_, {.immediate = which - slots_.size()});
    if (!ir::has_many_slots(written_)) return slots_[which].name;
    const scalar type = slots_[which].type;
    const std::string whole = target_.is_shader ? concat("at_uint64_t(scalars + ", which * sizeof(bits), ").value")
                                                : concat("scalars[", which, "]");
    const std::string word =
        concat("(", cast_to(opcode::convert, is_float(type) ? unsigned_type(type) : type, whole, target_), ")");
    return is_float(type) ? cast_to(opcode::reinterpret, type, word, target_) : word;
  }

  /// A shader cannot lay two arrays over one memory, so each `sized_shared` has its own, and a specialization constant
  /// for its length: 4 plus the position of that argument. With many slots, it takes 3, the bytes of them all.
  [[nodiscard]] std::string sized_array(const ir::instruction& leaf, const std::string& name) const {
    std::size_t constant = 3, unit = 1;
    const std::vector<ir::device_parameter> all = ir::parameters_of(kernel_);
    for (std::size_t i = 0; i < all.size(); ++i)
      if (all[i].what == ir::device_parameter::slot && all[i].which + 1 == leaf.immediate) constant = 4 + i;
    for (const ir::parameter& each : written_.parameters)
      if (constant != 3 && each.slot + 1 == leaf.immediate) unit = each.type->size;
    const std::string length = constant == 3 ? "weft_shared_bytes" : name + "_length";
    const unsigned word = size_of(leaf.type);
    const std::string words = unit == word ? length : concat("(", length, " * ", unit, " + ", word - 1, ") / ", word);
    return concat(constant == 3 ? "" : concat("layout(constant_id = ", constant, ") const int ", length, " = 1;\n"),
                  "shared ", target_.name_of(leaf.type), " ", name, "[", length, " > 0 ? ", words, " : 1];\n");
  }

  /// Whether a table of floats is declared as their bits.
  [[nodiscard]] bool is_encoded(const ir::instruction& array) const {
    return array.op == opcode::table && declared_type(array) != array.type;
  }

  [[nodiscard]] std::string type_of(const element_type& element) const { return type_name(element, target_, records_); }

  [[nodiscard]] const ir::external_function& function_of(const ir::instruction& call) const {
    return *written_.attachments[call.immediate].function;
  }

  /// The record that an array is declared to hold, if any.
  [[nodiscard]] const element_type* record_in(const ir::instruction& array) const {
    if (!is_argument_array(array)) return nullptr;
    const element_type* const type = written_.parameters[array.immediate].type;
    return type->is_scalar() ? nullptr : type;
  }

 private:
  struct named_slot {
    std::string name;
    scalar type = scalar::i32;
    std::string remark = {};
  };

  void add_reference(const element_type& record) {
    structs_.push_back(reference_to(type_of(record), narrowest_size(record)));
  }

  void add_shared(const std::string& stem, std::uint32_t element_size) {
    const char* const memory = target_.which == dialect::cuda ? "the dynamic shared memory" : "weft_shared";
    slots_.push_back(
        {stem + "_size", scalar::i32, concat("a shared array's length, in elements of ", element_size, " bytes")});
    slots_.push_back({stem + "_offset", scalar::i32,
                      target_.is_shader ? "not used" : concat("its place in ", memory, ", in bytes: a multiple of 8")});
  }

  /// A record that is an `arg` comes scalar by scalar.
  [[nodiscard]] std::string leaf_name(const std::string& stem, const std::string& path) const {
    std::string name = identifier(stem + path + " ");  // the space lets a last underscore go
    while (std::any_of(slots_.begin(), slots_.end(), [&](const named_slot& other) { return other.name == name; }))
      name += concat("_", slots_.size());
    return name;
  }

  [[nodiscard]] std::string slot_list() const {
    std::string text = "the bits of each of these, in a word of its own:";
    for (const named_slot& each : slots_) text += concat("\n    //   ", target_.name_of(each.type), " ", each.name);
    return text;
  }

  [[nodiscard]] std::string table_name(const ir::instruction& leaf) const {
    return concat("weft_", kernel_.name, "_table", leaf.immediate);
  }

  /// A table of records is declared as words.
  [[nodiscard]] std::vector<bits> words_of(const ir::instruction& leaf) const {
    const ir::attachment& source = written_.attachments[leaf.immediate];
    const std::size_t size = size_of(leaf.type);
    std::vector<bits> words(source.size * source.type->size / size);
    for (std::size_t i = 0; i < words.size(); ++i)
      std::memcpy(&words[i], static_cast<const char*>(source.address) + i * size, size);
    return words;
  }

  /// So is one with a float that has no literal, as the call that spells that cannot initialise a constant.
  [[nodiscard]] scalar declared_type(const ir::instruction& leaf) const {
    const std::vector<bits> words = words_of(leaf);
    const auto is_plain = [&](bits word) { return has_literal(leaf.type, word); };
    return std::all_of(words.begin(), words.end(), is_plain) ? leaf.type : unsigned_type(leaf.type);
  }

  [[nodiscard]] std::string table(const ir::instruction& leaf) const {
    constexpr std::size_t in_a_line = 8;
    const std::vector<bits> words = words_of(leaf);
    const scalar type = declared_type(leaf);
    std::string text =
        concat(target_.table, " ", target_.name_of(type), " ", table_name(leaf), "[", words.size(), "] = {");
    for (std::size_t i = 0; i < words.size(); ++i)
      text += concat(i % in_a_line == 0 ? "\n    " : " ", literal(type, wrap(type, words[i]), target_), ",");
    return text + "\n};\n";
  }

  const ir::kernel& kernel_;
  const ir::written_kernel& written_;
  const language& target_;
  const std::vector<const element_type*>& records_;
  std::vector<named_slot> slots_;
  std::vector<declaration> structs_;
};
}  // namespace weft::detail::codegen
