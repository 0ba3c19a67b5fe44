#include "model/recording/recording.hpp"

#include <fmt/format.h>
#include <zstd.h>

#include <charconv>
#include <fstream>

#include "model/backend/serialise.hpp"
#include "model/support/files.hpp"
#include "model/support/output_guard.hpp"

namespace kernscope::core {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kMagic = "kernscope recording ";
/// The zero makes version control take the file as binary, and leave its line ends alone.
constexpr std::string_view kEndOfHeader{"\n\0", 2};
constexpr std::size_t kHashDigits = 32;

std::string checksum_of_text(std::string_view text) { return hash_of(std::as_bytes(std::span(text))); }

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view reason) {
  throw InputError({path.string()}, fmt::format("{}; make it again with 'kernscope record'", reason));
}

/// Appends the buffers' contents to `data`, in the order in which the result lists their sizes.
Json json_of(const RecordedRun& run, std::string& data) {
  Json launches = Json::array();
  for (const RecordedLaunch& launch : run.launches) {
    Json changed = Json::array();
    for (const auto& [name, contents] : launch.changed) {
      changed.push_back({{"buffer", name}, {"bytes", contents.size()}});
      data += contents;
    }
    launches.push_back({{"kernel", launch.kernel},
                        {"local", launch.local_size},
                        {"run_seconds", launch.run_seconds},
                        {"changed", changed}});
  }
  const Json hash{{"source", run.hash.source},
                  {"options", run.hash.options},
                  {"buffers", run.hash.buffers},
                  {"launches", run.hash.launches}};
  Json types = Json::object();
  for (const auto& [name, type] : run.types)
    types[name] = {{"type", type.element.name()}, {"shape", type.shape}};
  return {{"file", run.file},     {"types", types}, {"device", run.device},
          {"driver", run.driver}, {"hash", hash},   {"launches", launches}};
}

/// Takes the buffers' contents from the front of `data`.
RecordedRun run_from(const Json& json, std::string_view& data) {
  const Json& hash = json.at("hash");
  RecordedRun run{json.at("file"),
                  json.at("device"),
                  json.at("driver"),
                  {hash.at("source"), hash.at("options"), hash.at("buffers"), hash.at("launches")}};
  for (const Json& entry : json.at("launches")) {
    RecordedLaunch launch{entry.at("kernel"), entry.at("local").get<std::optional<Size3>>(),
                          entry.at("run_seconds")};
    for (const Json& changed : entry.at("changed")) {
      const std::string_view contents = data.substr(0, changed.at("bytes").get<std::size_t>());
      launch.changed[changed.at("buffer")] = contents;
      data.remove_prefix(contents.size());
    }
    run.launches.push_back(std::move(launch));
  }
  const Json types = json.value("types", Json::object());
  for (const auto& [name, type] : types.items())
    run.types[name] = {parse_element_type(type.at("type").get<std::string>()), type.at("shape")};
  return run;
}

/// Returns what follows the first line.
std::string_view check_format(const std::filesystem::path& path, std::string_view text) {
  if (text.starts_with("version https://git-lfs"))
    throw InputError({path.string()},
                     "this is a Git LFS pointer, not the recording itself; run 'git lfs pull'");
  if (text.empty()) refuse(path, "this recording is empty");
  if (!text.starts_with(kMagic)) refuse(path, "this is not a recording, or its start is damaged");
  text.remove_prefix(kMagic.size());
  int format = 0;
  text.remove_prefix(std::from_chars(text.begin(), text.end(), format).ptr - text.begin());
  if (format > kRecordingFormat) {
    throw InputError(
        {path.string()},
        fmt::format("this recording has format {}, but this Kernscope reads up to {}; use a newer one",
                    format, kRecordingFormat));
  }
  return text;
}

std::string changes_between(const PlanHash& then, const PlanHash& now) {
  std::vector<std::string> changes;
  if (then.source != now.source) changes.emplace_back("the source or a file that it includes");
  if (then.options != now.options) changes.emplace_back("the compiler options");
  if (then.buffers != now.buffers) changes.emplace_back("the input buffers");
  if (then.launches != now.launches) changes.emplace_back("the launches or their arguments");
  return listed(changes);
}

int shared_parts(const PlanHash& a, const PlanHash& b) {
  return std::ranges::count(std::array{a.source == b.source, a.options == b.options, a.buffers == b.buffers,
                                       a.launches == b.launches},
                            true);
}

}  // namespace

Array initial_contents(const PlannedBuffer& buffer) {
  Array array{buffer.type, Bytes(buffer.type.bytes())};
  if (buffer.contents) generate(*buffer.contents, buffer.type.element.scalar, 0, array.data);
  return array;
}

std::string compressed(const Bytes& bytes) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size) != 0)
    throw BackendError(fmt::format("cannot compress a buffer: {}", ZSTD_getErrorName(size)));
  frame.resize(size);
  frame.shrink_to_fit();
  return frame;
}

Array RecordedRun::after(std::size_t launch, const PlannedBuffer& buffer) const {
  for (std::size_t index = launch + 1; index-- > 0;) {
    const auto found = launches.at(index).changed.find(buffer.name);
    if (found == launches[index].changed.end()) continue;
    Array array{buffer.type, Bytes(buffer.type.bytes())};
    if (ZSTD_decompress(array.data.data(), array.data.size(), found->second.data(), found->second.size()) !=
        array.data.size())
      throw InputError(
          fmt::format("the recording is damaged: it does not hold all of buffer '{}'", buffer.name));
    return array;
  }
  return initial_contents(buffer);
}

ArrayType RecordedRun::type_of(const std::string& buffer) const {
  if (const auto known = types.find(buffer); known != types.end()) return known->second;
  for (const RecordedLaunch& launch : launches) {
    if (const auto found = launch.changed.find(buffer); found != launch.changed.end())
      return {{}, {ZSTD_getFrameContentSize(found->second.data(), found->second.size())}};
  }
  return {{}, {0}};
}

const RecordedRun& Recording::run_of(const LaunchPlan& plan) const {
  const PlanHash hash = hash_of(plan);
  const RecordedRun* nearest = nullptr;
  std::vector<std::string> files;
  for (const RecordedRun& run : runs) {
    if (run.hash == hash && run.launches.size() != plan.launches.size())
      refuse(path, "this recording is damaged: it lacks a launch");
    if (run.hash == hash) return run;
    files.push_back(run.file);
    if (run.file != plan.file.filename()) continue;
    if (nearest == nullptr || shared_parts(run.hash, hash) > shared_parts(nearest->hash, hash))
      nearest = &run;
  }
  if (nearest == nullptr)
    refuse(path, fmt::format("this recording has no run of {}, only of {:.300}", plan.file.string(),
                             listed(files)));
  refuse(path, fmt::format("this recording is stale for {}: {} changed since it was made", plan.file.string(),
                           changes_between(nearest->hash, hash)));
}

Recording read_recording(const std::filesystem::path& path) {
  const std::string file = read_bytes(path);
  std::string_view rest = check_format(path, file);
  if (rest.size() < kHashDigits ||
      !file.ends_with(checksum_of_text(std::string_view(file).substr(0, file.size() - kHashDigits))))
    refuse(path, "this recording is damaged or cut short: its checksum is wrong");
  rest.remove_suffix(kHashDigits);
  Recording recording{path};
  try {
    const Json header = Json::parse(rest.substr(0, rest.find(kEndOfHeader)));
    rest = rest.substr(std::min(rest.find(kEndOfHeader), rest.size()) + kEndOfHeader.size());
    for (const Json& run : header.at("runs")) recording.runs.push_back(run_from(run, rest));
  } catch (const Json::exception&) {
    recording.runs.clear();
  } catch (const std::out_of_range&) {
    recording.runs.clear();
  }
  if (recording.runs.empty() || !rest.empty())
    refuse(path, "this recording is damaged: its list of runs cannot be read");
  return recording;
}

void check_replaceable(const std::filesystem::path& path) {
  if (std::error_code error; std::filesystem::is_regular_file(path, error) && extension_of(path) != ".ksr") {
    // Not through read_bytes, after which it would count as an input.
    std::string start(kMagic.size(), '\0');
    start.resize(std::ifstream(path).read(start.data(), std::ssize(start)).gcount());
    if (!start.empty() && start != kMagic)
      throw InputError(fmt::format("{} exists and is not a recording; choose another name", path.string()));
  }
  check_output(path, ".ksr");
}

void write_recording(const Recording& recording) {
  std::string data;
  Json runs = Json::array();
  for (const RecordedRun& run : recording.runs) runs.push_back(json_of(run, data));
  const std::string header = Json{{"runs", runs}}.dump(-1, ' ', true, Json::error_handler_t::replace);
  data.insert(0, fmt::format("{}{}\n{}{}", kMagic, kRecordingFormat, header, kEndOfHeader));
  write_atomically(recording.path, {data, checksum_of_text(data)});
}

}  // namespace kernscope::core
