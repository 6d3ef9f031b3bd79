# `cpack` makes a Debian package of each component: gpuarray, gpuarray-mpi and gpuarray-arrayfire.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_VERSION ${PROJECT_VERSION})
set(CPACK_PACKAGE_CONTACT "The gpuarray project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY ${PROJECT_DESCRIPTION})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

set(CPACK_COMPONENTS_ALL library)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME gpuarray)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The shared libraries for C and C++, their headers and gpuarray-info.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SHLIBDEPS ON)
# The libraries of file formats are opened at run time, so dpkg-shlibdeps does not see them.
set(formats "libpng16-16" "libjpeg62-turbo | libjpeg-turbo8" libtiff6 libgif7 libwebpdemux2 zlib1g
    "libzip4 | libzip5" libjansson4)
list(JOIN formats ", " formats)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_RECOMMENDS "gcc | clang, ${formats}")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SUGGESTS "opencl-icd, libclblast1")

if(TARGET gpuarray_mpi)
    list(APPEND CPACK_COMPONENTS_ALL mpi)
    set(CPACK_DEBIAN_MPI_DESCRIPTION "Collectives on arrays, over MPI and NCCL.")
    set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "gpuarray (= ${PROJECT_VERSION})")
    set(CPACK_DEBIAN_MPI_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)
endif()

# It does not depend on the drivers: without one, that backend's library must fail to load.
if(GPUARRAY_DROP_IN)
    list(APPEND CPACK_COMPONENTS_ALL arrayfire)
    set(CPACK_DEBIAN_ARRAYFIRE_DESCRIPTION "Libraries, headers and a CMake package under ArrayFire's names.")
    set(CPACK_DEBIAN_ARRAYFIRE_PACKAGE_DEPENDS "gpuarray (= ${PROJECT_VERSION})")
    set(CPACK_DEBIAN_ARRAYFIRE_PACKAGE_CONFLICTS
        "arrayfire, libarrayfire-dev, libarrayfire-cpu3, libarrayfire-opencl3, libarrayfire-unified3")
endif()

include(CPack)
