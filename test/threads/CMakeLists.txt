# Tests of threads, exit and faults. The label "threads" marks those that also run under TSan.

add_library(threads_support OBJECT support.c)
target_link_libraries(threads_support PUBLIC gpuarray_harness)

# threads_program(NAME LIBRARY SOURCE...), where LIBRARY is gpuarray or gpuarray_objects.
function(threads_program name library)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE threads_support gpuarray_harness ${library})
endfunction()

if(GPUARRAY_SANITIZE)
    set(backends cpu)
else()
    set(backends cpu opencl cuda)
endif()

# threads_test(PROGRAM [LABEL...]) registers it for each backend.
function(threads_test name)
    foreach(backend IN LISTS backends)
        gpuarray_add_test(${name}.${backend} HEAVY BACKEND ${backend} LABELS ${ARGN} COMMAND ${name})
    endforeach()
endfunction()

add_library(threading_cases OBJECT threading.c threading_libraries.c)
target_link_libraries(threading_cases PRIVATE gpuarray_harness)
foreach(backend IN LISTS backends)
    threads_program(threading_${backend} gpuarray backend.c $<TARGET_OBJECTS:threading_cases>)
    target_compile_definitions(threading_${backend} PRIVATE BACKEND="${backend}")
    gpuarray_add_test(threading.${backend} HEAVY BACKEND ${backend} LABELS threads COMMAND threading_${backend})
endforeach()

foreach(name sharing flushes growth)
    threads_program(threads_${name} gpuarray ${name}.c)
    threads_test(threads_${name} threads)
endforeach()

threads_program(threads_stack gpuarray stack.c)
threads_test(threads_stack threads)
if(opencl IN_LIST backends)
    set_property(TEST threads_stack.opencl APPEND PROPERTY ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)
endif()

# For the CPU, see ../native.
threads_program(threads_kernels gpuarray kernels.c)
foreach(backend IN LISTS backends)
    if(NOT backend STREQUAL cpu)
        gpuarray_add_test(threads_kernels.${backend} BACKEND ${backend} COMMAND threads_kernels)
    endif()
endforeach()

# TSan does not follow a process with threads through a fork.
threads_program(threads_fork gpuarray fork.c)
threads_test(threads_fork)

# It uses the system's FFTW and OpenBLAS, as a host program may.
threads_program(threads_process gpuarray process.c)
target_link_libraries(threads_process PRIVATE ${GPUARRAY_FFTW_LINK_LIBRARIES} PkgConfig::GPUARRAY_OpenBLAS
    ${CMAKE_DL_LIBS})
threads_test(threads_process)
find_path(GPUARRAY_OPENMP_BLAS_DIR libopenblas.so.0
    PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp NO_DEFAULT_PATH)
target_compile_definitions(threads_process PRIVATE OPENMP_BLAS_DIR="${GPUARRAY_OPENMP_BLAS_DIR}")

threads_program(threads_model gpuarray_objects model.c fake_device.c)
target_link_options(threads_model PRIVATE LINKER:--wrap=ga_opencl_backend)
threads_program(threads_team gpuarray_objects team.c)
foreach(name threads_model threads_team)
    gpuarray_add_test(${name} HEAVY LABELS internal threads COMMAND ${name})
endforeach()

threads_program(cgroups gpuarray_objects cgroups.c)
target_link_options(cgroups PRIVATE LINKER:--wrap=ga_host_memory)
gpuarray_add_test(cgroups LABELS internal COMMAND cgroups)

threads_program(faults_disk gpuarray_objects disk_cache.c)
gpuarray_add_test(faults_disk LABELS internal COMMAND faults_disk)

threads_program(faults_allocations gpuarray_objects allocations.c)
foreach(symbol malloc calloc realloc aligned_alloc posix_memalign strdup tsearch free
        ga_opencl_backend ga_cuda_backend)
    target_link_options(faults_allocations PRIVATE LINKER:--wrap=${symbol})
endforeach()
threads_test(faults_allocations)

# The fake device's own allocations must not fail.
add_library(unfailing_device OBJECT fake_device.c)
target_link_libraries(unfailing_device PRIVATE gpuarray_harness gpuarray_objects)
threads_program(faults_scenarios gpuarray_objects scenarios.cpp)
target_link_libraries(faults_scenarios PRIVATE gpuarray_scenarios unfailing_device)
target_link_options(faults_scenarios PRIVATE LINKER:--wrap=ga_opencl_backend)
foreach(symbol malloc calloc realloc aligned_alloc)
    target_link_options(faults_scenarios PRIVATE LINKER:--wrap=${symbol})
    target_compile_definitions(unfailing_device PRIVATE ${symbol}=__real_${symbol})
endforeach()
gpuarray_add_test(faults_scenarios HEAVY LABELS internal threads COMMAND faults_scenarios)

threads_program(faults_cuda gpuarray provoke.c)
target_link_libraries(faults_cuda PRIVATE ${CMAKE_DL_LIBS})
gpuarray_add_test(faults_cuda BACKEND cuda COMMAND faults_cuda)
set_tests_properties(faults_cuda PROPERTIES RUN_SERIAL ON)

add_library(exit_cases OBJECT exits.cpp)
target_include_directories(exit_cases PUBLIC .. ../../include)
add_executable(exit_api work_api.c)
target_link_libraries(exit_api PRIVATE exit_cases gpuarray m Threads::Threads)

add_executable(exit_dlopen exit_dlopen.c)
target_include_directories(exit_dlopen PRIVATE ../../include)
target_link_libraries(exit_dlopen PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
add_dependencies(exit_dlopen gpuarray)

# Each way to exit, once. Without a GPU the NVRTC ones matter most, so they go round four times.
set(stress ${PROJECT_SOURCE_DIR}/scripts/stress --build ${PROJECT_BINARY_DIR})
foreach(backend IN LISTS backends)
    gpuarray_add_test(exits.${backend} BACKEND ${backend} LABELS threads COMMAND ${stress} ${backend})
endforeach()
if(TARGET gpuarray_cpp)
    add_executable(exit_cpp exit_cpp.cpp)
    target_link_libraries(exit_cpp PRIVATE gpuarray_cpp Threads::Threads)
    # It goes through every backend, so the label keeps it out of the sanitizers' runs, which are for the CPU.
    gpuarray_add_test(exits.cpp LABELS opencl COMMAND exit_cpp)
endif()
# What the tests labelled "threads" need.
add_custom_target(threads_programs)
add_dependencies(threads_programs threading_cpu threads_sharing threads_flushes threads_growth threads_stack threads_model
    threads_team faults_scenarios scenario_test function_test gradient_test exit_api exit_dlopen gpuarray-info)

if(GPUARRAY_WITH_CUDA)
    add_executable(exit_nvrtc work_nvrtc.c)
    target_link_libraries(exit_nvrtc PRIVATE exit_cases gpuarray_objects)
    gpuarray_add_test(exits.nvrtc COMMAND ${stress} nvrtc --runs 48)
endif()
