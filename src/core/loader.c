#include "core/loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "core/call.h"
#include "core/settings.h"
#include "core/stack.h"

static void note_problem(ga_library *library) {
    snprintf(library->problem, sizeof library->problem, "%.300s; %s", dlerror(), library->remedy);
}

enum { OPEN_MODE = RTLD_NOW | RTLD_LOCAL };

static bool find_symbols(ga_library *library, void *handle) {
    for (size_t i = 0; library->symbols[i]; i++) {
        void *address = dlsym(handle, library->symbols[i]);
        if (!address) return false;
        memcpy((char *)library->table + i * sizeof address, &address, sizeof address);
    }
    return true;
}

// Fills in the table. A copy that lacks symbols is closed, and takes with it the libraries that it brought.
static ga_copy_state take_copy(ga_library *library, void *handle) {
    if (handle && find_symbols(library, handle)) {
        library->problem[0] = '\0';
        return GA_COPY_SERVES;
    }
    note_problem(library);
    if (handle) dlclose(handle);
    return handle ? GA_COPY_LACKING : GA_COPY_ABSENT;
}

static void *open_in_folder(const ga_library *library, const char *file) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", library->folder, file);
    return dlopen(path, OPEN_MODE);
}

// The dynamic linker gives a name to whichever copy was opened first, so a second would only take up room.
static void open_companions(const ga_library *library) {
    for (const char *const *file = library->companions; *file; file++)
        if (!dlopen(*file, OPEN_MODE | RTLD_NOLOAD)) open_in_folder(library, *file);
}

static void open_file(void *data) {
    ga_library *library = data;
    ga_library_choice choice = ga_choose_copy(library, take_copy(library, dlopen(library->file, OPEN_MODE)));
    if (choice.with_companions) open_companions(library);
    void *handle = choice.from_folder ? open_in_folder(library, library->file) : NULL;
    if (handle) take_copy(library, handle);
}

// Loading runs the library's constructors.
static void load(ga_library *library) {
    if (!ga_with_stack(GA_VENDOR_STACK, open_file, library))
        snprintf(library->problem, sizeof library->problem, "there was no memory to open %s", library->file);
}

bool ga_library_try(ga_library *library) {
    if (ga_first_use(&library->opening)) {
        load(library);
        ga_trace(GA_TRACE_PLATFORM, "%s: %s", library->file, *library->problem ? library->problem : "opened");
        ga_first_use_done(&library->opening);
    }
    return !*library->problem;
}

bool ga_library_open(ga_library *library) {
    return ga_library_try(library) || ga_fail(AF_ERR_LOAD_LIB, "%s", library->problem);
}

static _Thread_local ga_library *wanted_library;
static void load_wanted(void) { load(wanted_library); }

bool ga_library_open_plain(ga_library *library) {
    wanted_library = library;
    pthread_once(&library->once, load_wanted);
    return !*library->problem || ga_fail(AF_ERR_LOAD_LIB, "%s", library->problem);
}

size_t ga_library_run(ga_library *library, ga_routine routine, void *stream, const ga_job *job) {
    if (!ga_library_open(library)) return 0;
    // The first job may only ask for scratch memory, so the first to bring some counts as well.
    ga_library_use *use = &library->jobs[job->scratch != NULL];
    bool first = ga_first_use(use);
    size_t wanted = routine(stream, job);
    if (first) ga_first_use_done(use);
    return wanted;
}
