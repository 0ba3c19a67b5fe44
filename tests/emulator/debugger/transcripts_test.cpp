// A transcript is a session's output, in which the commands are echoed. Its first line is the command line.

#include <algorithm>
#include <set>

#include "model/support/files.hpp"
#include "model/support/text.hpp"
#include "tests/support/json_run.hpp"

namespace kernscope::core::test {
namespace {

const std::string kCommandMark = "(kernscope) ";

std::vector<std::string> transcript_names() {
  std::vector<std::string> names;
  for (const auto& entry :
       std::filesystem::directory_iterator(project_file("tests/emulator/debugger/transcripts")))
    names.push_back(entry.path().stem());
  std::ranges::sort(names);
  return names;
}

std::string read_transcript(const std::string& name) {
  return read_text(project_file("tests/emulator/debugger/transcripts/" + name + ".txt"));
}

std::string commands_in(const std::string& transcript) {
  std::string commands;
  for (const std::string& line : split(transcript, '\n')) {
    if (line.starts_with(kCommandMark)) commands += line.substr(kCommandMark.size()) + '\n';
  }
  return commands;
}

class Transcript : public testing::TestWithParam<std::string> {};

TEST_P(Transcript, ComesOutAgain) {
  if (GetParam().ends_with("_cuda")) SKIP_WITHOUT_NVRTC();
  const std::string transcript = read_transcript(GetParam());
  const std::string heading = transcript.substr(0, transcript.find('\n') + 1);
  const std::vector<std::string> words = split_words(heading);
  const ProcessResult result =
      kernscope({words.begin() + 2, words.end()}, {.folder = project_file("tests/emulator/debugger/kernels"),
                                                   .input = commands_in(transcript),
                                                   .merges_streams = true});
  EXPECT_EQ(heading + result.out + "$ echo $?\n" + std::to_string(result.status) + '\n', transcript);
}

INSTANTIATE_TEST_SUITE_P(Debug, Transcript, testing::ValuesIn(transcript_names()),
                         [](const auto& info) { return info.param; });

/// The first word of each row of a help text.
std::vector<std::string> names_listed_by(const std::string& command) {
  std::vector<std::string> names;
  for (const std::string& line : split(
           kernscope({"debug", project_file("tests/emulator/debugger/kernels/tour.toml")}, {.input = command})
               .out,
           '\n')) {
    if (line.starts_with("  ")) names.push_back(line.substr(2, line.find_first_of(", ", 2) - 2));
  }
  return names;
}

TEST(Transcripts, CoverEveryCommandInBothLanguages) {
  std::vector<std::string> commands = names_listed_by("help");
  for (const std::string& subject : names_listed_by("help info")) commands.push_back("info " + subject);
  ASSERT_GT(commands.size(), 50U);
  for (const bool is_cuda : {false, true}) {
    std::string given = "\n";
    for (const std::string& name : transcript_names()) {
      if (name.ends_with("_cuda") == is_cuda && !name.ends_with("_ptx"))
        given += commands_in(read_transcript(name));
    }
    for (const std::string& command : commands)
      EXPECT_THAT(given, testing::AnyOf(HasSubstr('\n' + command + '\n'), HasSubstr('\n' + command + ' ')))
          << command;
  }
}

}  // namespace
}  // namespace kernscope::core::test
