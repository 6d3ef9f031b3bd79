// Zip archives, through libzip.
#pragma once

#include "core/files.h"

typedef struct ga_zip ga_zip;

// A temporary of the call, or NULL. No two of its members have one name.
ga_zip *ga_zip_open(const char *path);
const char *ga_zip_path(const ga_zip *zip);
dim_t ga_zip_count(const ga_zip *zip);
const char *ga_zip_name(const ga_zip *zip, dim_t index);
// The index of a member, or -1.
dim_t ga_zip_find(const ga_zip *zip, const char *name);
// A temporary of the call, or NULL. Its status has its size. Reading past its end tests its checksum.
ga_file *ga_zip_member(ga_zip *zip, dim_t index);

// A member to be written, whose bytes are in two parts.
typedef struct {
    const char *name;
    const void *head, *body;
    size_t head_bytes, body_bytes;
} ga_zip_entry;

void ga_write_zip(const char *path, size_t count, const ga_zip_entry *entries, bool deflated);
