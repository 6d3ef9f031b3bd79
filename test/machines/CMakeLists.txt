# Other people's machines: two toolkits, cuDNN or none, old and new GPUs, small devices, and the tool that reports on them.

foreach(release 1 2)
    foreach(part companion solver)
        set(target toolkit_${part}_${release})
        add_library(${target} SHARED toolkit.c)
        target_compile_definitions(${target} PRIVATE RELEASE=${release} $<UPPER_CASE:${part}>)
        set_target_properties(${target} PROPERTIES
            OUTPUT_NAME toolkit_${part} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/toolkit_${release})
    endforeach()
    # As in NVIDIA's libraries, its own folder comes after LD_LIBRARY_PATH.
    target_link_libraries(toolkit_solver_${release} PRIVATE toolkit_companion_${release})
    target_link_options(toolkit_solver_${release} PRIVATE LINKER:--no-as-needed,--enable-new-dtags)
endforeach()

add_executable(toolkits_test toolkits_test.c)
target_compile_definitions(toolkits_test PRIVATE NEWER_TOOLKIT="${CMAKE_CURRENT_BINARY_DIR}/toolkit_2")
target_link_libraries(toolkits_test PRIVATE gpuarray_harness gpuarray_objects)
add_dependencies(toolkits_test toolkit_solver_1 toolkit_solver_2)
foreach(case TheSystemsWinsIfItServes OneThatServesComesWithItsCompanions IfNoneServesTheErrorNamesTheSymbol)
    gpuarray_add_test(toolkits.${case} LABELS internal COMMAND toolkits_test --gtest_filter=*.${case})
    set_property(TEST toolkits.${case} PROPERTY ENVIRONMENT_MODIFICATION
        LD_LIBRARY_PATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR}/toolkit_1)
endforeach()

gpuarray_add_test(windows.cuda.no_cudnn BACKEND cuda COMMAND windows_test --gtest_filter=Layer.*)
set_property(TEST windows.cuda.no_cudnn APPEND PROPERTY ENVIRONMENT AF_CUDA_NO_CUDNN=1)

# Compiling this is the test.
find_path(GPUARRAY_CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${GPUARRAY_CUDA_INCLUDE_DIR})
if(GPUARRAY_WITH_CUDA AND GPUARRAY_CUDNN_INCLUDE_DIR)
    add_library(cudnn_declarations OBJECT cudnn_declarations.c)
    target_include_directories(cudnn_declarations PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_include_directories(cudnn_declarations SYSTEM PRIVATE ${GPUARRAY_CUDNN_INCLUDE_DIR} ${GPUARRAY_CUDA_INCLUDE_DIR})
endif()

if(GPUARRAY_SANITIZE)
    return()
endif()

# architecture_test(PROGRAM FILTER) compiles some of its kernels for the ends of NVRTC's range. The rest take minutes.
function(architecture_test name filter)
    foreach(end oldest newest)
        gpuarray_add_test(${name}.${end} JIT on LABELS internal COMMAND ${name}_test --gtest_filter=${filter})
        set_property(TEST ${name}.${end} APPEND PROPERTY ENVIRONMENT GPUARRAY_TEST_ARCHITECTURE=${end})
    endforeach()
endfunction()

architecture_test(atomics *)
architecture_test(generated *KindOfNest:*SeveralNests*:*CountedLoop)
architecture_test(handwritten *PartialProducts:*Sorts)

add_library(spoil MODULE spoil.c)
target_include_directories(spoil PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(spoil PRIVATE ${CMAKE_DL_LIBS})
gpuarray_add_test(info BACKEND opencl COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/info $<TARGET_FILE:gpuarray-info> $<TARGET_FILE:spoil>)
set_tests_properties(info PROPERTIES ENVIRONMENT_MODIFICATION "AF_DEFAULT_BACKEND=unset:;POCL_WORK_GROUP_SPECIALIZATION=set:0")
