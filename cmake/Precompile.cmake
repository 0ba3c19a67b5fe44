# Most of a file's compile time goes into other libraries' headers, so each large target reads them once.
# The linter works without these, and so still finds a missing #include.

function(kernscope_precompile targets)
  set(headers
      algorithm array atomic bit charconv chrono cmath cstring deque filesystem functional map memory mutex
      optional set span string thread variant vector fmt/format.h ${ARGN})
  list(TRANSFORM headers REPLACE "(.+)" "<\\1>")
  foreach(target IN LISTS targets)
    if(TARGET ${target})
      target_precompile_headers(${target} PRIVATE ${headers})
    endif()
  endforeach()
endfunction()

kernscope_precompile("kernscope_model;kernscope_view;kernscope_library;kernscope-worker;kernscope_oracle")
kernscope_precompile("kernscope_opencl;kernscope_cuda;kernscope_cudart")
kernscope_precompile(kernscope_emulator
  llvm/IR/Dominators.h llvm/IR/IRBuilder.h llvm/IR/InstIterator.h llvm/IR/IntrinsicInst.h llvm/IR/Module.h)
kernscope_precompile(kernscope CLI/CLI.hpp)
kernscope_precompile(kernscope_gui QApplication QComboBox QLabel QPainter QPushButton QWidget)
kernscope_precompile("kernscope-tests;kernscope-library-tests;kernscope-gui-tests" gmock/gmock.h)
