#include <fmt/format.h>

#include <variant>

#include "library/src/call.hpp"
#include "library/src/resource.hpp"
#include "model/support/files.hpp"
#include "model/support/text.hpp"

namespace kernscope::v1 {
namespace detail {

struct IlKernelState {
  using Binding = std::variant<std::monostate, Resource, AnyArray, ResourceFormat>;

  std::shared_ptr<const il::Translation> translation;
  Kernel kernel;
  std::vector<Binding> bindings;  ///< One for each port.
  std::vector<std::uint64_t> domain;
};

}  // namespace detail

namespace {

using Binding = detail::IlKernelState::Binding;

std::string il_context_of(const detail::IlKernelState& state) {
  return fmt::format("kernel '{}': ", state.translation->kernel);
}

IlKernel with_binding(const IlKernel& kernel, const std::string& name, Binding binding) {
  auto state = std::make_shared<detail::IlKernelState>(*state_of(kernel));
  const std::vector<il::Port>& ports = state->translation->ports;
  const il::Port* port = find_named(ports, il::port_name(name));
  if (port == nullptr)
    throw UnknownArgumentError(il_context_of(*state) + unknown_name("register", name, names_of(ports)));
  const Resource* resource = std::get_if<Resource>(&binding);
  if (resource != nullptr && port->name == "g[]" && !resource->format().is_global)
    throw ArgumentTypeError(il_context_of(*state) + "g[] needs a resource whose format has is_global set");
  state->bindings[port - ports.data()] = std::move(binding);
  IlKernel result(std::move(state));
  return result;
}

/// What a run passes and stages.
class Run {
 public:
  explicit Run(const detail::IlKernelState& state) : state_(state) {
    for (const il::Port& port : state.translation->ports) add(port, state.bindings[layouts_.size()]);
  }

  Event submit(const Submit& how) && {
    const Geometry geometry = detail::refusing_as<SizeError>(
        il_context_of(state_), [&] { return il::geometry_of(*state_.translation, state_.domain, layouts_); });
    const Kernel kernel = detail::configured(state_.kernel, geometry, how);
    detail::Call call = detail::prepare_call(*state_of(kernel), arguments_);
    call.staged_copies = std::move(mirrors_);
    return detail::submit_call(*state_of(kernel), std::move(call));
  }

 private:
  void add(const il::Port& port, const Binding& binding) {
    if (std::holds_alternative<std::monostate>(binding))
      throw MissingArgumentError(
          fmt::format("{}register '{}' is not bound", il_context_of(state_), port.name));
    if (const auto* format = std::get_if<ResourceFormat>(&binding)) {
      add(port, Resource::device_only(*format, state_.kernel.backend()));
      return;
    }
    detail::ResourceMemory memory;
    if (const auto* resource = std::get_if<Resource>(&binding)) {
      memory = state_of(*resource)->memory();
      layouts_.push_back(state_of(*resource)->layout);
    } else {
      memory.array = std::get<AnyArray>(binding);
      layouts_.push_back(detail::layout_of(memory.array.type(), memory.array.shape()));
    }
    if (!memory.array.is_row_major())
      throw MemoryOrderError(
          fmt::format("{}register '{}' needs a row-major array", il_context_of(state_), port.name));
    arguments_.emplace_back(detail::retyped(memory.array, type_of<std::uint32_t>()));
    if (port.is_resource) arguments_.emplace_back(layouts_.back().as_argument());
    if (memory.host) mirrors_.push_back({state_of(memory.array)->memory, memory.host, port.is_written});
  }

  const detail::IlKernelState& state_;
  std::vector<il::Layout> layouts_;
  std::vector<Argument> arguments_;
  std::vector<detail::StagedCopy> mirrors_;
};

}  // namespace

IlKernel IlKernel::from_file(const std::filesystem::path& path, const Backend& backend) {
  return from_text(detail::translating([&] { return read_text(path); }), backend, path.string());
}

IlKernel IlKernel::from_text(const std::string& text, const Backend& backend, const std::string& name) {
  ProgramSource source{extension_of(name) == ".il" ? name : name + ".il", text};
  const auto translation =
      std::make_shared<const il::Translation>(detail::translating([&] { return il::generate(source); }));
  replace_text(source, translation->code, {.warnings = translation->warnings});
  const Program program = detail::program_of(
      {state_of(backend), detail::compile(state_of(backend), std::move(source), true, {})});
  return IlKernel(std::make_shared<const detail::IlKernelState>(detail::IlKernelState{
      translation, program[translation->kernel], std::vector<Binding>(translation->ports.size())}));
}

std::vector<std::string> IlKernel::registers() const { return names_of(state_of(*this)->translation->ports); }

std::string IlKernel::source() const { return state_of(*this)->translation->code; }

IlKernel IlKernel::bind(const std::string& name, const Resource& resource) const {
  return with_binding(*this, name, resource);
}

IlKernel IlKernel::bind(const std::string& name, const AnyArray& array) const {
  std::ignore = detail::layout_of(array.type(), array.shape());
  return with_binding(*this, name, array);
}

IlKernel IlKernel::scratch(const std::string& name, const ResourceFormat& format) const {
  std::ignore = detail::layout_of(format);
  return with_binding(*this, name, format);
}

IlKernel IlKernel::domain(std::uint64_t x, std::uint64_t y, std::uint64_t width, std::uint64_t height) const {
  auto state = std::make_shared<detail::IlKernelState>(*state_of(*this));
  state->domain = {x, y, width, height};
  IlKernel result(std::move(state));
  return result;
}

Event IlKernel::operator()(const Submit& how) const { return Run(*state_of(*this)).submit(how); }

}  // namespace kernscope::v1
