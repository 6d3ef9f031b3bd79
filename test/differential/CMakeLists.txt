# The numerical functions beside NumPy and SciPy. Python cannot load a sanitized library.
if(GPUARRAY_SANITIZE)
    return()
endif()

file(GLOB tests CONFIGURE_DEPENDS test_*.py)
foreach(source IN LISTS tests)
    get_filename_component(name ${source} NAME_WE)
    string(REPLACE "test_" "differential." name ${name})
    foreach(backend cpu opencl cuda)
        gpuarray_add_test(${name}.${backend} BACKEND ${backend} COMMAND ${CMAKE_COMMAND} -E env
            GPUARRAY_LIBRARY=$<TARGET_FILE:gpuarray> POCL_WORK_GROUP_SPECIALIZATION=0
            ${GPUARRAY_PYTHON} -B -m pytest --quiet --tb=short -p no:cacheprovider ${source})
    endforeach()
    # Every type of every function is a kernel of its own.
    set_property(TEST ${name}.opencl APPEND PROPERTY LABELS slow)
    set_property(TEST ${name}.opencl PROPERTY TIMEOUT 3600)
endforeach()
