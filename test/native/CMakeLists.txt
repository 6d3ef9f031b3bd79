# Tests of the CPU's compiled kernels.

add_executable(tiers_test tiers_test.cpp)
target_compile_options(tiers_test PRIVATE -fPIC)
set_target_properties(tiers_test PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_precompile_headers(tiers_test REUSE_FROM gpuarray_harness_header)
target_link_libraries(tiers_test PRIVATE gpuarray_programs gpuarray_harness gpuarray)

# tiers_test(NAME SETTING...)
function(tiers_test name)
    gpuarray_add_test(tiers.${name} HEAVY BACKEND cpu JIT sync COMMAND tiers_test)
    set_property(TEST tiers.${name} APPEND PROPERTY ENVIRONMENT ${ARGN})
endfunction()

tiers_test(gcc AF_CPU_COMPILER=gcc)
if(NOT GPUARRAY_SANITIZE)
    tiers_test(clang AF_CPU_COMPILER=clang GPUARRAY_TEST_QUICK=1)
    tiers_test(avx2 GLIBC_TUNABLES=glibc.cpu.hwcaps=${hidden_avx2} GPUARRAY_TEST_QUICK=1)
endif()

threads_program(native_compiler gpuarray compiler.c)
gpuarray_add_test(native_compiler JIT on COMMAND native_compiler)

threads_program(native_threads gpuarray threads.c)
gpuarray_add_test(native_threads BACKEND cpu JIT on LABELS threads COMMAND native_threads)
add_dependencies(threads_programs native_threads)
