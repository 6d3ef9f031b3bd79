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

# simulated_test(NAME PROGRAM ARGUMENT...) registers a run, on one core since CTest fills the others.
function(simulated_test name program)
    gpuarray_add_test(${name}.simulated LABELS opencl simulated
        COMMAND ${PROJECT_BINARY_DIR}/bin/simulate $<TARGET_FILE:${program}> ${ARGN})
    set_property(TEST ${name}.simulated APPEND PROPERTY ENVIRONMENT OCLGRIND_NUM_THREADS=1)
endfunction()

simulated_test(teams teams_test)
simulated_test(scatter scatter_test)
simulated_test(whole_programs whole_programs_test)
simulated_test(program program_test --gtest_filter=-Programs.SolversAgree)
set_property(TEST program.simulated APPEND PROPERTY ENVIRONMENT GPUARRAY_TEST_PROGRAMS=1,40)
simulated_test(solvers program_test --gtest_filter=Programs.SolversAgree)
set_property(TEST solvers.simulated APPEND PROPERTY ENVIRONMENT GPUARRAY_TEST_PROGRAMS=1,4)
