# Fails unless the library exports exactly the functions that the public headers declare.
# usage: cmake -DNM=nm -DLIBRARY=libgpuarray.so -DHEADERS=include [-DMPI=ON] -P exports.cmake

file(GLOB_RECURSE headers ${HEADERS}/*.h)
if(MPI)
    list(FILTER headers INCLUDE REGEX "/mpi\\.h$")
else()
    list(FILTER headers EXCLUDE REGEX "/mpi\\.h$")
    # For libgpuarray_mpi alone: see src/api/bridge.h.
    set(declared gpuarray_private_2)
endif()
foreach(header IN LISTS headers)
    file(READ ${header} text)
    string(REGEX MATCHALL "\nAFAPI [^(]*" prototypes "${text}")
    list(TRANSFORM prototypes REPLACE "^.*[ *\n]" "")
    list(APPEND declared ${prototypes})
endforeach()

execute_process(COMMAND ${NM} --dynamic --defined-only ${LIBRARY} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \n]+\n" exported "${text}")
list(TRANSFORM exported STRIP)
if(NOT declared OR NOT exported)
    message(FATAL_ERROR "Found no declarations, or no symbols")
endif()

set(missing ${declared})
list(REMOVE_ITEM missing ${exported})
set(extra ${exported})
list(REMOVE_ITEM extra ${declared})
if(missing OR extra)
    message(FATAL_ERROR "Declared but not exported: ${missing}\nExported but not declared: ${extra}")
endif()
