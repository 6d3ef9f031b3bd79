# Compares C expressions with NumPy's and SciPy's: those of docs/numpy.md, and the harder ones of cases.py.
# Other programs cannot link a sanitized library.

if(GPUARRAY_SANITIZE)
    return()
endif()

set(labels_opencl LABELS slow) # PoCL takes half a second a kernel
foreach(rows page cases)
    foreach(backend cpu opencl cuda)
        gpuarray_add_test(numpy.${rows}.${backend} BACKEND ${backend} ${labels_${backend}} COMMAND ${GPUARRAY_PYTHON} -B
            ${CMAKE_CURRENT_SOURCE_DIR}/compare.py ${rows} ${backend} $<TARGET_FILE:gpuarray>)
    endforeach()
endforeach()
