# Compiles FILE into TARGET as the bytes from SYMBOL_begin to SYMBOL_end, followed by a zero.
function(kernscope_embed target symbol file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.s)
  file(CONFIGURE OUTPUT ${source} CONTENT [[
  .section .rodata
  .balign 16
  .global ${symbol}_begin, ${symbol}_end
${symbol}_begin:
  .incbin "${file}"
${symbol}_end:
  .byte 0
  .section .note.GNU-stack, "", %progbits
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file} COMPILE_OPTIONS -Qunused-arguments)
  target_sources(${target} PRIVATE ${source})
endfunction()
