# Sets item_sources: a C file for each row of src/ops/*/kernels/items.def, and one that lists them all.

set(item_dir ${PROJECT_BINARY_DIR}/generated/items)
set(item_sources ${item_dir}.c)
set(includes "")
set(addresses "")
file(GLOB tables CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/ops/*/kernels/items.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
foreach(table IN LISTS tables)
    string(REGEX MATCH "ops/[^/]+/kernels/items.def$" table_name ${table})
    get_filename_component(area ${table_name} DIRECTORY)
    string(APPEND includes "#include \"${table_name}\"\n")
    file(STRINGS ${table} rows REGEX "^GA_ITEM")
    foreach(row IN LISTS rows)
        if(NOT row MATCHES "^GA_ITEM\\(([a-z0-9_]+), ([^,]+), ([0-9]+), ([0-9]+), ([0-9]+)\\)")
            message(FATAL_ERROR "${table}: expected GA_ITEM(name, types, outputs, inputs, numbers): ${row}")
        endif()
        file(CONFIGURE OUTPUT ${item_dir}/${CMAKE_MATCH_1}.c CONTENT [[
#define GA_ITEM_NAME ${CMAKE_MATCH_1}
#define GA_ITEM_FILE "${area}/${CMAKE_MATCH_1}.h"
#define GA_ITEM_TYPES (${CMAKE_MATCH_2})
#define GA_ITEM_OUTPUTS ${CMAKE_MATCH_3}
#define GA_ITEM_INPUTS ${CMAKE_MATCH_4}
#define GA_ITEM_NUMBERS ${CMAKE_MATCH_5}
#include "backend/cpu/item.h"
]])
        list(APPEND item_sources ${item_dir}/${CMAKE_MATCH_1}.c)
        string(APPEND addresses "    &ga_item_${CMAKE_MATCH_1},\n")
    endforeach()
endforeach()
file(CONFIGURE OUTPUT ${item_dir}.c CONTENT [[
#include "core/item.h"
${includes}
const ga_item *const ga_items[] = {
${addresses}    0,
};
]])
