# Defines the libraries that stand in for ArrayFire's, as ArrayFire::af and so on. Sets drop_in_targets.

set(folder ${PROJECT_BINARY_DIR}/generated/drop_in)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/af/*.h)
list(FILTER headers EXCLUDE REGEX "/(expr|mpi)\\.h$")
add_custom_command(
    OUTPUT ${folder}/functions.def ${folder}/headers.h
    COMMAND ${CMAKE_COMMAND} "-DHEADERS=${headers}" "-DFOLDER=${folder}"
        -P ${CMAKE_CURRENT_LIST_DIR}/prototypes.cmake
    DEPENDS ${headers} ${CMAKE_CURRENT_LIST_DIR}/prototypes.cmake
    COMMENT "Listing the public functions"
    VERBATIM)

add_library(gpuarray_forward OBJECT src/drop_in/forward.c ${folder}/headers.h)
target_compile_options(gpuarray_forward PRIVATE -fvisibility=hidden -fno-plt)
target_compile_definitions(gpuarray_forward PRIVATE GA_SONAME="libgpuarray.so.${PROJECT_VERSION_MAJOR}")
target_include_directories(gpuarray_forward PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(gpuarray_forward PRIVATE gpuarray_dependencies)

# gpuarray_drop_in(NAME BACKEND [DRIVER])
# Some bindings take the first library that loads, so one with a DRIVER must not load without libDRIVER.so.1.
# It is linked to an empty library of that name, which is not installed.
function(gpuarray_drop_in name backend)
    set(target gpuarray_${name})
    add_library(${target} SHARED src/drop_in/own.c $<TARGET_OBJECTS:gpuarray_forward>)
    add_library(ArrayFire::${name} ALIAS ${target})
    target_compile_options(${target} PRIVATE -fvisibility=hidden)
    target_compile_definitions(${target} PRIVATE GA_OWN_BACKEND=AF_BACKEND_${backend})
    target_include_directories(${target} PRIVATE src PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:gpuarray> ${CMAKE_DL_LIBS} INTERFACE m)
    target_link_options(${target} PRIVATE LINKER:-z,nodelete)
    if(TARGET gpuarray_cpp)
        gpuarray_hold_cpp(${target})
    endif()
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME ${name} EXPORT_NAME ${name} VERSION 3.10.0 SOVERSION 3
        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
    foreach(driver IN LISTS ARGN)
        file(CONFIGURE OUTPUT ${folder}/empty.c CONTENT "extern int nothing;\n")
        add_library(${target}_driver SHARED ${folder}/empty.c)
        set_target_properties(${target}_driver PROPERTIES
            OUTPUT_NAME ${driver} SOVERSION 1 DEBUG_POSTFIX "" LIBRARY_OUTPUT_DIRECTORY ${folder})
        add_dependencies(${target} ${target}_driver)
        target_link_options(${target} PRIVATE
            LINKER:--push-state,--no-as-needed,$<TARGET_FILE:${target}_driver>,--pop-state)
    endforeach()
    set(drop_in_targets ${drop_in_targets} ${target} PARENT_SCOPE)
endfunction()

set(drop_in_targets "")
gpuarray_drop_in(af DEFAULT)
gpuarray_drop_in(afcpu CPU)
gpuarray_drop_in(afopencl OPENCL OpenCL)
if(GPUARRAY_WITH_CUDA)
    gpuarray_drop_in(afcuda CUDA cuda)
endif()
