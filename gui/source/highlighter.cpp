#include "gui/source/highlighter.hpp"

#include "model/support/files.hpp"
#include "model/support/language.hpp"

namespace kernscope::core::gui {
namespace {

constexpr int kInComment = 1;
/// A longer line is data.
constexpr qsizetype kLongestLine = 4000;

constexpr const char* kStatements =
    "break|case|const|continue|default|do|else|enum|extern|for|goto|if|inline|restrict|return|sizeof|static|"
    "struct|"
    "switch|typedef|union|volatile|while|true|false|__attribute__";
constexpr const char* kOpenclWords =
    "(?:__)?(?:kernel|global|local|constant|private|generic|read_only|write_only)|barrier|CLK_\\w+";
constexpr const char* kCudaWords =
    "__(?:global|device|host|shared|constant|restrict|forceinline|noinline|launch_bounds)__|__sync\\w+|asm|"
    "auto|class|constexpr|"
    "decltype|namespace|nullptr|operator|private|public|template|this|typename|using|\\w+_cast|(?:thread|"
    "block)Idx|(?:block|grid)Dim";
constexpr const char* kTypes =
    "void|bool|signed|unsigned|dim3|\\w+_t|atomic_(?:u?int|u?long|float|flag)|(?:u?(?:char|short|int|long|"
    "longlong)|half|float|double)(?:[1-48]|16)?";

QString pattern_for(const std::string& file) {
  const QString literals = R"("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?<![\w%.])\.?\d(?:[eEpP][-+]|[\w.])*)";
  const QString kinds = "(?<open>%1)|(?<comment>%2)|(?<literal>%3)|(?<keyword>%4)|(?<type>%5)";
  if (extension_of(file) == ".toml" || language_of(file) == Language::Stencil)
    return kinds.arg("(?!)", "#.*", literals, R"(^\s*\[.*\])", R"([\w.]+(?=\s*=))");
  if (language_of(file) == Language::AmdIl)
    return kinds.arg("(?!)", ";.*", literals, R"(^\s*[A-Za-z][^\s;]*)", R"(\.[xyzwrgba01_]{1,4})");
  if (language_of(file) == Language::Ptx)
    return kinds.arg(R"(/\*)", "//.*", literals, R"(^\s*(?:@!?\S+\s+)?[a-z]\w*(?=[\s.;]))",
                     R"(\.[a-z][\w:]*)");
  const QString words =
      QString(R"(^\s*#\s*\w+|\b(?:%1|%2)\b)")
          .arg(kStatements, language_of(file) == Language::CudaCpp ? kCudaWords : kOpenclWords);
  return kinds.arg(R"(/\*)", "//.*", literals, words, QString(R"(\b(?:%1)\b)").arg(kTypes));
}

}  // namespace

Highlighter::Highlighter(QTextDocument* document, const QString& file)
    : QSyntaxHighlighter(document), tokens_(pattern_for(file.toStdString())) {}

qsizetype Highlighter::mark_comment(const QString& text, qsizetype start, qsizetype inside) {
  const qsizetype close = text.indexOf("*/", inside);
  const qsizetype end = close < 0 ? text.size() : close + 2;
  setFormat(static_cast<int>(start), static_cast<int>(end - start), ink(Ink::Comment));
  setCurrentBlockState(close < 0 ? kInComment : 0);
  return end;
}

void Highlighter::highlightBlock(const QString& text) {
  setCurrentBlockState(0);
  qsizetype at = previousBlockState() == kInComment ? mark_comment(text, 0, 0) : 0;
  while (at < std::min(text.size(), kLongestLine)) {
    const QRegularExpressionMatch match = tokens_.match(text, at);
    if (!match.hasMatch()) break;
    at = match.hasCaptured("open") ? mark_comment(text, match.capturedStart(), match.capturedEnd())
                                   : match.capturedEnd();
    for (const auto& [kind, colour] : {std::pair("comment", Ink::Comment),
                                       {"literal", Ink::Literal},
                                       {"keyword", Ink::Keyword},
                                       {"type", Ink::Type}}) {
      if (match.hasCaptured(kind))
        setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()),
                  ink(colour));
    }
  }
}

}  // namespace kernscope::core::gui
