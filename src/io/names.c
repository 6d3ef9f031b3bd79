#include "io/names.h"

#include <stdlib.h>
#include <string.h>

#include "core/call.h"

const char **ga_pack_names(ga_text *names) {
    size_t count = 0;
    for (size_t at = 0; at < names->length; at++) count += !names->data[at];
    const char **list = ga_failed() ? NULL : ga_alloc((count + 1) * sizeof *list + names->length);
    if (list && count) {
        const char *name = memcpy(list + count + 1, names->data, names->length);
        for (size_t i = 0; i < count; i++, name += strlen(name) + 1) list[i] = name;
    }
    free(names->data);
    return list;
}
