# Adds the .cpp files in and below some folders to a target: kernscope_sources(TARGET FOLDER... [EXCEPT REGEX]).
#
# Most of a file's compile time goes into other libraries' headers, so the files of one folder are compiled as one
# batch. Its includes are relative, which lets ccache serve another checkout.
function(kernscope_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 sources "" EXCEPT "")
  list(TRANSFORM sources_UNPARSED_ARGUMENTS APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
  if(sources_EXCEPT)
    list(FILTER files EXCLUDE REGEX ${sources_EXCEPT})
  endif()
  if(NOT KERNSCOPE_BATCHES)
    list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/)
    target_sources(${target} PRIVATE ${files})
    return()
  endif()

  list(TRANSFORM files REPLACE "/[^/]+$" "" OUTPUT_VARIABLE folders)
  list(REMOVE_DUPLICATES folders)
  foreach(folder IN LISTS folders)
    set(lines ${files})
    list(FILTER lines INCLUDE REGEX "^${folder}/[^/]+$")
    list(TRANSFORM lines REPLACE ".+" "#include \"\\0\"\n")
    string(JOIN "" text ${lines})
    set(batch ${PROJECT_BINARY_DIR}/batches/${folder}/${target}.cpp)
    file(CONFIGURE OUTPUT ${batch} CONTENT "${text}")
    target_sources(${target} PRIVATE ${batch})
  endforeach()
endfunction()
