// A scope for a function of the user's that the library calls. It starts with no error, whatever the scopes
// around it have kept, and leaves those as they were.
#pragma once

#include <af/defines.h>

typedef struct {
    unsigned depth;
    af_err error;
    const char *message;
    char *heap_message;
} ga_outer_scopes;

ga_outer_scopes ga_open_own_scope(void);
// It also closes any that the function has left open.
void ga_close_own_scope(ga_outer_scopes outer);
