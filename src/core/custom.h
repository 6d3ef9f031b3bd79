// A custom kernel: a user's, for one set of types. It is an item kernel whose text came at run time.
//
// An element-wise one can be a step of a nest instead. Its text then also has a function, `symbol`, which
// takes one element of each input and returns a struct with the members out0, out1 and so on. Its item calls
// that for each index: it has one output, and the number of that is its one number.
#pragma once

#include "core/call.h"
#include "core/item.h"

// How the name of its file begins in a compiler's messages.
#define GA_CUSTOM_FILE "<kernel "

enum { GA_MAX_CUSTOM_ARRAYS = 16 };

typedef struct ga_custom {
    ga_object object; // its lock guards `compiled`, and the writing of the item's loop
    ga_item item;     // for f32, whatever its true types
    uint64_t serial;  // that no other has had, for the caches' keys
    char *text, name[64], symbol[32];
    int operations; // that an element takes, roughly
    void *compiled; // a reference that keeps the host's loop loaded
} ga_custom;

// A step or a node holds one as a value.
static inline ga_custom *ga_custom_in(const ga_value *value) {
    ga_custom *custom;
    __builtin_memcpy(&custom, value, sizeof(void *));
    return custom;
}
