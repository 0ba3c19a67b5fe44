#include "tests/fuzz/targets.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "device/common/channel.hpp"
#include "device/common/protocol.hpp"
#include "library/session/debug/debug_session.hpp"
#include "model/data/npy.hpp"
#include "model/data/png_file.hpp"
#include "model/languages/cuda/code_image.hpp"
#include "model/languages/translate.hpp"
#include "model/launch_file/inline_launch.hpp"
#include "model/launch_file/launch_file.hpp"
#include "model/launch_file/sim_file.hpp"
#include "model/recording/recording.hpp"
#include "model/support/files.hpp"
#include "tests/support/scratch.hpp"

namespace kernscope::core::test {
namespace {

namespace fs = std::filesystem;
using Seeds = std::vector<std::string>;

/// Reading more than this is the parser's right, but would only slow the search.
constexpr std::uint64_t kMostBytes = 1 << 20;

Seeds files_in(const std::string& folder, const std::string& extension) {
  Seeds seeds;
  for (const auto& entry : fs::directory_iterator(project_file(folder))) {
    if (entry.path().extension() == extension && entry.file_size() < kMostBytes)
      seeds.push_back(read_bytes(entry));
  }
  return seeds;
}

Seeds own_seeds(const std::string& extension) { return files_in("tests/fuzz/seeds", extension); }

Scratch& scratch() {
  static Scratch folder;
  return folder;
}

void translate_as(const char* name, std::string_view text) {
  LaunchPlan plan{.source = {name, std::string(text)}, .launches = {{}}};
  for (const Socket& socket : sockets_of(plan.source)) {
    plan.buffers.push_back({{socket.name, socket.example}});
    plan.launches[0].arguments.push_back({socket.name, {}, BufferReference{socket.name}});
  }
  translated(plan);
}

constexpr const char* kKernel = R"(typedef struct { int count; float weights[3]; uchar4 colour; } Part;
enum Mode { Fast, Exact };
kernel void k(global float* out, global const int4* in, local short* shared, int n) {
  local double tile[2][3];
  Part part = {n, {1, 2, 3}, 7}, *pointer = &part;
  float4 v = 1.5f; ulong big = -1; bool flag = true; enum Mode mode = Exact; int unset;
  out[0] = v.x + pointer->count + big + flag + mode;
})";

void evaluate(std::string_view expression) {
  static RunControl control;
  static const LaunchPlan plan =
      make_plan(scratch().write("debugged.cl", kKernel),
                {.global = "4", .arguments = {"out=float[2,2]", "in=int4[4]:iota", "shared=local:8", "n=3"}});
  static const auto session = [] {
    auto made = std::make_unique<DebugSession>(plan, BackendOptions{.control = &control}, Suppressions{},
                                               [](std::string_view) {});
    made->debugger().add_breakpoint({.where = {plan.source.path, 7}});
    made->debugger().move({debug::Motion::Continue});
    return made;
  }();
  std::ignore = session->debugger().evaluate(std::string(expression));
}

void read_sim(std::string_view text) {
  static const std::string source = scratch().write("k.cl", "");
  const std::vector<Parameter> parameters{
      {"out", ParameterKind::GlobalPointer, "float", ElementType{Scalar::F32}, 4},
      {"raw", ParameterKind::ConstantPointer, "Part"},
      {"shared", ParameterKind::LocalPointer, "int", ElementType{Scalar::I32}, 4},
      {"n", ParameterKind::Value, "short2", ElementType{Scalar::I16, 2}, 4}};
  // The source is fixed, so that no input can name another file.
  read_sim_file(scratch().write("k.sim", "k.cl\n" + std::string(text)), "",
                [&](const ProgramSource&) { return std::vector<KernelSignature>{{"k", {}, parameters}}; });
}

constexpr std::size_t kChecksumDigits = 32;

/// The checksum is put right, or nothing behind it would be reached.
void read_recorded(std::string_view body) {
  const Recording recording =
      read_recording(scratch().write("run.ksr", std::string(body) + hash_of(std::as_bytes(std::span(body)))));
  for (const RecordedRun& run : recording.runs) {
    for (std::size_t launch = 0; launch < run.launches.size(); ++launch) {
      for (const auto& [name, contents] : run.launches[launch].changed) {
        if (const ArrayType type = run.type_of(name); type.bytes() < kMostBytes)
          std::ignore = run.after(launch, {{name, type}});
      }
    }
  }
}

Seeds recordings() {
  Seeds seeds = files_in("tests/compatibility/format-1", ".ksr");
  for (std::string& seed : seeds) seed.resize(seed.size() - kChecksumDigits);
  return seeds;
}

template <class... Fields>
void read_as_any_of(const device::Json& field) {
  const auto read = [&]<class Field>() {
    try {
      std::ignore = field.get<Field>();
    } catch (const device::Json::exception&) {
      return;  // The worker answers this with an error, and its parent reports a failure.
    }
  };
  (read.template operator()<Fields>(), ...);
}

void receive(std::string_view bytes) {
  const Descriptor file(::memfd_create("messages", MFD_CLOEXEC));
  write_all(file, {bytes});
  ::lseek(file.get(), 0, SEEK_SET);
  try {
    for (const device::Channel channel(file.get(), -1);;) {
      for (const device::Json& field : channel.receive().header)
        read_as_any_of<ProgramSource, BuiltProgram, BufferDescription, BufferCopy, Launch, Outcome,
                       DeviceInfo>(field);
    }
  } catch (const device::ChannelClosed&) {
    return;  // Every input ends so.
  }
}

Seeds messages() {
  const Descriptor file(::memfd_create("messages", MFD_CLOEXEC));
  const device::Channel channel(-1, file.get());
  const Launch launch{.kernel = "k",
                      .arguments = {BufferArgument{}, LocalArgument{4}, ValueArgument{Bytes(8), {{}}}}};
  channel.send({{"do", "launch"}, {"launch", launch}, {"outcome", Outcome{.findings = {{.related = {{}}}}}}},
               Bytes(3));
  channel.send({{"source", ProgramSource{"k.cl", "text"}},
                {"program", BuiltProgram{.kernels = {{"k", {}, {{"n"}}}}}}});
  channel.send(
      {{"device", DeviceInfo{}}, {"description", BufferDescription{"x", {{}, {4}}}}, {"copy", BufferCopy{}}});
  return {read_tail(file, kMostBytes)};
}

}  // namespace

void FuzzTarget::try_input(std::string_view input) const {
  try {
    parse(input);
  } catch (const InputError& error) {
    if (*error.what() == '\0') throw std::logic_error("a refusal has no reason");
  }
}

const std::vector<FuzzTarget>& fuzz_targets() {
  static const std::vector<FuzzTarget> targets{
      {"ptx", check_ptx, [] { return own_seeds(".ptx"); }},
      {"il", [](std::string_view text) { translate_as("fuzz.il", text); }, [] { return own_seeds(".il"); }},
      {"stencil", [](std::string_view text) { translate_as("fuzz.stencil", text); },
       [] { return files_in("samples/stencils", ".stencil"); }},
      {"expression", evaluate,
       [] {
         return Seeds{"pointer->weights[n - 2] * v.zy",
                      "(char)big >> 3 ? &out[1] : out + 1",
                      "in[1].s01 == -n % 2",
                      "sizeof(Part) + get_global_id(0) / 0x1fu",
                      "*(int*)&tile[1][2] && !flag || mode != Exact",
                      "part.colour.w << 'a' ^ unset",
                      "::out[1][0] + 1e-3f",
                      "*shared@2"};
       }},
      {"sim", read_sim,
       [] {
         return Seeds{
             "k 8 1 1 4 1 1\n<size=16 range=0:0.5:1.5 dump> <size=3 uchar hex ro> 1 ff 0x2 <size=8> <size=4> "
             "1 -2",
             "k 1 1 1 1 1 1 # note\n<null> <size=8 long fill=-1 wo> <size=4> <size=4 fill=3>"};
       }},
      {"npy", [](std::string_view file) { read_npy(scratch().write("x.npy", file)); },
       [] { return own_seeds(".npy"); }},
      {"png", [](std::string_view file) { decode_png(file); }, [] { return own_seeds(".png"); }},
      {"recording", read_recorded, recordings},
      {"fatbin", [](std::string_view image) { cuda::ptx_in(image, 90); },
       [] { return own_seeds(".fatbin"); }},
      {"worker", receive, messages},
  };
  return targets;
}

}  // namespace kernscope::core::test
