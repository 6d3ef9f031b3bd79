# Defines gpuarray_dependencies: what the library's own sources compile and link against.
# The GPU libraries are opened at run time, so only their headers are needed here.
# What is found goes into a parent project's cache, so its names start with GPUARRAY_.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GPUARRAY_OpenBLAS REQUIRED IMPORTED_TARGET openblas)
# FFTW's planner is global, so the library takes a private copy, which exports.map hides from the program.
pkg_check_modules(GPUARRAY_FFTW REQUIRED fftw3 fftw3f)
set(fftw_libraries "")
foreach(name fftw3_threads fftw3f_threads fftw3 fftw3f)
    find_library(GPUARRAY_${name}_LIBRARY NAMES lib${name}.a ${name} HINTS ${GPUARRAY_FFTW_LIBRARY_DIRS} REQUIRED)
    list(APPEND fftw_libraries ${GPUARRAY_${name}_LIBRARY})
endforeach()
if(NOT GPUARRAY_fftw3_LIBRARY MATCHES "\\.a$")
    message(WARNING "There is no static FFTW, so a program that uses FFTW itself will share its planner with gpuarray")
endif()
# The libraries of file formats are opened at run time too. giflib has no pkg-config file of its own.
pkg_check_modules(GPUARRAY_CODECS REQUIRED libpng16 libjpeg libtiff-4>=4.5 libwebpdemux zlib libzip jansson>=2.11)
# Debian 12 and Ubuntu 24.04 call it libzip.so.4, and others libzip.so.5.
find_library(GPUARRAY_ZIP_LIBRARY zip HINTS ${GPUARRAY_CODECS_LIBRARY_DIRS} REQUIRED)
file(REAL_PATH ${GPUARRAY_ZIP_LIBRARY} libzip_file)
if(NOT libzip_file MATCHES "/(libzip\\.so\\.[0-9]+)[^/]*$")
    message(FATAL_ERROR "${libzip_file} is not a shared libzip with a version in its name")
endif()
set(libzip_file ${CMAKE_MATCH_1})
find_path(GPUARRAY_GIF_INCLUDE_DIR gif_lib.h REQUIRED)
find_path(GPUARRAY_LAPACK_INCLUDE_DIR lapack.h HINTS ${GPUARRAY_OpenBLAS_INCLUDE_DIRS} REQUIRED)
find_path(GPUARRAY_OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
find_path(GPUARRAY_CLBLAST_INCLUDE_DIR clblast_c.h REQUIRED)
find_path(GPUARRAY_VKFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES VkFFT vkFFT REQUIRED)

add_library(gpuarray_dependencies INTERFACE)
target_include_directories(gpuarray_dependencies INTERFACE include src)
target_include_directories(gpuarray_dependencies SYSTEM INTERFACE
    ${GPUARRAY_FFTW_INCLUDE_DIRS} ${GPUARRAY_LAPACK_INCLUDE_DIR} ${GPUARRAY_OPENCL_INCLUDE_DIR}
    ${GPUARRAY_CLBLAST_INCLUDE_DIR} ${GPUARRAY_VKFFT_INCLUDE_DIR} ${GPUARRAY_GIF_INCLUDE_DIR})
target_compile_definitions(gpuarray_dependencies INTERFACE
    CL_TARGET_OPENCL_VERSION=120 GA_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpuarray_dependencies INTERFACE
    PkgConfig::GPUARRAY_OpenBLAS
    ${fftw_libraries}
    m ${CMAKE_DL_LIBS} Threads::Threads)
# The CPU's loops call glibc's vector functions only here, and glibc has none for aarch64 before 2.38.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_link_libraries(gpuarray_dependencies INTERFACE mvec)
endif()

# FindCUDAToolkit would insist on nvcc and libcudart, which the library does not use.
set(GPUARRAY_WITH_CUDA OFF)
if(GPUARRAY_CUDA)
    # conda's toolkit has its headers only under targets, where NVIDIA's name for aarch64 servers is sbsa.
    find_path(GPUARRAY_CUDA_INCLUDE_DIR nvrtc.h
        HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
        PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include targets/sbsa-linux/include)
    if(GPUARRAY_CUDA_INCLUDE_DIR)
        set(GPUARRAY_WITH_CUDA ON)
        find_library(GPUARRAY_CUDA_NVRTC_LIBRARY nvrtc
            HINTS ${GPUARRAY_CUDA_INCLUDE_DIR}/.. PATH_SUFFIXES lib64 lib REQUIRED)
        get_filename_component(CUDA_LIBRARY_DIR ${GPUARRAY_CUDA_NVRTC_LIBRARY} DIRECTORY)
        target_include_directories(gpuarray_dependencies SYSTEM INTERFACE ${GPUARRAY_CUDA_INCLUDE_DIR})
        target_compile_definitions(gpuarray_dependencies INTERFACE
            GA_WITH_CUDA GA_CUDA_LIBRARY_DIR="${CUDA_LIBRARY_DIR}")
        message(STATUS "CUDA backend: built with the headers in ${GPUARRAY_CUDA_INCLUDE_DIR}")
    else()
        message(STATUS "CUDA backend: left out, as there is no CUDA toolkit (set CUDA_HOME to its folder)")
    endif()
else()
    message(STATUS "CUDA backend: left out, as GPUARRAY_CUDA is off")
endif()
