# Tests on Oclgrind's simulated GPU, where threads work in teams as they do not on PoCL.

configure_file(simulate ${PROJECT_BINARY_DIR}/bin/simulate COPYONLY)
add_library(simulate MODULE plugin.c)
set_target_properties(simulate PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(simulate PRIVATE ${CMAKE_DL_LIBS})

if(GPUARRAY_SANITIZE)
    return()
endif()

add_executable(teams_test teams_test.cpp)
target_link_libraries(teams_test PRIVATE gpuarray_harness gpuarray)
add_dependencies(teams_test simulate)

# simulated_test(NAME ARGUMENT...) registers a run of NAME_test, on one core since CTest fills the others.
function(simulated_test name)
    gpuarray_add_test(${name}.simulated LABELS opencl simulated
        COMMAND ${PROJECT_BINARY_DIR}/bin/simulate $<TARGET_FILE:${name}_test> ${ARGN})
    set_property(TEST ${name}.simulated APPEND PROPERTY ENVIRONMENT OCLGRIND_NUM_THREADS=1)
endfunction()

simulated_test(teams)
simulated_test(scatter)
simulated_test(program --gtest_filter=Programs.Agree)
set_property(TEST program.simulated APPEND PROPERTY ENVIRONMENT GPUARRAY_TEST_PROGRAMS=1,40)
