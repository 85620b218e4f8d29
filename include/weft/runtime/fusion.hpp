// Writes element-wise jobs as one kernel, in which each array of numbers is a variable that is loaded and stored once.
#pragma once

#include <weft/ir/passes/prune.hpp>
#include <weft/ir/rules/philox.hpp>
#include <weft/ir/statements.hpp>
#include <weft/runtime/elementwise.hpp>

#include <mutex>
#include <string>
#include <vector>

namespace weft::detail {
/// Whether it is a parameter or the like, which a kernel takes as a value.
inline bool is_one_value(const elementwise& job, const elementwise::operand& operand) {
  const array_ref& array = *operand.array;
  return job.pipeline != nullptr && !operand.is_own && array.size == 1 &&
         (array.backing == nullptr || array.backing->serves_as == storage::role::parameter);
}

/// Equal kernels get one serial number, so that a device builds them once.
WEFT_SHARED inline std::uint64_t serial_for(const std::string& contents) {
  static std::mutex mutex;
  static auto* const known = new std::vector<std::pair<std::string, std::uint64_t>>;
  const std::lock_guard lock(mutex);
  for (const auto& [text, serial] : *known)
    if (text == contents) return serial;
  return known->emplace_back(contents, ++last_kernel_serial).second;
}

/// The jobs have as many rows and one mode. Two arrays that overlap, of which one is written, are both the rows' own,
/// start at one address and have one type.
class fused_kernel {
 public:
  /// The arrays that start at one of `unstored` are read by nothing else, and so get no memory.
  fused_kernel(std::span<const elementwise> jobs, std::span<const void* const> unstored) {
    for (std::size_t j = 0; j < jobs.size(); ++j)
      for (std::size_t i = 0; i < jobs[j].operands.size(); ++i)
        if (jobs[j].operands[i].type != nullptr && !is_one_value(jobs[j], jobs[j].operands[i])) meet(jobs, j, i);
    index_ = into_.leaf(opcode::global_index, scalar::i32);
    row_ = index_ + argument({source::first}, scalar::i32);
    for (held_array& each : arrays_)
      start(each, std::find(unstored.begin(), unstored.end(), each.data) == unstored.end());
    for (std::size_t j = 0; j < jobs.size(); ++j)
      jobs[j].kernel != nullptr ? add_kernel(jobs[j], j) : add_map(jobs[j], j);
    for (const held_array& each : arrays_)
      if (each.element && each.use.written && each.memory.owner != nullptr)
        ir::put(ir::place_in(each.memory, index_), each.element->get());

    code_ = ir::prune(into_.code());
    serial_ = serial_for(contents(jobs[0].mode()));
    program_ = {{"fused", parameters_, attachments_, code_, code_, jobs[0].mode()}, uses_, false, 0, nullptr, &serial_};
  }

  /// `jobs` are like those that it was made from. With `is_part`, the launch has the host's copy of just its own rows.
  [[nodiscard]] launch bind(std::span<const elementwise> jobs, std::uint32_t first, std::uint32_t count,
                            bool is_part) const {
    launch work{&program_, {count, 1, 1}, {}, {}, {}};
    for (const source& each : sources_) {
      const elementwise& job = jobs[each.job];
      array_ref& array = work.arrays.emplace_back(borrowed_array(nullptr, 0, 1));
      bits& word = work.scalars.emplace_back(first);
      if (each.what == source::slot)
        word = (job.kernel != nullptr ? job.kernel->scalars : job.pipeline->scalars)[each.which];
      if (each.what == source::width) word = job.rows;
      if (each.what != source::value && each.what != source::array) continue;
      const elementwise::operand& operand = job.operands[each.which];
      if (each.what == source::array) array = *operand.array;
      if (each.what == source::array && is_part && operand.is_own)
        (array = elements_of(array, first, count)).backing = nullptr;
      word = each.what == source::array ? array.size : read_scalar(operand.array->data, 0, operand.type->number);
    }
    return work;
  }

 private:
  /// What a parameter is given.
  struct source {
    enum kind : std::uint8_t { first, width, slot, value, array } what;
    std::size_t job = 0, which = 0;
  };

  struct held_array {
    const void* data;
    const element_type* type;
    bool is_own;
    std::size_t first_job;  ///< if that replaces it, it need not be loaded
    source longest;
    std::size_t size;
    ir::array_use use;
    ir::value memory = {};
    std::optional<ir::variable> element = {};
  };

  held_array* find(const elementwise::operand& operand) {
    for (held_array& each : arrays_)
      if (each.data == operand.array->data && each.is_own == operand.is_own && *each.type == *operand.type)
        return &each;
    return nullptr;
  }

  void meet(std::span<const elementwise> jobs, std::size_t job, std::size_t which) {
    const elementwise::operand& operand = jobs[job].operands[which];
    const source here{source::array, job, which};
    held_array* held = find(operand);
    if (held == nullptr)
      held = &arrays_.emplace_back(
          held_array{operand.array->data, operand.type, operand.is_own, job, here, 0, {.replaced = true}});
    if (operand.array->size > held->size) held->size = operand.array->size, held->longest = here;
    if (held->first_job == job) held->use.replaced &= operand.replaced;
    held->use.written |= operand.written;
    held->use.read = !held->use.replaced;
  }

  ir::value parameter(source from, ir::role kind, const element_type* type, ir::array_use use) {
    const auto position = static_cast<unsigned>(parameters_.size());
    parameters_.push_back({kind, type, 1, position, 1});
    uses_.push_back(use);
    sources_.push_back(from);
    if (kind == ir::role::arg) return into_.leaf(opcode::given, type->number, position);
    const scalar word = type->is_scalar() ? type->number : integer_type(std::min(type->alignment, 8U), false);
    return into_.leaf(kind == ir::role::in ? opcode::input : opcode::output, word, position);
  }

  ir::value argument(source from, scalar type) { return parameter(from, ir::role::arg, stored_description(type), {}); }

  void start(held_array& held, bool is_stored) {
    if (is_stored)
      held.memory = parameter(held.longest, held.use.written ? ir::role::inout : ir::role::in, held.type, held.use);
    if (!held.is_own || !held.type->is_scalar()) return;
    held.element.emplace(is_stored && held.use.read ? ir::fetch(ir::place_in(held.memory, index_))
                                                    : into_.constant(held.type->number, 0));
  }

  void add_kernel(const elementwise& job, std::size_t position) {
    const ir::written_kernel& written = job.kernel->what->source;
    const ir::table_view code = written.code;
    const std::size_t attached = attachments_.size();
    attachments_.insert(attachments_.end(), written.attachments.begin(), written.attachments.end());
    std::vector<ir::value> mapped(code.size());
    std::vector<const held_array*> held(code.size());  // for an array, and for a place in it
    for (std::size_t i = 0; i < code.size(); ++i) {
      ir::instruction each = code[i];
      const held_array* const array = arity_of(each.op) != 0 ? held[each.operands[0]] : nullptr;
      const bool is_variable = array != nullptr && array->element;
      if (each.op == opcode::table || each.op == opcode::pure_call) each.immediate += attached;
      if (each.op == opcode::input || each.op == opcode::output)
        mapped[i] = (held[i] = find(job.operands[each.immediate]))->memory;
      else if (each.op == opcode::given) mapped[i] = argument({source::slot, position, each.immediate}, each.type);
      else if (each.op == opcode::global_index && each.immediate == 0) mapped[i] = row_;
      else if (each.op == opcode::grid_size && each.immediate == 0) mapped[i] = argument({source::width}, each.type);
      else if (each.op == opcode::place && is_variable) held[i] = array;
      else if (each.op == opcode::place && array != nullptr && array->is_own)
        mapped[i] = ir::place_in(array->memory, index_, into_.constant(true), each.type, ir::spacing::of(each));
      else if (each.op == opcode::fetch && is_variable) mapped[i] = array->element->get();
      else if (each.op == opcode::put && is_variable) array->element->set(mapped[each.operands[1]]);
      else if (each.op != opcode::require) mapped[i] = ir::replay(into_, each, mapped.data());
    }
  }

  void add_map(const elementwise& job, std::size_t position) {
    const ir::table_view code = job.pipeline->what->code;
    std::vector<ir::value> mapped(code.size());
    for (std::size_t i = 0; i < code.size(); ++i) {
      const ir::instruction& each = code[i];
      const ir::value a = mapped[each.operands[0]];
      if (each.op == opcode::argument) mapped[i] = argument({source::slot, position, each.immediate}, each.type);
      else if (each.op == opcode::row) mapped[i] = ir::convert(each.type, row_);
      else if (each.op == opcode::philox)
        mapped[i] = ir::philox_word_at(each.type, ir::convert(a.type, row_) + a, mapped[each.operands[1]],
                                       mapped[each.operands[2]]);
      else if (each.op == opcode::column) mapped[i] = find(job.operands[each.immediate])->element->get();
      else if (each.op == opcode::store)
        find(job.operands[job.pipeline->arrays.size() + each.immediate])->element->set(a);
      else if (each.op != opcode::gather) mapped[i] = ir::replay(into_, each, mapped.data());
      else if (is_one_value(job, job.operands[each.immediate]))
        mapped[i] = argument({source::value, position, each.immediate}, each.type);
      else mapped[i] = ir::fetch(ir::place_in(find(job.operands[each.immediate])->memory, a));
    }
  }

  [[nodiscard]] std::string contents(ir::precision mode) const {
    std::string text = concat(static_cast<int>(mode));
    for (const ir::instruction& each : code_)
      text += concat(";", to_bits(each.op), ",", to_bits(each.type), ",", each.operands[0], ",", each.operands[1], ",",
                     each.operands[2], ",", each.immediate);
    for (const ir::parameter& each : parameters_) {
      text += concat(";", static_cast<int>(each.kind), each.type->name, each.type->size);
      each.type->each_leaf([&](scalar type, std::uint32_t offset) { text += concat(",", to_bits(type), "@", offset); });
    }
    for (const ir::attachment& each : attachments_) {
      if (each.function != nullptr)
        text += concat(each.function->name, each.function->cuda, each.function->opencl, each.function->vulkan);
      else text.append(static_cast<const char*>(each.address), each.size * each.type->size);
    }
    return text;
  }

  ir::recorder into_;
  ir::value index_, row_;  ///< in the arrays that the launch is given, and in the whole
  std::vector<held_array> arrays_;
  std::vector<source> sources_;
  std::vector<ir::parameter> parameters_;
  std::vector<ir::array_use> uses_;
  std::vector<ir::attachment> attachments_;
  ir::table code_;
  std::atomic<std::uint64_t> serial_ = 0;
  kernel_program program_{};
};

/// A launch of `count` rows from `first`, for an accelerator. Of each array that is the rows' own it has just those
/// elements, as a host range; so the caller makes the host's copies current, and marks those that are written.
inline launch part_of(const elementwise& job, std::uint32_t first, std::uint32_t count) {
  share owner;
  const std::span jobs(&job, 1);
  launch part = owner.emplace<fused_kernel>(jobs, std::span<const void* const>()).bind(jobs, first, count, true);
  part.owner = std::move(owner);
  return part;
}
}  // namespace weft::detail
