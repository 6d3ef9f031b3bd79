set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# Test bodies take longer to optimise than to run.
set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1")

# Holds main and GoogleTest, once for all the programs. Its af_ symbols come from whichever of gpuarray and
# gpuarray_objects the program links.
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(gpuarray_harness SHARED ${support})
target_compile_options(gpuarray_harness PRIVATE -O1)
target_include_directories(gpuarray_harness PUBLIC . ../include)
target_include_directories(gpuarray_harness SYSTEM PUBLIC
    $<TARGET_PROPERTY:GTest::gtest,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(gpuarray_harness PRIVATE -Wl,--whole-archive GTest::gtest -Wl,--no-whole-archive)
target_link_libraries(gpuarray_harness PUBLIC Threads::Threads m)

# gpuarray_add_test(NAME [HEAVY] [BACKEND b] [JIT mode] [LABELS ...] COMMAND ...) registers one run, which exit code 77 skips.
# A HEAVY one does less under a sanitizer, which makes each step far dearer and needs fewer of them to find a fault.
function(gpuarray_add_test name)
    cmake_parse_arguments(arg "HEAVY" "BACKEND;JIT" "LABELS;COMMAND" ${ARGN})
    add_test(NAME ${name} COMMAND ${arg_COMMAND} WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
    set(environment AF_VERIFY_SCHEDULES=1 AF_JIT_KERNEL_CACHE_DIRECTORY=${PROJECT_BINARY_DIR}/kernel-cache)
    # A compiler in the background would make tests differ from run to run, so AF_CPU_JIT is off unless given.
    if(NOT DEFINED arg_JIT)
        set(arg_JIT off)
    endif()
    list(APPEND environment AF_CPU_JIT=${arg_JIT})
    if(GPUARRAY_SANITIZE AND arg_HEAVY)
        list(APPEND environment GPUARRAY_TEST_QUICK=1)
    endif()
    if(GPUARRAY_SANITIZE STREQUAL thread)
        # TSan cannot see the spinning by which OpenBLAS's own threads wait for each other.
        list(APPEND environment OPENBLAS_NUM_THREADS=1)
    endif()
    if(arg_BACKEND STREQUAL opencl)
        # PoCL may abort if two processes compile one kernel in the same folder.
        list(APPEND environment POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/pocl-cache/${name})
    endif()
    if(arg_BACKEND)
        list(APPEND environment AF_DEFAULT_BACKEND=${arg_BACKEND})
    endif()
    set(labels ${arg_BACKEND} ${arg_LABELS})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "${environment}" LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

# Owns the header that is precompiled for all the programs.
file(CONFIGURE OUTPUT header.cpp CONTENT "")
add_library(gpuarray_harness_header OBJECT ${CMAKE_CURRENT_BINARY_DIR}/header.cpp)
set_target_properties(gpuarray_harness_header PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(gpuarray_harness_header PRIVATE gpuarray_harness)
target_precompile_headers(gpuarray_harness_header PRIVATE <gtest/gtest.h> <complex> <functional> <random>)

# For their arrays of 2^31 elements.
set(options_linear_bounds HEAVY)
set(options_regression HEAVY)
set(options_sort HEAVY)
# For their many rounds.
set(options_scenario HEAVY)
set(options_whole_programs HEAVY)
# Users' kernels need the compiler.
set(options_kernel JIT on)
set(options_function JIT on)
set(options_gradient JIT on)
set(options_generated JIT on)

# Each AREA/NAME_test.cpp is a program, which runs on every backend.
set(areas core planner data reduce linear sparse signal image vision io numpy gradients)
list(TRANSFORM areas APPEND /*_test.cpp)
file(GLOB tests CONFIGURE_DEPENDS ${areas})
foreach(source IN LISTS tests)
    get_filename_component(program ${source} NAME_WE)
    string(REGEX REPLACE "_test$" "" name ${program})
    add_executable(${program} ${source})
    # -fPIC like the header's owner, or the compiler would not take the header.
    set_target_properties(${program} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(${program} PRIVATE -fPIC)
    target_precompile_headers(${program} REUSE_FROM gpuarray_harness_header)
    target_link_libraries(${program} PRIVATE gpuarray_harness gpuarray)
    foreach(backend cpu opencl cuda)
        gpuarray_add_test(${name}.${backend} ${options_${name}} BACKEND ${backend} COMMAND ${program})
    endforeach()
    # Else PoCL compiles a kernel again for each size of work group.
    set_property(TEST ${name}.opencl APPEND PROPERTY ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)
endforeach()

gpuarray_add_test(kernel.cpu.native HEAVY BACKEND cpu JIT sync COMMAND kernel_test)

gpuarray_add_test(numpy.cpu.native BACKEND cpu JIT sync COMMAND numpy_test --gtest_filter=*Bfloats*)

gpuarray_add_test(function.cpu.checked BACKEND cpu JIT on COMMAND function_test --gtest_filter=Checking*)
set_property(TEST function.cpu.checked APPEND PROPERTY ENVIRONMENT AF_CHECK_RECORDINGS=1)

# These hand arrays to threads.
set_property(TEST scenario.cpu function.cpu gradient.cpu APPEND PROPERTY LABELS threads)

# The API takes the best loops that the processor has, so glibc hides those. A sanitized build has only one set.
if(NOT GPUARRAY_SANITIZE)
    set(lesser_loops avx2 baseline)
endif()
set(hidden_avx2 -AVX512F)
set(hidden_baseline -AVX512F,-AVX2)
set(filter_blas --gtest_filter=*OnTheCpu)
set(filter_windows ${filter_blas})
foreach(name layout program blas windows)
    foreach(loops IN LISTS lesser_loops)
        gpuarray_add_test(${name}.cpu.${loops} BACKEND cpu COMMAND ${name}_test ${filter_${name}})
        set_property(TEST ${name}.cpu.${loops} APPEND PROPERTY ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=${hidden_${loops}})
    endforeach()
endforeach()

# PoCL takes half a second a kernel, so these run only on request. Their code is the same on every backend, or a
# call of a vendor's library.
foreach(name blas data features fft gradient_rules image image_file image_filter lapack layout match numpy signal sparse
        statistics tiff whole_programs windows)
    set_property(TEST ${name}.opencl APPEND PROPERTY LABELS slow)
endforeach()

# The rules compile thousands of kernels. llvmpipe passes for a GPU, so it gets these at their full length.
set_tests_properties(gradient_rules.cuda gradient_rules.opencl linear_bounds.opencl PROPERTIES TIMEOUT 3600)

# These make their files with the formats' own libraries.
foreach(name csv image_file mtx tiff)
    target_include_directories(${name}_test SYSTEM PRIVATE ${GPUARRAY_CODECS_INCLUDE_DIRS})
    target_link_libraries(${name}_test PRIVATE ${GPUARRAY_CODECS_LINK_LIBRARIES})
endforeach()
target_link_libraries(image_file_test PRIVATE gif webpmux webp)

# The random programs' reference loops are worth optimising.
add_library(gpuarray_programs OBJECT
    program/generate.cpp program/moves.cpp program/run.cpp program/scalars.cpp program/solvers.cpp)
add_library(gpuarray_scenarios OBJECT
    program/actions.cpp program/choices.cpp program/mirror.cpp program/one_value.cpp program/patterns.cpp
    program/scenario.cpp)
foreach(name program scenario)
    target_compile_options(gpuarray_${name}s PRIVATE $<$<NOT:$<BOOL:${GPUARRAY_SANITIZE}>>:-O1>)
    target_link_libraries(gpuarray_${name}s PRIVATE gpuarray_harness)
    target_link_libraries(${name}_test PRIVATE gpuarray_${name}s)
endforeach()
target_link_libraries(whole_programs_test PRIVATE gpuarray_scenarios)

# Tests of the inner parts. NAME_test.c and NAME_test.cpp, either or both, make one program.
file(GLOB tests CONFIGURE_DEPENDS internal/*_test.c internal/*_test.cpp)
foreach(source IN LISTS tests)
    get_filename_component(program ${source} NAME_WE)
    string(REGEX REPLACE "_test$" "" name ${program})
    if(NOT TARGET ${program})
        add_executable(${program})
        target_link_libraries(${program} PRIVATE gpuarray_harness gpuarray_objects)
        gpuarray_add_test(${name} ${options_${name}} LABELS internal COMMAND ${program})
    endif()
    target_sources(${program} PRIVATE ${source})
endforeach()

# Attention's gradients are inside the library, and have kernels for each backend.
set_property(TEST attention APPEND PROPERTY ENVIRONMENT AF_DEFAULT_BACKEND=cpu)
foreach(backend opencl cuda)
    gpuarray_add_test(attention.${backend} BACKEND ${backend} COMMAND attention_test)
endforeach()
set_property(TEST attention.opencl APPEND PROPERTY ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)

# PoCL's compiler leaks, whenever these do not find their kernels in its cache.
set_property(TEST gpu_libraries handwritten machines APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)

# gpuarray_test_example(PROGRAM BACKEND PATTERN [ARGUMENT...]) runs an example, which must print the pattern.
function(gpuarray_test_example program backend pattern)
    if(TARGET ${program})
        gpuarray_add_test(example.${program} BACKEND ${backend} JIT on COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/example
            $<TARGET_FILE:gpuarray-info> ${pattern} $<TARGET_FILE:${program}> ${ARGN})
    endif()
endfunction()

# The ranks are those that solve the linear system.
gpuarray_test_example(pagerank cpu "node 3: 0.35299747 node 1: 0.33156159 node 2: 0.17242741 node 5: 0.05105494"
    ${PROJECT_SOURCE_DIR}/examples/links.mtx)
gpuarray_test_example(spectral_filter cpu "kept 2 frequencies.* to [23][0-9] dB")
gpuarray_test_example(spectrogram cpu "at 156[0-9] Hz.* wrote spectrogram.png")
gpuarray_test_example(tomography cpu "error is 0.0[01][0-9] .* wrote tomography.png")
gpuarray_test_example(phases cpu "step +64: .* error is 0.000[0-9] of white.* wrote phases.png")
gpuarray_test_example(regression cpu "area *9.604 .* age *-1.499 .* distance *-22.57 .* 395.9 .* 28 rows" ${PROJECT_SOURCE_DIR}/examples/flats.csv)
gpuarray_test_example(edges cpu "wrote edges.png")
gpuarray_test_example(matches cpu "wrote matches.png")
gpuarray_test_example(sponge cpu "mean brightness of 83.* wrote sponge.png" sponge.png 100)
gpuarray_test_example(flow cpu "density is (0.99|1.00).* speed 1.[5-9][0-9] times.* wrote flow.png" flow.png 100)

# The system's first, since that is the one for which packages install NumPy.
find_program(GPUARRAY_PYTHON python3 HINTS /usr/bin)

gpuarray_add_test(example.gpt2 BACKEND cpu COMMAND ${GPUARRAY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/numpy/gpt2.py $<TARGET_FILE:gpt2>)

# Each whole program's check must agree with NumPy's.
if(NOT GPUARRAY_SANITIZE)
    set(options_programs JIT sync)
endif()
gpuarray_add_test(bench.programs BACKEND cpu ${options_programs} COMMAND ${GPUARRAY_PYTHON} -B ${PROJECT_SOURCE_DIR}/bench/run_programs.py
    --bin $<TARGET_FILE_DIR:programs_sci> --size small --peers numpy --rounds 1 sci kinds ml)
if(NOT GPUARRAY_SANITIZE)
    gpuarray_add_test(bench.functions BACKEND cpu
        COMMAND ${GPUARRAY_PYTHON} -B ${PROJECT_SOURCE_DIR}/bench/run_functions.py --build ${PROJECT_BINARY_DIR} --check)
endif()

gpuarray_add_test(exports COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:gpuarray>
    -DHEADERS=${PROJECT_SOURCE_DIR}/include -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)

# For support/files.h. If it cannot be compiled, the tests that need it are skipped.
set(locale ${PROJECT_BINARY_DIR}/locales/tr_TR)
if(NOT EXISTS ${locale}/LC_NUMERIC)
    file(MAKE_DIRECTORY ${locale})
    execute_process(COMMAND localedef --inputfile=tr_TR --charmap=ISO-8859-9 ${locale} OUTPUT_QUIET ERROR_QUIET)
endif()

foreach(folder threads native fuzz package sharing differential numpy teams machines)
    add_subdirectory(${folder})
endforeach()
add_subdirectory(cpp)
if(TARGET mpi_cg)
    add_subdirectory(mpi)
endif()
