#include "exec/opencl/sampler.hpp"

#include <map>

#include "exec/opencl/dispatch.hpp"
#include "model/types/image_codes.hpp"

namespace kernscope::core::exec::opencl {
namespace {

Addressing addressing_of(cl_addressing_mode code) {
  for (const Addressing mode : {Addressing::None, Addressing::ClampToEdge, Addressing::Clamp,
                                Addressing::Repeat, Addressing::MirroredRepeat}) {
    if (addressing_code(mode) == code) return mode;
  }
  throw Refusal(CL_INVALID_VALUE, fmt::format("{:#x} is no addressing mode", code));
}

cl_sampler create_sampler(cl_context context, cl_bool is_normalized, cl_addressing_mode addressing,
                          cl_filter_mode filter) {
  const auto sampler = make_in<SamplerObject>(find<Context>(context));
  require(filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR, CL_INVALID_VALUE, "{:#x} is no filter",
          filter);
  sampler->settings = {is_normalized != CL_FALSE, addressing_of(addressing), filter == CL_FILTER_LINEAR};
  return publish(sampler);
}

cl_sampler create_sampler_with_properties(cl_context context, const cl_sampler_properties* properties) {
  std::map<cl_sampler_properties, cl_uint> values{{CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE},
                                                  {CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP},
                                                  {CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST}};
  const auto list = property_list(properties, CL_INVALID_VALUE);
  for (std::size_t i = 0; i + 1 < list.size(); i += 2) {
    require(values.contains(list[i]), CL_INVALID_VALUE, "property {:#x} is not supported", list[i]);
    values[list[i]] = list[i + 1];
  }
  cl_sampler sampler = create_sampler(context, values[CL_SAMPLER_NORMALIZED_COORDS],
                                      values[CL_SAMPLER_ADDRESSING_MODE], values[CL_SAMPLER_FILTER_MODE]);
  find<SamplerObject>(sampler)->properties = list;
  return sampler;
}

Reply sampler_info(cl_sampler id, cl_sampler_info name) {
  const auto sampler = find<SamplerObject>(id);
  const Sampler& settings = sampler->settings;
  switch (name) {
    case CL_SAMPLER_NORMALIZED_COORDS: return Reply::of<cl_bool>(settings.normalized ? CL_TRUE : CL_FALSE);
    case CL_SAMPLER_ADDRESSING_MODE: return Reply::of<cl_uint>(addressing_code(settings.addressing));
    case CL_SAMPLER_FILTER_MODE:
      return Reply::of<cl_uint>(settings.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
    case CL_SAMPLER_PROPERTIES: return Reply::list(sampler->properties);
    default: return sampler->common_info(name, CL_SAMPLER_CONTEXT, CL_SAMPLER_REFERENCE_COUNT);
  }
}

}  // namespace

void serve_samplers(cl_icd_dispatch& table) {
  KERNSCOPE_SERVE(clCreateSampler, create_sampler);
  KERNSCOPE_SERVE(clCreateSamplerWithProperties, create_sampler_with_properties);
  KERNSCOPE_SERVE(clRetainSampler, retain<SamplerObject>);
  KERNSCOPE_SERVE(clReleaseSampler, release<SamplerObject>);
  KERNSCOPE_SERVE(clGetSamplerInfo, sampler_info);
}

}  // namespace kernscope::core::exec::opencl
