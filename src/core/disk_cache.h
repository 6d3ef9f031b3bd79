// Compiled kernels on disk, shared between processes. Nothing here fails a call: trouble costs a compile.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/text.h"

typedef struct {
    const char *compiler, *source;
    bool private_folder; // is needed: one of the user's own, that nobody else may write to
} ga_disk_key;

// The binary stored for exactly this compiler and source, from malloc(), or NULL.
void *ga_disk_read(const ga_disk_key *key, size_t *bytes);
void ga_disk_write(const ga_disk_key *key, const void *binary, size_t bytes);

// Appends the folder in use; it is empty if there is none. Only these two may fail the call.
void ga_disk_folder(ga_text *path);
void ga_disk_set_folder(const char *path, bool override_environment);
