#include "tests/emulator/compiler/frontend/ptx/oracle/results.hpp"

#include <fmt/format.h>

#include "library/session/run/backends.hpp"

namespace kernscope::core::oracle {

void run_batch(Backend& backend, const Batch& batch, Results& results) {
  const std::size_t cases = batch[0].cases();
  std::size_t rows = 0;
  for (const Form& form : batch) rows += form.results.size();
  const Words operands = make_operands(batch[0].operands, cases);
  const Words cells(cases * kCellBytes / sizeof(std::uint64_t));
  Words output(rows * cases);

  Launch launch{.program = backend.build({.path = "forms.ptx", .text = kernel_text(batch)}).handle,
                .kernel = "forms",
                .geometry = {.global = {cases, 1, 1}, .local = Size3{kBlockSize, 1, 1}}};
  const auto add_argument = [&](const std::string& name, const Words& words) {
    const BufferHandle buffer =
        backend.create_buffer({.name = name, .type = {{Scalar::U64}, {words.size()}}});
    backend.write(buffer, 0, std::as_bytes(std::span(words)));
    launch.arguments.emplace_back(BufferArgument{buffer});
    return buffer;
  };
  const std::array buffers{add_argument("operands", operands), add_argument("results", output),
                           add_argument("cells", cells)};
  const Outcome outcome = backend.launch(launch);
  if (!outcome.findings.empty()) {
    const Finding& finding = outcome.findings[0];
    throw BackendError(
        fmt::format("{} at line {} of:\n{}", finding.message, finding.where.line, kernel_text(batch)));
  }
  backend.read(buffers[1], 0, std::as_writable_bytes(std::span(output)));
  for (const BufferHandle buffer : buffers) backend.release(buffer);
  backend.release(launch.program);

  std::span<const std::uint64_t> rest = output;
  for (const Form& form : batch) {
    const auto own = rest.first(form.results.size() * cases);
    results[form.name()].assign(own.begin(), own.end());
    rest = rest.subspan(own.size());
  }
}

std::unique_ptr<Backend> open_emulator() {
  return open_backend("emulator", {.checks = parse_checks("memory")});
}

}  // namespace kernscope::core::oracle
