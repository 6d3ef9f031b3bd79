# The tools, examples and benchmarks: a program for each file.

file(GLOB programs CONFIGURE_DEPENDS tools/*.c examples/*.c bench/*.c)
foreach(source IN LISTS programs)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE gpuarray)
endforeach()
target_sources(gpuarray-info PRIVATE tools/info/checks.c)

foreach(name sci kinds ml gradients)
    add_executable(programs_${name} bench/programs/${name}.c)
    target_link_libraries(programs_${name} PRIVATE gpuarray)
endforeach()

# The same programs as plain af_ calls, for which they are compiled as C++, which only the tests require.
if(GPUARRAY_TESTS)
    enable_language(CXX)
    foreach(name sci kinds)
        add_executable(programs_${name}_plain bench/programs/plain.cpp)
        target_compile_definitions(programs_${name}_plain PRIVATE PROGRAMS="${name}.c")
        target_compile_features(programs_${name}_plain PRIVATE cxx_std_17)
        target_link_libraries(programs_${name}_plain PRIVATE gpuarray)
    endforeach()
endif()

# Some of them in ArrayFire's C++.
if(TARGET gpuarray_cpp AND NOT GPUARRAY_SANITIZE)
    add_executable(programs_sci_cpp bench/programs/sci.cpp)
    target_link_libraries(programs_sci_cpp PRIVATE gpuarray_cpp)
endif()

# What examples/sponge.c is timed against.
find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
    add_executable(sponge_by_hand bench/by_hand/sponge.c)
    target_link_libraries(sponge_by_hand PRIVATE OpenMP::OpenMP_C m)
endif()

# These two call a vendor's API themselves.
find_package(OpenCL REQUIRED)
add_executable(opencl_queue examples/sharing/opencl_queue.c)
target_link_libraries(opencl_queue PRIVATE gpuarray OpenCL::OpenCL)

if(GPUARRAY_WITH_CUDA)
    find_library(GPUARRAY_CUDA_STUB_LIBRARY cuda HINTS ${CUDA_LIBRARY_DIR}/stubs)
endif()
if(GPUARRAY_WITH_CUDA AND GPUARRAY_CUDA_STUB_LIBRARY)
    get_filename_component(stubs ${GPUARRAY_CUDA_STUB_LIBRARY} DIRECTORY)
    add_executable(cuda_stream examples/sharing/cuda_stream.c)
    target_include_directories(cuda_stream SYSTEM PRIVATE ${GPUARRAY_CUDA_INCLUDE_DIR})
    # By flags, as a path would put the stub's folder on the run path, ahead of the real driver.
    target_link_libraries(cuda_stream PRIVATE gpuarray ${GPUARRAY_CUDA_NVRTC_LIBRARY} -L${stubs} -lcuda)
endif()
