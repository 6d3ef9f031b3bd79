# Tests on Oclgrind's simulated GPU, where threads work in teams as they do not on PoCL.

configure_file(simulate ${PROJECT_BINARY_DIR}/bin/simulate COPYONLY)
add_library(simulate MODULE plugin.c)
set_target_properties(simulate PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(simulate PRIVATE ${CMAKE_DL_LIBS})
