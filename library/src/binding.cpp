#include <fmt/format.h>

#include <algorithm>

#include "library/src/call.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/support/round_up.hpp"

namespace kernscope::v1::detail {
namespace {

std::vector<core::Number> numbers_in(const PlainBytes& value) {
  const Scalar scalar = scalar_of(value.type);
  std::vector<core::Number> numbers;
  for (std::size_t at = 0; at < value.bytes.size(); at += size_of(scalar))
    numbers.push_back(load_number(scalar, &value.bytes[at]));
  return numbers;
}

class Binder {
 public:
  Binder(const KernelState& kernel, std::size_t index, const ArgumentState& argument, Call& call)
      : kernel_(kernel),
        index_(index),
        parameter_(kernel.signature->parameters[index]),
        declared_(kernel.settings.declared ? &kernel.settings.declared->at(index) : nullptr),
        api_(kernel.signature->api),
        argument_(argument),
        call_(call) {}

  core::Argument operator()(const PlainBytes& value) const {
    if (parameter_.kind != ParameterKind::Value) misfit();
    const bool is_number = value.type.kind != Type::Kind::Struct;
    if (const std::optional<Type> complex = complex_type(); complex && is_number)
      return as_complex(value, *complex);
    // PTX shows a struct or a vector as bytes, without a type.
    const bool takes_numbers = parameter_.type || (parameter_.is_untyped && components_of(value.type) == 1);
    if (is_number && takes_numbers) return cast(value, parameter_);
    if (parameter_.type && !parameter_.is_untyped) misfit();
    if (parameter_.size != 0 && parameter_.size != value.bytes.size()) misfit();
    return ValueArgument{value.bytes};
  }

  core::Argument operator()(const AnyArray& array) const {
    const ArrayState& state = *state_of(array);
    if (!takes_buffer(parameter_)) misfit();
    if (state.backend != kernel_.backend) {
      check_same_backend(state.backend, fmt::format("the array for '{}'", parameter_.name), kernel_.backend,
                         fmt::format("kernel '{}'", kernel_.signature->name));
    }
    check_elements(state.type);
    check_order(state);
    if (state.bytes() == 0) return BufferArgument{};
    const bool is_writable = !parameter_.points_to_const && parameter_.kind != ParameterKind::ConstantPointer;
    call_.arrays.push_back({index_, state.memory, state.offset, state.bytes(), is_writable});
    call_.given.push_back(array);
    return BufferArgument{};
  }

  core::Argument operator()(const std::shared_ptr<HostArray>& values) const {
    return (*this)(values->on(kernel_.backend));
  }

  core::Argument operator()(const Local& memory) const {
    const bool is_shared = api_ == Api::Cuda && declared_ != nullptr && declared_->is_local;
    if (parameter_.kind != ParameterKind::LocalPointer && !is_shared) misfit();
    if (!is_shared) check_elements(memory.type);
    if (memory.count == 0) throw SizeError(fmt::format("{} is given no local memory", subject()));
    const std::uint64_t bytes = std::min(memory.count, kMaxBufferBytes) * memory.type.size;
    if (!is_shared) return LocalArgument{bytes};
    // CUDA has one block of dynamic shared memory, so a composed kernel is told where its part starts.
    constexpr std::uint64_t kAlignment = 16;
    const std::uint64_t start = round_up(call_.launch.shared_bytes, kAlignment);
    call_.launch.shared_bytes = start + bytes;
    ValueArgument value{Bytes(sizeof(std::uint32_t))};
    store_integer(Scalar::U32, start, value.bytes.data());
    return value;
  }

  core::Argument operator()(std::nullptr_t) const {
    if (!takes_buffer(parameter_)) misfit();
    return BufferArgument{};
  }

  [[noreturn]] void misfit(std::string_view advice = "") const {
    if (parameter_.kind == ParameterKind::Unsupported)
      throw ArgumentTypeError(subject() + " has a type that is not supported");
    if (parameter_.kind == ParameterKind::Image || parameter_.kind == ParameterKind::Sampler)
      throw ArgumentTypeError(subject() +
                              " has a type that is not supported in the library; use a launch file");
    throw ArgumentTypeError(fmt::format("{} cannot take {}{}", subject(), argument_.describe(), advice));
  }

 private:
  [[nodiscard]] std::string subject() const {
    return fmt::format("kernel '{}': parameter '{}'", kernel_.signature->name,
                       declaration_of(parameter_, api_));
  }

  [[nodiscard]] std::optional<Type> complex_type() const {
    const std::string& name = declared_ != nullptr ? declared_->type : parameter_.type_name;
    if (name == "cfloat_t") return type_of<std::complex<float>>();
    if (name == "cdouble_t") return type_of<std::complex<double>>();
    return std::nullopt;
  }

  [[nodiscard]] ValueArgument cast(const PlainBytes& value, const core::Parameter& to) const {
    if (value.type.kind == Type::Kind::Complex && to.type && to.type->width != 2) misfit();
    try {
      return core::convert({numbers_in(value)}, to, api_);
    } catch (const core::InputError& error) {
      throw ArgumentTypeError(fmt::format("kernel '{}': {}", kernel_.signature->name, error.what()));
    }
  }

  [[nodiscard]] ValueArgument as_complex(const PlainBytes& value, Type complex) const {
    if (value.type.width != 1) misfit();
    core::Parameter parts = parameter_;
    parts.type = ElementType{scalar_of(complex), components_of(value.type)};
    parts.is_untyped = false;
    ValueArgument result = cast(value, parts);
    result.bytes.resize(complex.size);
    return result;
  }

  /// Numbers may be grouped into other vectors than the kernel's, as in a launch file.
  [[nodiscard]] bool suits(Type type) const {
    if (const std::optional<Type> complex = complex_type()) return type == *complex;
    if (parameter_.is_untyped) return true;
    if (!parameter_.type) return parameter_.size <= 1 || parameter_.size == type.size || type == Type{};
    if (type.kind == Type::Kind::Struct) return type.size == parameter_.size;
    // OpenCL pads a 3-vector, and CUDA does not.
    if (parameter_.type->width == 3 && type.width != 1 && type.width != (api_ == Api::Cuda ? 3 : 4))
      return false;
    if (type.kind == Type::Kind::Complex && parameter_.type->width == 1) return false;
    return can_read_as(scalar_of(type), parameter_.type->scalar);
  }

  void check_elements(Type type) const {
    if (!suits(type)) misfit("; convert<T>() changes the values' type, and view<T>() keeps the bytes");
  }

  void check_order(const ArrayState& array) const {
    const bool wants_columns = declared_ != nullptr && declared_->is_column_major;
    if (!(wants_columns ? array.is_column_major() : array.is_row_major())) {
      std::string_view found = wants_columns ? "row-major" : "column-major";
      if (!array.is_row_major() && !array.is_column_major()) found = "a view with gaps";
      throw MemoryOrderError(fmt::format("{} needs a {}-major array, but is given one of shape {} that is {}",
                                         subject(), wants_columns ? "column" : "row", to_text(array.shape),
                                         found));
    }
    if (!parameter_.type || parameter_.is_untyped || parameter_.type->width == 3) return;
    if (array.offset % parameter_.type->size() != 0)
      misfit(fmt::format(" that starts at byte {}, which is misaligned for it", array.offset));
  }

  const KernelState& kernel_;
  std::size_t index_;
  const core::Parameter& parameter_;
  const Declared* declared_;
  Api api_;
  const ArgumentState& argument_;
  Call& call_;
};

}  // namespace

void bind(const KernelState& kernel, std::size_t parameter, const ArgumentState& argument, Call& call) {
  const Binder binder(kernel, parameter, argument, call);
  const auto& declared = kernel.settings.declared;
  if (declared && declared->at(parameter).is_local && !std::holds_alternative<Local>(argument.value))
    binder.misfit(", since it stands for local memory");
  call.launch.arguments.push_back(std::visit(binder, argument.value));
}

}  // namespace kernscope::v1::detail
