# find_package(gpuarray) gives gpuarray::gpuarray, gpuarray::cpp if the C++ layer was built, and with
# COMPONENTS mpi also gpuarray::mpi.

include(${CMAKE_CURRENT_LIST_DIR}/gpuarrayTargets.cmake)

if(mpi IN_LIST gpuarray_FIND_COMPONENTS AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/gpuarrayMpiTargets.cmake)
    find_package(MPI QUIET COMPONENTS C)
    if(MPI_C_FOUND)
        include(${CMAKE_CURRENT_LIST_DIR}/gpuarrayMpiTargets.cmake)
        set(gpuarray_mpi_FOUND TRUE)
    endif()
endif()
if(gpuarray_FIND_REQUIRED_mpi AND NOT gpuarray_mpi_FOUND)
    set(gpuarray_FOUND FALSE)
    set(gpuarray_NOT_FOUND_MESSAGE "The component mpi needs an installed libgpuarray_mpi, and MPI for C.")
endif()
