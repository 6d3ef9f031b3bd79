# Defines gpuarray, the shared library, and gpuarray_objects, which tests of the inner parts link instead.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/src/(backend/cpu/isa|drop_in|mpi)/")
if(NOT GPUARRAY_WITH_CUDA)
    list(FILTER sources EXCLUDE REGEX "/src/backend/cuda/")
endif()

# The backends compile the folders named kernels at run time, so their text goes into the library.
set(embedded ${PROJECT_BINARY_DIR}/generated/sources.c)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS src/*.h src/*.cl src/*.def)
list(FILTER kernels INCLUDE REGEX "/src/(ops/[a-z]+/)?kernels/")
add_custom_command(
    OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} "-DROOT=${PROJECT_SOURCE_DIR}/src" "-DFILES=${kernels}" "-DOUTPUT=${embedded}"
        -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
    DEPENDS ${kernels} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
    COMMENT "Embedding the kernel sources"
    VERBATIM)

include(${CMAKE_CURRENT_LIST_DIR}/items.cmake)
add_library(gpuarray_objects OBJECT ${sources} ${embedded} ${item_sources})
# All its thread-local variables are its own, so one lookup serves a whole function.
target_compile_options(gpuarray_objects PRIVATE -fvisibility=hidden -ftls-model=local-dynamic -fno-plt)
target_link_libraries(gpuarray_objects PUBLIC gpuarray_dependencies)
# Descriptors make such a lookup several times as cheap. Before glibc 2.40, a thread's first lookup in a library
# that dlopen loaded may spoil the vector registers. In these folders that is ga_begin's, where they hold nothing.
include(CheckCCompilerFlag)
check_c_compiler_flag(-mtls-dialect=gnu2 GPUARRAY_HAS_TLS_DESCRIPTORS)
set(inner ${sources})
list(FILTER inner INCLUDE REGEX "/src/((core|graph|exec|codegen)/[^/]*|api/entry.c)$")
if(GPUARRAY_HAS_TLS_DESCRIPTORS)
    set_property(SOURCE ${inner} APPEND PROPERTY COMPILE_OPTIONS -mtls-dialect=gnu2)
endif()
# Every call goes through these, and gains from having their loops over axes unrolled.
if(NOT GPUARRAY_SANITIZE)
    set_property(SOURCE ${inner} src/api/index.c src/ops/data/index.c
        APPEND PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
endif()
set(formats ${sources})
list(FILTER formats INCLUDE REGEX "/src/io/")
set_source_files_properties(${formats} PROPERTIES INCLUDE_DIRECTORIES "${GPUARRAY_CODECS_INCLUDE_DIRS}")
set_source_files_properties(src/io/zip.c PROPERTIES COMPILE_DEFINITIONS GA_LIBZIP_FILE="${libzip_file}")
# VkFFT is 30,000 lines that write kernels. Their size matters and their speed does not, and they would take minutes to
# instrument.
set_source_files_properties(src/backend/opencl/fft.c PROPERTIES COMPILE_OPTIONS "-Os;-g0;-fno-sanitize=all")

# The CPU's vector loops are compiled once for each instruction set, and one set is picked at load.
set(flags_baseline "")
set(flags_avx2 -mavx2 -mfma -mf16c)
set(flags_avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma -mf16c -mprefer-vector-width=512)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT GPUARRAY_SANITIZE)
    set(instruction_sets baseline avx2 avx512)
else()
    set(instruction_sets baseline)
    target_compile_definitions(gpuarray_dependencies INTERFACE GA_ONE_ISA)
endif()
file(GLOB loops CONFIGURE_DEPENDS src/backend/cpu/isa/*.c)
if(loops)
    foreach(isa IN LISTS instruction_sets)
        add_library(gpuarray_${isa} OBJECT ${loops})
        target_compile_options(gpuarray_${isa} PRIVATE -fvisibility=hidden -fopenmp-simd ${flags_${isa}})
        if(NOT GPUARRAY_SANITIZE)
            target_compile_options(gpuarray_${isa} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
        endif()
        list(JOIN flags_${isa} " " flags)
        target_compile_definitions(gpuarray_${isa} PRIVATE GA_ISA=${isa} GA_ISA_FLAGS="${flags}")
        target_link_libraries(gpuarray_${isa} PRIVATE gpuarray_dependencies)
        target_sources(gpuarray_objects INTERFACE $<TARGET_OBJECTS:gpuarray_${isa}>)
    endforeach()
endif()

# nodelete: threads and exit handlers may run the library's code after a dlclose.
add_library(gpuarray SHARED)
target_link_libraries(gpuarray PRIVATE gpuarray_objects)
add_library(gpuarray::gpuarray ALIAS gpuarray)
target_include_directories(gpuarray INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# Few programs on arrays do without it.
target_link_libraries(gpuarray INTERFACE m)
target_link_options(gpuarray PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map
    LINKER:-z,nodelete
    LINKER:-Bsymbolic-functions
    $<$<NOT:$<BOOL:${GPUARRAY_SANITIZE}>>:LINKER:--no-undefined>)
set_target_properties(gpuarray PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN"
    LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)
