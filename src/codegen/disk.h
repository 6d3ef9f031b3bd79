// Compiled kernels on disk, shared between processes. Nothing here fails a call: trouble costs a compile.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/text.h"

// The binary stored for exactly this compiler and source, from malloc(), or NULL.
void *ga_disk_read(const char *compiler, const char *source, size_t *bytes);
void ga_disk_write(const char *compiler, const char *source, const void *binary, size_t bytes);

// Appends the folder in use; it is empty if there is none. Only these two may fail the call.
void ga_disk_folder(ga_text *path);
void ga_disk_set_folder(const char *path, bool override_environment);
