// A function of the user's, and the arrays that it is given, as a job.
#pragma once

#include <weft/graph/job.hpp>
#include <weft/query/param.hpp>

#include <memory>
#include <span>
#include <tuple>

namespace weft::detail::graphs {
template <class T>
concept host_argument =
    is_param<std::remove_cvref_t<T>> || is_buffer<std::remove_cvref_t<T>> || (array_like<T> && adjacent<T>);

// Each gives the parameters of a function that is not generic.
template <class Result, class... Parameters>
std::tuple<Parameters...>* parameters_of(Result (*)(Parameters...));
template <class Result, class Closure, class... Parameters>
std::tuple<Parameters...>* parameters_of(Result (Closure::*)(Parameters...));
template <class Result, class Closure, class... Parameters>
std::tuple<Parameters...>* parameters_of(Result (Closure::*)(Parameters...) const);
template <class Function>
auto parameters_of(const Function&) -> decltype(graphs::parameters_of(&Function::operator()));

/// Whether the function's own signature shows that it is content with a `Given` at `Position`.
template <class Function, std::size_t Position, class Given>
constexpr bool settles_for() {
  if constexpr (requires(Function function) { graphs::parameters_of(function); }) {
    using all = std::remove_pointer_t<decltype(graphs::parameters_of(std::declval<Function>()))>;
    if constexpr (Position < std::tuple_size_v<all>)
      return std::is_convertible_v<Given, std::tuple_element_t<Position, all>>;
  }
  return false;
}

/// What the function gets for an argument.
template <class Function, std::size_t Position, host_argument Argument>
constexpr auto parameter_sample() {
  if constexpr (is_param<std::remove_cvref_t<Argument>>)
    return std::type_identity<typename std::remove_cvref_t<Argument>::value_type>{};
  else if constexpr (!writable_array<Argument> || settles_for<Function, Position, std::span<const item_of<Argument>>>())
    return std::type_identity<std::span<const item_of<Argument>>>{};
  else return std::type_identity<std::span<item_of<Argument>>>{};
}

template <class Parameter>
struct host_parameter {
  static constexpr bool is_written = false;
  static array_ref hold(const param<Parameter>& value) { return buffer_access::array_of(value); }
  static Parameter from(const array_ref& array) {
    Parameter value;
    std::memcpy(&value, array.data, sizeof(value));
    return value;
  }
};

template <class T>
struct host_parameter<std::span<T>> {
  static constexpr bool is_written = !std::is_const_v<T>;
  template <class Array>
  static array_ref hold(Array&& elements) {
    return readable(std::forward<Array>(elements));
  }
  static std::span<T> from(const array_ref& array) {
    if (array.backing != nullptr) array.backing->to_host();
    return {static_cast<T*>(is_written ? writable(array, 0) : const_cast<void*>(array.data)), array.size};
  }
};

template <bool Fits>
constexpr void require_host_function() {
  static_assert(
      Fits, "A host job takes a std::span for each array, of const if the array is, and a value for each weft::param.");
}

template <class Function, std::size_t... Is, host_argument... Arguments>
job host_job(std::string name, Function function, std::index_sequence<Is...> /*positions*/, Arguments&&... arguments) {
  return [&]<class... Parameters>(std::type_identity<Parameters>...) {
    job made{std::move(name),
             {.extras = {{host_parameter<Parameters>::hold(std::forward<Arguments>(arguments)),
                          host_parameter<Parameters>::is_written}...}},
             nullptr};
    require_host_function<std::invocable<Function&, Parameters...>>();
    if constexpr (std::invocable<Function&, Parameters...>)
      made.run = [own = std::make_shared<Function>(std::move(function))]([[maybe_unused]] const errand& work) {
        static_cast<void>((*own)(host_parameter<Parameters>::from(work.extras[Is].array)...));
      };
    return made;
  }(parameter_sample<Function, Is, Arguments>()...);
}
}  // namespace weft::detail::graphs
