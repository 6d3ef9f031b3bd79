// Opens a vendor's library on first use, and never closes one that serves. One list gives the table and the
// names:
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
    const char *folder; // optional: where to look if the system's search gives no copy that serves
    // Optional: the files in that folder which it may need, each after those that it needs, and then null.
    const char *const *companions;
    const char *remedy;
    const char *const *symbols;
    void *table;
    ga_library_use opening, jobs[2];
    pthread_once_t once;
    char problem[512]; // with the remedy; empty once it is open
} ga_library;

// What came of opening one copy of a library.
typedef enum { GA_COPY_ABSENT, GA_COPY_LACKING, GA_COPY_SERVES } ga_copy_state;
typedef struct {
    bool from_folder, with_companions;
} ga_library_choice;

// Which copy to use, given the system's. One that lacks symbols belongs to another release, whose other
// libraries are on the system's path too, and would be linked to the folder's copy in place of its own.
static inline ga_library_choice ga_choose_copy(const ga_library *library, ga_copy_state systems) {
    bool from_folder = library->folder && systems != GA_COPY_SERVES;
    return (ga_library_choice){from_folder, from_folder && library->companions && systems == GA_COPY_LACKING};
}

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
