#pragma once

#include <string>
#include <vector>

#include "model/languages/ptx/reader.hpp"

namespace kernscope::core::ptx {

/// Reads `.file`, `.section`, `@@DWARF` and `.loc`, which may refer to labels that come later.
class DebugDirectives {
 public:
  DebugDirectives(Reader& reader, Module& module) : reader_(reader), module_(module) {}

  /// Reads one of the first three into the module, if it comes next.
  bool accept();
  /// After `.loc`. Until `resolve`, the mark's function is the label and offset of its name.
  LineMark read_line_mark();
  /// Once the whole module is read.
  void resolve();
  /// The part of that for one function's line marks.
  void resolve_names(Function& function);

 private:
  struct Difference {
    Position at;
    Section* section;
    Relocation place;
    std::string subtracted;
  };

  void read_file();
  void read_section();
  void read_dwarf_line();
  void read_data(Section& section);
  void read_value(Section& section, unsigned size);
  SourcePoint read_point();
  void resolve_name(LineMark& mark);

  Reader& reader_;
  Module& module_;
  Section* dwarf_section_ = nullptr;
  std::vector<Difference> differences_;
};

}  // namespace kernscope::core::ptx
