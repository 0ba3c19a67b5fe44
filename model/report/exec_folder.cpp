#include "model/report/exec_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "model/backend/serialise.hpp"

namespace kernscope::core {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Checks, races, uninit, nan, strict)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaptureSettings, folder, kernels, launches, findings, most_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ExecSettings, checks, threads, timeout, limits, cuda_limits,
                                   api_without_limits, compute_units, counts_operations, build_options,
                                   suppression_files, kernels, capture, replays, debugs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SavedLaunch, purpose, number, kernel, file, bytes, obstacle)

namespace {

using Json = nlohmann::json;

constexpr int kExecFormat = 1;

std::string packed(const Json& json) {
  std::string bytes;
  Json::to_msgpack(json, bytes);
  return bytes;
}

bool read_at(const Descriptor& file, void* to, std::size_t size, std::uint64_t offset) {
  return ::pread(file.get(), to, size, static_cast<off_t>(offset)) == static_cast<ssize_t>(size);
}

}  // namespace

void add_launches(std::vector<LaunchSummary>& totals, LaunchSummary launch) {
  const auto total = std::ranges::find(totals, launch.kernel, &LaunchSummary::kernel);
  if (total == totals.end()) {
    totals.push_back(std::move(launch));
    return;
  }
  total->launches = total->launches.value_or(1) + launch.launches.value_or(1);
  total->compile_seconds += launch.compile_seconds;
  total->run_seconds += launch.run_seconds;
  add_counts(total->counts, launch.counts);
}

ExecFolder::ExecFolder(const ExecSettings& settings) : path_(owned_.emplace().path()), settings_(settings) {
  write_atomically(path_ / "settings", {packed({{"format", kExecFormat}, {"settings", settings}})});
  write_atomically(path_ / "counters", {std::string(sizeof(ExecCounters), '\0')});
  write_atomically(path_ / "log", {});
  map_counters();
  counters_->owner = ::getpid();
}

ExecFolder::ExecFolder(fs::path path) : path_(std::move(path)) {
  const Json json = Json::from_msgpack(read_bytes(path_ / "settings"));
  if (json.at("format") != kExecFormat)
    throw BackendError("this library and 'kernscope exec' are of different releases");
  settings_ = json.at("settings");
  map_counters();
}

ExecFolder::~ExecFolder() { ::munmap(counters_, sizeof(ExecCounters)); }

Descriptor ExecFolder::open(const char* name, int flags) const {
  Descriptor file(::open((path_ / name).c_str(), flags | O_CLOEXEC));
  if (file.get() < 0)
    throw BackendError(fmt::format("cannot open {}: {}", (path_ / name).string(), last_system_error()));
  return file;
}

void ExecFolder::map_counters() {
  void* memory = ::mmap(nullptr, sizeof(ExecCounters), PROT_READ | PROT_WRITE, MAP_SHARED,
                        open("counters", O_RDWR).get(), 0);
  if (memory == MAP_FAILED) throw BackendError("cannot share memory with exec: " + last_system_error());
  counters_ = static_cast<ExecCounters*>(memory);
}

void ExecFolder::append(const ExecRecord& record) const {
  const std::string body =
      packed({pack(record.report), Json(record.sources), Json(record.saved), Json(record.early)});
  const std::uint64_t size = body.size();
  // One write, so that processes cannot mix their records. The log is opened anew, as a program may close
  // descriptors that are not its own.
  const std::string whole = std::string(reinterpret_cast<const char*>(&size), sizeof size) + body;
  if (!write_all(open("log", O_WRONLY | O_APPEND), {whole}))
    throw BackendError("cannot pass findings on to exec: " + last_system_error());
}

std::optional<ExecRecord> ExecFolder::next_record() {
  const Descriptor log = open("log", O_RDONLY);
  const auto length = static_cast<std::uint64_t>(::lseek(log.get(), 0, SEEK_END));
  std::uint64_t size = 0;
  const std::uint64_t start = bytes_read_ + sizeof size;
  if (length < start || !read_at(log, &size, sizeof size, bytes_read_) || size > length - start)
    return std::nullopt;
  std::string body(size, '\0');
  const Json json = read_at(log, body.data(), size, start) ? Json::from_msgpack(body, true, false) : Json();
  std::optional<Report> report = json.is_array() ? unpack(json.at(0).get<std::string>()) : std::nullopt;
  if (!report) throw BackendError("the log of the program's findings is damaged; is the disk full?");
  bytes_read_ = start + size;
  return ExecRecord{*std::move(report), json.at(1), json.at(2), json.at(3)};
}

}  // namespace kernscope::core
