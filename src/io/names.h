// Lists of names, as the user is given them.
#pragma once

#include "core/text.h"

// Collect them with this, from {0}.
static inline void ga_add_name(ga_text *names, const char *name, size_t length) {
    ga_append(names, name, length);
    ga_append(names, "", 1);
}

// Frees `names`, and returns one block for free(): pointers, a null one and then the text. NULL on failure.
const char **ga_pack_names(ga_text *names);
