// Lists of names, to and from the C API.
#pragma once

#include <algorithm>

#include "support/harness.h"

using Names = std::vector<std::string>;

inline std::vector<const char *> pointers_to(const Names &names) {
    std::vector<const char *> pointers(names.size());
    std::transform(names.begin(), names.end(), pointers.begin(),
                   [](const std::string &name) { return name.c_str(); });
    return pointers;
}

// Frees the list.
inline Names take_names(const char **list) {
    Names names;
    for (const char **name = list; name && *name; name++) names.emplace_back(*name);
    af_free_host(list);
    return names;
}
