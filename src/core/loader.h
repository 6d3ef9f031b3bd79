// Opens a vendor's library on first use, and never closes it. One list gives the table and the names:
//
//     #define SYMBOLS(X) X(first) X(second)
//     static struct { SYMBOLS(GA_SYMBOL_FIELD) } table;
//     static ga_library library = {GA_LIBRARY("libvendor.so.1", table, SYMBOLS), .remedy = "install it"};
#pragma once

#include <pthread.h>
#include <stdlib.h>

#include "core/gate.h"
#include "core/libraries.h"

#define GA_QUOTE(name) #name
// Through a second macro, because a header may map a name to that of a later version.
#define GA_STRING(name) GA_QUOTE(name)
#define GA_SYMBOL_NAME(name) GA_STRING(name),
#define GA_SYMBOL_FIELD(name) __typeof__(name) *name;
#define GA_LIBRARY(file_name, pointers, LIST)                                                                \
    .file = (file_name), .table = &(pointers), .symbols = (const char *const[]) { LIST(GA_SYMBOL_NAME) 0 }

typedef struct {
    const char *file;
    const char *folder; // optional: where to look if the system's search fails
    const char *remedy;
    const char *const *symbols;
    void *table;
    ga_library_use opening, jobs[2];
    pthread_once_t once;
    char problem[512]; // with the remedy; empty once it is open
} ga_library;

// Both are called inside the gate. If the library is missing, only the second fails the call.
bool ga_library_try(ga_library *library);
bool ga_library_open(ga_library *library);
// For a library with no threads or exit handlers, which needs no gate and works in a forked child.
bool ga_library_open_plain(ga_library *library);
// Opens the library and runs a routine that uses it, minding the exit handlers that its first job registers.
size_t ga_library_run(ga_library *library, ga_routine routine, void *stream, const ga_job *job);

// The object if the vendor's part of it was made; else frees it and gives NULL.
static inline void *ga_kept_if(bool made, void *object) {
    if (made) return object;
    free(object);
    return NULL;
}
