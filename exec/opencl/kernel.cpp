#include "exec/opencl/kernel.hpp"

#include <algorithm>
#include <cstring>

#include "exec/opencl/device.hpp"
#include "exec/opencl/dispatch.hpp"
#include "exec/opencl/sampler.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::exec::opencl {
namespace {

cl_kernel create_kernel(cl_program id, const char* name) {
  const auto program = find<ProgramObject>(id);
  const std::vector<KernelSignature>& kernels = program->executable().kernels;
  require(name != nullptr, CL_INVALID_VALUE, "the name is null");
  const KernelSignature* signature = find_named(kernels, name);
  if (signature == nullptr)
    throw Refusal(CL_INVALID_KERNEL_NAME, unknown_name("kernel", name, names_of(kernels)));
  return publish(std::make_shared<KernelObject>(program, *signature));
}

void create_all(cl_program id, cl_uint room, cl_kernel* made, cl_uint* count) {
  const auto program = find<ProgramObject>(id);
  const std::vector<KernelSignature>& kernels = program->executable().kernels;
  require(made == nullptr || room >= kernels.size(), CL_INVALID_VALUE,
          "the program has {}, but there is room for {}", counted(kernels.size(), "kernel"), room);
  for (size_t i = 0; made != nullptr && i < kernels.size(); ++i)
    made[i] = publish(std::make_shared<KernelObject>(program, kernels[i]));
  if (count != nullptr) *count = kernels.size();
}

cl_kernel clone(cl_kernel id) {
  const auto original = find<KernelObject>(id);
  const auto copy = std::make_shared<KernelObject>(original->program, original->signature);
  copy->arguments = original->arguments;
  return publish(copy);
}

const Parameter& parameter_of(const KernelObject& kernel, cl_uint index) {
  const std::vector<Parameter>& parameters = kernel.signature.parameters;
  if (index < parameters.size()) return parameters[index];
  throw Refusal(CL_INVALID_ARG_INDEX,
                fmt::format("the index is {}, but kernel '{}' has {}", index, kernel.signature.name,
                            counted(parameters.size(), "parameter")));
}

/// The value may be misaligned.
template <class Id>
Id id_in(const void* value) {
  Id id = nullptr;
  if (value != nullptr) std::memcpy(static_cast<void*>(&id), value, sizeof(void*));
  return id;
}

KernelArgument memory_argument(const KernelObject& kernel, const Parameter& parameter, cl_mem id) {
  if (id == nullptr && parameter.kind != ParameterKind::Image) return {};
  const auto memory = find_in<Memory>(kernel.context, id);
  const std::optional<ImageFacts>& image = memory->image;
  if (parameter.kind != ParameterKind::Image) {
    require(!image, CL_INVALID_MEM_OBJECT, "it is given an image");
    return {BufferArgument{}, memory, id};
  }
  if (!image || image->kind != image_kind(parameter.type_name))
    throw Refusal(CL_INVALID_MEM_OBJECT,
                  image ? "it is given another type of image" : "it is given a buffer");
  require(parameter.is_write_only || memory->access() != BufferAccess::WriteOnly, CL_INVALID_ARG_VALUE,
          "it can be read, but the image was made with CL_MEM_WRITE_ONLY");
  require(parameter.points_to_const || memory->access() != BufferAccess::ReadOnly, CL_INVALID_ARG_VALUE,
          "it can be written, but the image was made with CL_MEM_READ_ONLY");
  return {BufferArgument{.image = image->view}, memory, id};
}

KernelArgument argument_for(const KernelObject& kernel, const Parameter& parameter, size_t size,
                            const void* value) {
  if (parameter.kind == ParameterKind::Unsupported) refuse_lacking(CL_INVALID_ARG_VALUE, "its type");
  if (parameter.kind == ParameterKind::LocalPointer) {
    require(value == nullptr, CL_INVALID_ARG_VALUE, "local memory takes a size and a null value");
    require(size != 0, CL_INVALID_ARG_SIZE, "it is given 0 bytes");
    return {LocalArgument{std::min(size, kMaxBufferBytes)}};
  }
  require(value != nullptr || takes_buffer(parameter), CL_INVALID_ARG_VALUE, "the value is null");
  const size_t needed = parameter.kind == ParameterKind::Value ? parameter.size : sizeof(void*);
  require(size == needed, CL_INVALID_ARG_SIZE, "it takes {} bytes, but is given {}", needed, size);
  if (parameter.kind == ParameterKind::Sampler)
    return {sampler_value(find_in<SamplerObject>(kernel.context, id_in<cl_sampler>(value))->settings)};
  if (parameter.kind != ParameterKind::Value) return memory_argument(kernel, parameter, id_in<cl_mem>(value));
  const auto* bytes = static_cast<const std::byte*>(value);
  return {ValueArgument{Bytes(bytes, bytes + size)}};
}

void set_argument(cl_kernel id, cl_uint index, size_t size, const void* value) {
  const auto kernel = find<KernelObject>(id);
  const Parameter& parameter = parameter_of(*kernel, index);
  try {
    kernel->arguments[index] = argument_for(*kernel, parameter, size, value);
  } catch (const Refusal& refusal) {
    throw Refusal(refusal.status,
                  fmt::format("parameter '{}' of kernel '{}': {}", declaration_of(parameter),
                              kernel->signature.name, refusal.what()),
                  refusal.blame, refusal.notes);
  }
}

Reply kernel_info(cl_kernel id, cl_kernel_info name) {
  const auto kernel = find<KernelObject>(id);
  switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return Reply::text(kernel->signature.name);
    case CL_KERNEL_NUM_ARGS: return Reply::of<cl_uint>(kernel->arguments.size());
    case CL_KERNEL_PROGRAM: return Reply::pointer(id_of(kernel->program));
    case CL_KERNEL_ATTRIBUTES: return Reply::text(kernel->signature.attributes);
    default: return kernel->common_info(name, CL_KERNEL_CONTEXT, CL_KERNEL_REFERENCE_COUNT);
  }
}

cl_kernel_arg_address_qualifier space_of(const Parameter& parameter) {
  switch (parameter.kind) {
    case ParameterKind::GlobalPointer:
    case ParameterKind::Image: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case ParameterKind::ConstantPointer: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case ParameterKind::LocalPointer: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier access_of(const Parameter& parameter) {
  if (parameter.kind != ParameterKind::Image) return CL_KERNEL_ARG_ACCESS_NONE;
  if (parameter.points_to_const) return CL_KERNEL_ARG_ACCESS_READ_ONLY;
  return parameter.is_write_only ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY : CL_KERNEL_ARG_ACCESS_READ_WRITE;
}

cl_kernel_arg_type_qualifier qualifiers_of(const Parameter& pointer) {
  const bool is_const = pointer.points_to_const || pointer.kind == ParameterKind::ConstantPointer;
  return (is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) | (pointer.is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (pointer.points_to_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

Reply parameter_info(cl_kernel id, cl_uint index, cl_kernel_arg_info name) {
  const auto kernel = find<KernelObject>(id);
  const Parameter& parameter = parameter_of(*kernel, index);
  const bool is_pointer = takes_buffer(parameter) || parameter.kind == ParameterKind::LocalPointer;
  switch (name) {
    case CL_KERNEL_ARG_NAME: return Reply::text(parameter.name);
    case CL_KERNEL_ARG_TYPE_NAME: return Reply::text(parameter.type_name + (is_pointer ? "*" : ""));
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return Reply::of<cl_uint>(space_of(parameter));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return Reply::of<cl_uint>(access_of(parameter));
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
      return Reply::of<cl_bitfield>(is_pointer ? qualifiers_of(parameter) : 0);
    default: refuse_query(name);
  }
}

cl_ulong local_bytes_of(const KernelObject& kernel) {
  cl_ulong bytes = kernel.signature.local_bytes;
  for (const auto& argument : kernel.arguments) {
    if (const auto* local = argument ? std::get_if<LocalArgument>(&argument->value) : nullptr)
      bytes += local->bytes;
  }
  return bytes;
}

Reply group_info(cl_kernel id, cl_device_id device, cl_kernel_work_group_info name) {
  const auto kernel = find<KernelObject>(id);
  if (device != nullptr) require_device(device);
  const size_t most = device_limits().max_group_size;
  switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return Reply::of<size_t>(most);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
      return Reply::of<Size3>(kernel->signature.required_local_size.value_or(Size3{}));
    case CL_KERNEL_LOCAL_MEM_SIZE: return Reply::of<cl_ulong>(local_bytes_of(*kernel));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return Reply::of<size_t>(std::min(kSubGroupSize, most));
    case CL_KERNEL_PRIVATE_MEM_SIZE: return Reply::of<cl_ulong>(0);
    default: refuse_query(name);
  }
}

void sub_group_info(cl_kernel id, cl_device_id device, cl_kernel_sub_group_info name, size_t input_size,
                    const void* input, size_t room, void* value, size_t* size) {
  find<KernelObject>(id);
  if (device != nullptr) require_device(device);
  const auto product_of_input = [&] {
    Size3 sizes{1, 1, 1};
    require(
        input != nullptr && input_size != 0 && input_size <= sizeof sizes && input_size % sizeof(size_t) == 0,
        CL_INVALID_VALUE, "the input is not one to three sizes");
    std::memcpy(sizes.data(), input, input_size);
    return volume(sizes);
  };
  const size_t most = device_limits().max_group_size;
  std::vector<size_t> answer;
  switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      answer = {std::min(kSubGroupSize, product_of_input())};
      break;
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: answer = {sub_groups_in(product_of_input())}; break;
    case CL_KERNEL_MAX_NUM_SUB_GROUPS: answer = {sub_groups_in(most)}; break;
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: answer = {0}; break;
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
      answer = product_of_input() <= most / kSubGroupSize
                   ? std::vector<size_t>{product_of_input() * kSubGroupSize, 1, 1}
                   : std::vector<size_t>(3);
      answer.resize(std::clamp<size_t>(room / sizeof(size_t), 1, 3));
      break;
    default: refuse_query(name);
  }
  Reply::list(answer).deliver(room, value, size);
}

}  // namespace

KernelObject::KernelObject(std::shared_ptr<ProgramObject> owner, const KernelSignature& declared)
    : program(std::move(owner)), signature(declared), arguments(declared.parameters.size()) {
  context = program->context;
  ++program->kernel_objects;
}

void serve_kernels(cl_icd_dispatch& table) {
  KERNSCOPE_SERVE(clCreateKernel, create_kernel);
  KERNSCOPE_SERVE(clCreateKernelsInProgram, create_all);
  KERNSCOPE_SERVE(clCloneKernel, clone);
  KERNSCOPE_SERVE(clRetainKernel, retain<KernelObject>);
  KERNSCOPE_SERVE(clReleaseKernel, release<KernelObject>);
  KERNSCOPE_SERVE(clSetKernelArg, set_argument);
  KERNSCOPE_SERVE(clGetKernelInfo, kernel_info);
  KERNSCOPE_SERVE(clGetKernelArgInfo, parameter_info);
  KERNSCOPE_SERVE(clGetKernelWorkGroupInfo, group_info);
  KERNSCOPE_SERVE(clGetKernelSubGroupInfo, sub_group_info);
  KERNSCOPE_SERVE(clGetKernelSubGroupInfoKHR, sub_group_info);
}

}  // namespace kernscope::core::exec::opencl
