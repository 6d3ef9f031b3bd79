# Defines gpuarray_cpp, the library of ArrayFire's C++ layer, and gpuarray_cpp_objects, which the drop-in
# libraries hold a copy of. Without a C++ compiler it defines neither.

include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
    message(STATUS "C++ layer: left out, as there is no C++ compiler")
    return()
endif()
enable_language(CXX)

file(GLOB sources CONFIGURE_DEPENDS src/cpp/*.cpp)
add_library(gpuarray_cpp_objects OBJECT ${sources})
target_include_directories(gpuarray_cpp_objects PRIVATE src include)
target_compile_features(gpuarray_cpp_objects PRIVATE cxx_std_14)
# Exceptions name their source file, without the folder that it was built in.
target_compile_options(gpuarray_cpp_objects PRIVATE
    -fvisibility=hidden -fno-plt -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
# It is hundreds of instances of templates that are a call or two each, and all of them are exported.
set_source_files_properties(src/cpp/instances.cpp PROPERTIES COMPILE_OPTIONS "-O0;-g0;-fvisibility=default")

# gpuarray_hold_cpp(TARGET) puts the layer into a shared library. Its calls stay inside that library.
function(gpuarray_hold_cpp target)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:gpuarray_cpp_objects>)
    target_link_options(${target} PRIVATE LINKER:-Bsymbolic-functions)
endfunction()

add_library(gpuarray_cpp SHARED)
add_library(gpuarray::cpp ALIAS gpuarray_cpp)
gpuarray_hold_cpp(gpuarray_cpp)
target_link_libraries(gpuarray_cpp PUBLIC gpuarray)
target_compile_features(gpuarray_cpp INTERFACE cxx_std_11)
set_target_properties(gpuarray_cpp PROPERTIES
    EXPORT_NAME cpp
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN")
