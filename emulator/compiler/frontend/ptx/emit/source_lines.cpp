#include "emulator/compiler/frontend/ptx/emit/source_lines.hpp"

#include <llvm/IR/Module.h>

#include "model/source/names.hpp"
#include "model/source/system_headers.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

constexpr std::size_t kMaxFrames = 256;

}  // namespace

SourceLines::SourceLines(const Module& module, llvm::Module& ir)
    : module_(module), context_(ir.getContext()), builder_(ir), inlined_calls_(read_inlined_calls(module)) {
  for (const auto& [number, path] : module.files) is_system_[number] = cuda::is_system_header(path);
}

void SourceLines::enter(const Function& function) {
  function_ = &function;
  latest_.clear();
  open_calls_.clear();
  current_ = nullptr;
  is_in_toolkit_ = false;
  const bool has_marks = llvm::any_of(
      function.body, [](const Statement& statement) { return std::holds_alternative<LineMark>(statement); });
  uses_ptx_lines_ = module_.files.empty() || (function.is_kernel && !has_marks);
}

llvm::DILocation* SourceLines::make(const std::string& function, const std::string& file, unsigned line,
                                    unsigned column, llvm::DILocation* caller) {
  const auto [name, is_new] = source_names_.try_emplace(function);
  if (is_new) name->second = function.empty() ? "an inlined function" : cuda::source_name(function);
  llvm::DIFile* path = builder_.createFile(file, "");
  return llvm::DILocation::get(context_, line, column,
                               builder_.createFunction(path, name->second, "", path, 0, nullptr, 0), caller);
}

llvm::DILocation* SourceLines::locate(const std::vector<Frame>& frames, bool with_system_headers) {
  llvm::DILocation* location = nullptr;
  for (const auto& [point, function] : frames) {
    const auto file = module_.files.find(point.file);
    if (file == module_.files.end() || (is_system_.at(point.file) && !with_system_headers)) continue;
    location = make(function, file->second, point.line, point.column, location);
  }
  return location;
}

void SourceLines::move_to(const std::vector<Frame>& frames) {
  if (llvm::DILocation* own = locate(frames, false)) {
    current_ = own;
  } else if (!frames.empty()) {
    current_ = function_->is_kernel ? locate(frames, true) : nullptr;
  }
}

void SourceLines::pass(const Label& label) {
  std::erase_if(open_calls_, [&](const InlinedCall& call) { return call.end == label.name; });
  const auto starting = inlined_calls_.find(label.name);
  if (starting != inlined_calls_.end() && open_calls_.size() < kMaxFrames)
    llvm::append_range(open_calls_, starting->second);
}

void SourceLines::mark(const LineMark& mark) {
  std::vector<Frame> frames;
  std::string function = function_->name;
  if (mark.inlined_at) {
    // It names the latest mark at that place, which may itself be inlined.
    const auto caller = latest_.find(*mark.inlined_at);
    const bool is_known = caller != latest_.end() && caller->second.size() < kMaxFrames;
    frames = is_known ? caller->second : std::vector<Frame>{{*mark.inlined_at, function}};
    function = mark.function;
  } else {
    for (const InlinedCall& call : open_calls_)
      frames.push_back({call.called_at, std::exchange(function, call.function)});
  }
  // Line 0 is code that the optimiser could not place.
  if (mark.point.line != 0) frames.push_back({mark.point, function});
  is_in_toolkit_ = is_system_.contains(mark.point.file) && !is_users(mark.point.file);
  if (is_in_toolkit_)
    is_in_group_collective_ = cuda::is_group_collective(module_.files.at(mark.point.file), function);
  move_to(frames);
  latest_[mark.point] = std::move(frames);
}

llvm::DILocation* SourceLines::location_of(Position position) {
  return uses_ptx_lines_ ? make(function_->name, module_.file, position.line, position.column, nullptr)
                         : current_;
}

}  // namespace kernscope::core::emulator::ptx
