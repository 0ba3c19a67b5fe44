#include "tests/emulator/debugger/debugged.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/recording/plan_hash.hpp"

namespace kernscope::core::test {

unsigned Debugged::line_of(const std::string& mark) const {
  const std::string& source = session_.plan().source.text;
  const std::size_t at = source.find("// " + mark + '\n');
  if (at == std::string::npos) throw std::runtime_error("no line is marked " + mark);
  return 1 + std::ranges::count(source.substr(0, at), '\n');
}

debug::Stop Debugged::run_to(const std::string& mark, const std::string& condition) const {
  (*this)->add_breakpoint(
      {.where = {session_.plan().source.path, line_of(mark)}, .condition = condition, .is_temporary = true});
  debug::Stop stop = go(Motion::Continue);
  EXPECT_EQ(stop.reason, Reason::Breakpoint) << mark;
  return stop;
}

std::string Debugged::text(const std::string& expression, std::size_t frame) const {
  try {
    return (*this)->evaluate(expression, {frame}).text;
  } catch (const InputError& error) {
    return std::string("error: ") + error.what();
  }
}

std::string Debugged::everything() const {
  const debug::Debugger& debugger = session_.debugger();
  std::string text = fmt::format("launch {}.{}, {} groups\n", debugger.run().launch, debugger.run().repeat,
                                 debugger.groups_finished());
  for (const PlannedBuffer& buffer : session_.plan().buffers) {
    const BufferContents contents = debugger.read_buffer(buffer.name);
    text += fmt::format("{}: {} {}\n", buffer.name, hash_of(contents.array.data), hash_of(contents.written));
  }
  const std::optional<emulator::WorkItem> focus = debugger.focus();
  if (!focus) return text;
  text += fmt::format("focus {}.{}\n", focus->group, focus->item);
  for (std::uint32_t item = 0; item < debugger.launches()[debugger.run().launch].group_size(); ++item) {
    const emulator::WorkItem who{focus->group, item};
    const std::vector<debug::Frame> frames = debugger.backtrace(who);
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
      text += fmt::format("{} ({}) at {}:", item, static_cast<int>(debugger.state_of(who)),
                          frames[frame].where.line);
      for (const debug::Value& value : debugger.variables({frame, who}))
        text += fmt::format(" {}={}", value.name, value.text);
      text += '\n';
    }
  }
  return text;
}

}  // namespace kernscope::core::test
