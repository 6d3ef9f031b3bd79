# Tests of the C++ layer. Its exit test is in ../threads, and its installed forms are in ../package.

if(NOT TARGET gpuarray_cpp)
    return()
endif()

add_executable(cpp_test arrays.cpp functions.cpp gradients.cpp numpy.cpp)
target_link_libraries(cpp_test PRIVATE gpuarray_harness gpuarray_cpp)
foreach(backend cpu cuda)
    gpuarray_add_test(cpp.${backend} BACKEND ${backend} COMMAND cpp_test)
endforeach()
# The layer is the same on every backend, and PoCL is slow to compile its many kernels.
gpuarray_add_test(cpp.opencl BACKEND opencl LABELS slow COMMAND cpp_test)
set_property(TEST cpp.opencl APPEND PROPERTY ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)

if(NOT GPUARRAY_SANITIZE)
    gpuarray_add_test(cpp.headers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/headers ${CMAKE_CXX_COMPILER})
endif()
