#include "device/opencl/build.hpp"
#include "model/support/text.hpp"
#include "model/types/image.hpp"

namespace kernscope::core::device::opencl {
namespace {

ParameterKind kind_of(cl_kernel kernel, cl_uint index, const std::string& type_name) {
  if (type_name.starts_with("image") && type_name.ends_with("_t"))
    return image_kind(type_name) ? ParameterKind::Image : ParameterKind::Unsupported;
  if (type_name == "sampler_t") return ParameterKind::Sampler;
  switch (query<cl_kernel_arg_address_qualifier>(clGetKernelArgInfo, kernel, index,
                                                 CL_KERNEL_ARG_ADDRESS_QUALIFIER)) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL: return ParameterKind::GlobalPointer;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT: return ParameterKind::ConstantPointer;
    case CL_KERNEL_ARG_ADDRESS_LOCAL: return ParameterKind::LocalPointer;
    default: return ParameterKind::Value;
  }
}

/// PoCL renames the built-in functions with macros, which also catch a kernel or a parameter called `step`.
std::string as_written(const std::string& name, std::string_view source) {
  constexpr std::string_view kPrefix = "_cl_";
  return name.starts_with(kPrefix) && source.find(name) == std::string_view::npos
             ? name.substr(kPrefix.size())
             : name;
}

Parameter read_parameter(cl_kernel kernel, cl_uint index, std::string_view source) {
  std::string type_name = query_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
  const auto qualifiers =
      query<cl_kernel_arg_type_qualifier>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  Parameter parameter{
      .name = as_written(query_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME), source),
      .kind = kind_of(kernel, index, type_name),
      .points_to_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0};
  if (parameter.kind == ParameterKind::Image) {
    parameter.points_to_const = query<cl_kernel_arg_access_qualifier>(clGetKernelArgInfo, kernel, index,
                                                                      CL_KERNEL_ARG_ACCESS_QUALIFIER) ==
                                CL_KERNEL_ARG_ACCESS_READ_ONLY;
  }
  if (type_name.ends_with('*')) type_name.pop_back();
  if (type_name.starts_with("unsigned ")) type_name.replace(0, type_name.find(' ') + 1, "u");
  parameter.type_name = trimmed(type_name);
  parameter.type = opencl_element_type(parameter.type_name);
  if (parameter.type) parameter.size = parameter.type->size();
  return parameter;
}

}  // namespace

std::vector<KernelSignature> read_signatures(cl_program program, cl_device_id device) {
  std::vector<KernelSignature> kernels;
  if (query<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS) == 0) return kernels;
  const std::string source = query_text(clGetProgramInfo, program, CL_PROGRAM_SOURCE);
  for (const std::string& name : split(query_text(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), ';')) {
    const Kernel kernel(create("clCreateKernel", clCreateKernel, program, name.c_str()));
    KernelSignature signature{.name = as_written(name, source),
                              .local_bytes = query<cl_ulong>(clGetKernelWorkGroupInfo, kernel.get(), device,
                                                             CL_KERNEL_LOCAL_MEM_SIZE)};
    if (signature.name != name) signature.symbol = name;
    signature.device_group_size =
        query<std::size_t>(clGetKernelWorkGroupInfo, kernel.get(), device, CL_KERNEL_WORK_GROUP_SIZE);
    const auto required =
        query<Size3>(clGetKernelWorkGroupInfo, kernel.get(), device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    if (required[0] != 0) signature.required_local_size = required;
    const auto count = query<cl_uint>(clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS);
    for (cl_uint index = 0; index < count; ++index)
      signature.parameters.push_back(read_parameter(kernel.get(), index, source));
    kernels.push_back(std::move(signature));
  }
  return kernels;
}

}  // namespace kernscope::core::device::opencl
