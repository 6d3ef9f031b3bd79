# libFuzzer targets for the file readers; docs/files.md says how to run them. Without the option they are
# only compiled, so that they keep up with the library.
option(GPUARRAY_FUZZ "Build the fuzz targets, which needs clang and GPUARRAY_SANITIZE=address" OFF)

if(NOT GPUARRAY_FUZZ)
    add_library(gpuarray_fuzz_targets OBJECT mtx.c saved.c npy.c image.c)
    target_include_directories(gpuarray_fuzz_targets PRIVATE ../../include)
    return()
endif()

# Coverage of the readers alone steers the search.
set(ops ${PROJECT_SOURCE_DIR}/src/ops)
file(GLOB codecs ${PROJECT_SOURCE_DIR}/src/io/codecs/*.c)
set_source_files_properties(${ops}/mtx.c ${ops}/words.c ${ops}/saved.c ${ops}/npy.c ${codecs}
    TARGET_DIRECTORY gpuarray_objects PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
foreach(reader mtx saved npy image)
    add_executable(fuzz_${reader} ${reader}.c)
    target_link_libraries(fuzz_${reader} PRIVATE gpuarray_objects)
    target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
endforeach()
