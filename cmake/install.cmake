# Install rules. Every path in the installed tree is relative, so that it can be moved.
# The component "library" uses no name that ArrayFire does. "arrayfire" does, and is installed only when named.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(templates ${CMAKE_CURRENT_LIST_DIR}/package)
set(filled ${PROJECT_BINARY_DIR}/generated/package)
set(headers gpuarray-${PROJECT_VERSION_MAJOR})
set(config ${CMAKE_INSTALL_LIBDIR}/cmake/gpuarray)

install(TARGETS gpuarray EXPORT gpuarray
    LIBRARY COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${headers})
if(TARGET gpuarray_cpp)
    install(TARGETS gpuarray_cpp EXPORT gpuarray LIBRARY COMPONENT library)
endif()
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${headers} COMPONENT library
    PATTERN mpi.h EXCLUDE)
file(CONFIGURE OUTPUT ${filled}/gpuarray.h CONTENT "#include \"${headers}/gpuarray.h\"\n")
install(FILES ${filled}/gpuarray.h TYPE INCLUDE COMPONENT library)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/gpuarray COMPONENT library)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/gpuarray COMPONENT library
    PATTERN Doxyfile EXCLUDE)

if(TARGET gpuarray-info)
    file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(gpuarray-info PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
    install(TARGETS gpuarray-info COMPONENT library)
endif()

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_to_prefix "${pc_to_prefix}")
file(RELATIVE_PATH libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR}/${headers})
configure_file(${templates}/gpuarray.pc.in ${filled}/gpuarray.pc @ONLY)
install(FILES ${filled}/gpuarray.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
if(TARGET gpuarray_cpp)
    configure_file(${templates}/gpuarray-cpp.pc.in ${filled}/gpuarray-cpp.pc @ONLY)
    install(FILES ${filled}/gpuarray-cpp.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
endif()

install(EXPORT gpuarray NAMESPACE gpuarray:: FILE gpuarrayTargets.cmake DESTINATION ${config} COMPONENT library)
write_basic_package_version_file(${filled}/gpuarrayConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${templates}/gpuarrayConfig.cmake ${filled}/gpuarrayConfigVersion.cmake
    DESTINATION ${config} COMPONENT library)

if(TARGET gpuarray_mpi)
    install(TARGETS gpuarray_mpi EXPORT gpuarray_mpi LIBRARY COMPONENT mpi)
    install(FILES include/af/mpi.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${headers}/af COMPONENT mpi)
    configure_file(${templates}/gpuarray-mpi.pc.in ${filled}/gpuarray-mpi.pc @ONLY)
    install(FILES ${filled}/gpuarray-mpi.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT mpi)
    install(EXPORT gpuarray_mpi NAMESPACE gpuarray:: FILE gpuarrayMpiTargets.cmake
        DESTINATION ${config} COMPONENT mpi)
endif()

if(GPUARRAY_DROP_IN)
    set(optional COMPONENT arrayfire EXCLUDE_FROM_ALL)
    set(config ${CMAKE_INSTALL_DATADIR}/ArrayFire/cmake)
    install(TARGETS ${drop_in_targets} EXPORT gpuarray_drop_in
        LIBRARY ${optional} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(DIRECTORY include/ TYPE INCLUDE ${optional} PATTERN gpuarray.h EXCLUDE PATTERN mpi.h EXCLUDE)
    install(EXPORT gpuarray_drop_in NAMESPACE ArrayFire:: FILE ArrayFireTargets.cmake
        DESTINATION ${config} ${optional})
    write_basic_package_version_file(${filled}/ArrayFireConfigVersion.cmake
        VERSION 3.10.0 COMPATIBILITY SameMajorVersion)
    install(FILES ${templates}/ArrayFireConfig.cmake ${filled}/ArrayFireConfigVersion.cmake
        DESTINATION ${config} ${optional})
endif()
