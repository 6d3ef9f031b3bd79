# libFuzzer targets for the file readers; docs/files.md says how to run them. Without the option they are
# only compiled, so that they keep up with the library.
option(GPUARRAY_FUZZ "Build the fuzz targets, which needs clang and GPUARRAY_SANITIZE=address" OFF)

set(readers csv image mtx named npy saved sparse_npz)

if(NOT GPUARRAY_FUZZ)
    list(TRANSFORM readers APPEND .c)
    add_library(gpuarray_fuzz_targets OBJECT ${readers})
    target_include_directories(gpuarray_fuzz_targets PRIVATE ../../include)
    target_include_directories(gpuarray_fuzz_targets SYSTEM PRIVATE ${GPUARRAY_CODECS_INCLUDE_DIRS})
    return()
endif()

# Coverage of the readers alone steers the search.
file(GLOB_RECURSE formats CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/io/*.c)
set_source_files_properties(${formats}
    TARGET_DIRECTORY gpuarray_objects PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
foreach(reader IN LISTS readers)
    add_executable(fuzz_${reader} ${reader}.c)
    target_link_libraries(fuzz_${reader} PRIVATE gpuarray_objects)
    target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
endforeach()
target_include_directories(fuzz_sparse_npz SYSTEM PRIVATE ${GPUARRAY_CODECS_INCLUDE_DIRS})
target_link_libraries(fuzz_sparse_npz PRIVATE ${GPUARRAY_ZIP_LIBRARY})
