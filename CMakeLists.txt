cmake_minimum_required(VERSION 3.22)

# Inside another project, the cache gets only names that start with GPUARRAY_, and only the library is built.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    # Set before project(), so that they are defaults which the user can override.
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug")
    set(CMAKE_C_FLAGS_RELEASE "-O2 -g1" CACHE STRING "C flags of the Release build")
    set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1" CACHE STRING "C++ flags of the Release build")
endif()

project(gpuarray LANGUAGES C)
# Not given to project(), which would make it the version of a parent that has none.
set(PROJECT_VERSION_MAJOR 1)
set(PROJECT_VERSION ${PROJECT_VERSION_MAJOR}.0.0)
set(PROJECT_DESCRIPTION "Array compute runtime for CUDA, OpenCL and the CPU")

# A parent project gets the C++ layer if it uses C++ itself.
set(wants_cpp OFF)
if(PROJECT_IS_TOP_LEVEL OR CMAKE_CXX_COMPILER_LOADED)
    set(wants_cpp ON)
endif()

option(GPUARRAY_CPP "Build the C++ layer if there is a C++ compiler" ${wants_cpp})
option(GPUARRAY_CUDA "Build the CUDA backend if the toolkit's headers are present" ON)
option(GPUARRAY_DROP_IN "Build libaf, libafcpu, libafcuda and libafopencl" ${PROJECT_IS_TOP_LEVEL})
option(GPUARRAY_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(GPUARRAY_MPI "Build libgpuarray_mpi if MPI is present" ${PROJECT_IS_TOP_LEVEL})
option(GPUARRAY_TESTS "Build the tests if GoogleTest is present" ${PROJECT_IS_TOP_LEVEL})
option(GPUARRAY_WERROR "Treat warnings as errors" OFF)
set(GPUARRAY_SANITIZE "" CACHE STRING "address (ASan with UBSan), thread (TSan) or empty")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD OFF)
if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    # The build folder can be moved or copied to another machine.
    set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
else()
    # A parent with no build type must not make the library slow, nor one with -ffast-math make it wrong.
    add_compile_options($<$<CONFIG:>:-O2> -fno-fast-math)
endif()

# No contraction: a result must not depend on whether its operations were fused.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno -fno-trapping-math)
# Since version 13, GCC's jump threading uses the ranges of floats. In 14.2 it takes a sum that is not large to
# have no infinite term, though the sum may be NaN.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    add_compile_options($<$<COMPILE_LANGUAGE:C>:-fno-thread-jumps>)
endif()
add_compile_definitions(_GNU_SOURCE)
if(GPUARRAY_WERROR)
    add_compile_options(-Werror)
endif()

if(GPUARRAY_SANITIZE STREQUAL "address")
    set(sanitizer -fsanitize=address,undefined -fno-sanitize-recover=undefined)
elseif(GPUARRAY_SANITIZE STREQUAL "thread")
    set(sanitizer -fsanitize=thread)
elseif(GPUARRAY_SANITIZE)
    message(FATAL_ERROR "GPUARRAY_SANITIZE is '${GPUARRAY_SANITIZE}'; expected address, thread or empty")
endif()
if(sanitizer)
    add_compile_options(${sanitizer} -fno-omit-frame-pointer)
    add_link_options(${sanitizer})
endif()

include(cmake/dependencies.cmake)
include(cmake/library.cmake)
if(GPUARRAY_CPP)
    include(cmake/cpp.cmake)
endif()
if(GPUARRAY_DROP_IN)
    include(cmake/drop_in.cmake)
endif()
if(GPUARRAY_MPI)
    include(cmake/mpi.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/programs.cmake)
endif()

if(GPUARRAY_INSTALL)
    include(cmake/install.cmake)
endif()
if(GPUARRAY_INSTALL AND PROJECT_IS_TOP_LEVEL)
    include(cmake/deb.cmake)
endif()

if(GPUARRAY_TESTS)
    enable_language(CXX)
    find_package(GTest QUIET)
    if(GTest_FOUND)
        enable_testing()
        add_subdirectory(test)
    else()
        message(STATUS "Tests: left out, as there is no GoogleTest (scripts/test installs it)")
    endif()
endif()
