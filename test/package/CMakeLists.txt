# Tests of what is installed. Other programs cannot link a sanitized library, so most are left out then.

if(GPUARRAY_DROP_IN)
    add_executable(drop_in_test drop_in.c)
    target_link_libraries(drop_in_test PRIVATE gpuarray_harness gpuarray ${CMAKE_DL_LIBS})
    target_compile_definitions(drop_in_test PRIVATE
        LIBRARIES="$<TARGET_FILE_DIR:gpuarray>" EMPTY_DRIVERS="$<TARGET_FILE_DIR:gpuarray_afopencl_driver>")
    add_dependencies(drop_in_test ${drop_in_targets})
    gpuarray_add_test(drop_in LABELS opencl COMMAND drop_in_test)
endif()

if(GPUARRAY_DROP_IN AND GPUARRAY_INSTALL AND NOT GPUARRAY_SANITIZE)
    foreach(way install deb git)
        gpuarray_add_test(package.${way} JIT on COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${way} ${PROJECT_BINARY_DIR})
    endforeach()
    # Both write the install manifest.
    set_tests_properties(package.install package.deb PROPERTIES RESOURCE_LOCK manifest)
endif()
