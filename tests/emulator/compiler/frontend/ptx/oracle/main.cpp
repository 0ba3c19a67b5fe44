// kernscope-oracle: records what a GPU gives for each instruction form. See docs/ptx-arithmetic.md.

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <fstream>

#include "library/session/run/backends.hpp"
#include "tests/emulator/compiler/frontend/ptx/oracle/recording.hpp"

namespace kernscope::core::oracle {
namespace {

/// Those whose family or name holds `match`.
std::vector<Form> forms_matching(const std::string& match) {
  std::vector<Form> forms;
  for (const Family& family : families()) {
    for (const Form& form : family.forms()) {
      if (family.name == match || form.name().find(match) != std::string::npos) forms.push_back(form);
    }
  }
  return forms;
}

const Words& results_of(const Form& form, const Recording& recording) {
  const auto found = recording.results.find(form.name());
  if (found == recording.results.end()) throw InputError("nothing is recorded for " + form.name());
  return found->second;
}

void write_kernels(const std::vector<Form>& forms, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  std::size_t count = 0;
  for (const Batch& batch : make_batches(forms))
    std::ofstream(folder / fmt::format("{}.ptx", count++)) << kernel_text(batch);
  fmt::print("{} forms in {} kernels\n", forms.size(), count);
}

void record(const std::vector<Form>& forms, const std::string& backend_name, const std::string& file) {
  const auto backend = open_backend(backend_name);
  Recording recording{.device = backend->device().description};
  for (const Batch& batch : make_batches(forms)) run_batch(*backend, batch, recording.results);
  write_recording(file, recording);
}

void write_digest(const std::vector<Form>& forms, const Recording& full, const std::string& file) {
  Recording small{.device = full.device};
  for (const Form& form : forms) small.results[form.name()] = digest(form, results_of(form, full));
  write_recording(file, small);
}

bool compare(const std::vector<Form>& forms, const Recording& recording) {
  const auto emulator = open_emulator();
  std::size_t differing = 0;
  for (const Batch& batch : make_batches(forms)) {
    Results results;
    run_batch(*emulator, batch, results);
    for (const Form& form : batch) {
      const std::string text = differences(form, results_of(form, recording), results.at(form.name()));
      fmt::print("{}", text);
      if (!text.empty()) ++differing;
    }
  }
  fmt::print("{} of {} forms differ from {}\n", differing, forms.size(), recording.device);
  return differing == 0;
}

int run(int argc, char** argv) {
  CLI::App app("Compares the emulator's PTX instructions with a GPU's.");
  app.require_subcommand(1);
  std::string match;
  std::string backend = "cuda";
  std::string input;
  std::string output;
  const auto command = [&](const std::string& name, const std::string& description) {
    CLI::App* subcommand = app.add_subcommand(name, description);
    subcommand->add_option("--match", match, "Only this family, or the forms with this text");
    return subcommand;
  };
  CLI::App* kernels = command("kernels", "Write the kernels as PTX files");
  kernels->add_option("folder", output)->required();
  CLI::App* recorder = command("record", "Run the forms, and write all their results");
  recorder->add_option("--on", backend, "The back end")->capture_default_str();
  recorder->add_option("file", output)->required();
  CLI::App* digester = command("digest", "Reduce a recording to what the tests need");
  digester->add_option("recording", input)->required();
  digester->add_option("file", output)->required();
  command("compare", "Show where the emulator differs from a recording")
      ->add_option("recording", input)
      ->required();
  CLI11_PARSE(app, argc, argv);

  const std::vector<Form> forms = forms_matching(match);
  if (kernels->parsed()) {
    write_kernels(forms, output);
  } else if (recorder->parsed()) {
    record(forms, backend, output);
  } else if (digester->parsed()) {
    write_digest(forms, read_recording(input), output);
  } else if (!compare(forms, read_recording(input))) {
    return 1;
  }
  return 0;
}

}  // namespace
}  // namespace kernscope::core::oracle

int main(int argc, char** argv) {
  try {
    return kernscope::core::oracle::run(argc, argv);
  } catch (const kernscope::core::CompileError& error) {
    std::fputs(error.log().c_str(), stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kernscope-oracle: %s\n", error.what());
  }
  return 2;
}
