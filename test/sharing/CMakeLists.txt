# Tests of working beside other code: the user's own queues and streams, and Python's array libraries.

threads_program(sharing_opencl gpuarray opencl.c)
target_link_libraries(sharing_opencl PRIVATE OpenCL::OpenCL)
gpuarray_add_test(sharing.opencl BACKEND opencl COMMAND sharing_opencl)

threads_program(sharing_cuda gpuarray cuda.c cuda_capture.c)
target_link_libraries(sharing_cuda PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(sharing_cuda PRIVATE ${PROJECT_SOURCE_DIR}/src)
gpuarray_add_test(sharing.cuda BACKEND cuda COMMAND sharing_cuda)

gpuarray_test_example(opencl_queue opencl "= 1001000")
gpuarray_test_example(cuda_stream cuda "= 1001000")

# Python cannot load a sanitized library.
if(NOT GPUARRAY_SANITIZE)
    set(peers ${CMAKE_CURRENT_SOURCE_DIR}/peers.py $<TARGET_FILE:gpuarray>)
    gpuarray_add_test(sharing.numpy BACKEND cpu COMMAND ${GPUARRAY_PYTHON} ${peers} numpy)
    gpuarray_add_test(sharing.cupy BACKEND cuda COMMAND ${GPUARRAY_PYTHON} ${peers} cupy)
    gpuarray_add_test(sharing.torch BACKEND cuda COMMAND ${GPUARRAY_PYTHON} ${peers} torch)
endif()
