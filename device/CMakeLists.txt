add_library(kernscope_protocol OBJECT)
kernscope_sources(kernscope_protocol common)
target_link_libraries(kernscope_protocol PUBLIC fmt::fmt nlohmann_json::nlohmann_json)

add_library(kernscope_device OBJECT)
kernscope_sources(kernscope_device client)
target_link_libraries(kernscope_device PRIVATE kernscope_protocol)

# Only the worker loads a driver, and the tests that hold our limits against a driver's.
add_library(kernscope_drivers OBJECT)
kernscope_sources(kernscope_drivers cuda opencl)
target_link_libraries(kernscope_drivers PUBLIC fmt::fmt OpenCL::OpenCL)

add_executable(kernscope-worker worker_main.cpp)
# Of LLVM it has only the demangler, since a driver may bring its own.
target_link_libraries(kernscope-worker PRIVATE ${KERNSCOPE_LLVM_DEMANGLE} kernscope_protocol kernscope_model kernscope_drivers Threads::Threads)
