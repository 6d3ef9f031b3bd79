#include "io/npz.h"

#include <string.h>

#include "io/elements.h"
#include "io/names.h"

static const char suffix[] = ".npy";

static const char *member_name(const char *name) {
    size_t room = strlen(name) + sizeof suffix;
    char *full = ga_temp(room);
    if (full) snprintf(full, room, "%s%s", name, suffix);
    return full ? full : "";
}

void ga_list_npz(ga_text *names, const char *path) {
    const ga_zip *zip = ga_zip_open(path);
    for (dim_t i = 0; zip && i < ga_zip_count(zip); i++) {
        const char *name = ga_zip_name(zip, i), *dot = strrchr(name, '.');
        if (dot && strcmp(dot, suffix) == 0) ga_add_name(names, name, (size_t)(dot - name));
    }
}

bool ga_npz_has(const ga_zip *zip, const char *name) { return ga_zip_find(zip, member_name(name)) >= 0; }

static ga_file *open_member(ga_zip *zip, const char *name) {
    dim_t index = ga_zip_find(zip, member_name(name));
    if (ga_check(index >= 0, AF_ERR_ARG, "%s has no array named \"%.200s\"%s", ga_zip_path(zip), name,
                 ga_zip_find(zip, name) >= 0 && strstr(name, suffix) ? "; leave out the .npy" : ""))
        return ga_zip_member(zip, index);
    return NULL;
}

// This is what tests the checksum.
static void expect_end(ga_file *file) {
    ga_check(ga_file_peek(file) == EOF, AF_ERR_ARG, "%s is a damaged .npy file: bytes follow its elements",
             file->path);
}

ga_array *ga_npz_array(ga_zip *zip, const char *name) {
    size_t mark = ga_scope();
    ga_file *file = open_member(zip, name);
    if (!file) return ga_none();
    ga_array *x = ga_read_npy_from(file);
    expect_end(file);
    return ga_failed() ? ga_none() : ga_scope_end(mark, x);
}

void ga_npz_word(char word[GA_NPY_WORD], ga_zip *zip, const char *name) {
    ga_file *file = open_member(zip, name);
    if (!file) return;
    ga_read_npy_word(word, file);
    expect_end(file);
}

void ga_read_npz(ga_array **arrays, const char *path, size_t count, const char *const *names) {
    ga_zip *zip = ga_zip_open(path);
    for (size_t i = 0; i < count && !ga_failed(); i++) arrays[i] = ga_npz_array(zip, names[i]);
}

// A name becomes a path when the archive is unpacked, and must not lead out of its folder.
static bool is_safe_name(const char *name) {
    enum { LONGEST = UINT16_MAX - (sizeof suffix - 1) };
    return ga_check(strlen(name) <= LONGEST, AF_ERR_ARG, "a name is longer than %d bytes", LONGEST) &&
           ga_check(*name != '/' && !strchr(name, '\\') && strncmp(name, "../", 3) != 0 &&
                        !strstr(name, "/../"),
                    AF_ERR_ARG,
                    "the name \"%.200s\" starts with a slash, or has a backslash or a part that is ..", name);
}

ga_zip_entry ga_npz_entry(const char *name, ga_array *x) {
    ga_npy_header *header = is_safe_name(name) ? ga_temp(sizeof *header) : NULL;
    if (!header) return (ga_zip_entry){0};
    *header = ga_npy_header_of(x);
    return (ga_zip_entry){member_name(name), header->text, ga_elements_on_host(x), header->length,
                          ga_bytes(x)};
}

ga_zip_entry ga_npz_word_entry(const char *name, const char *word) {
    ga_npy_header *header = ga_temp(sizeof *header);
    if (!header) return (ga_zip_entry){0};
    *header = ga_npy_header_of_word(word);
    return (ga_zip_entry){member_name(name), header->text, word, header->length, strlen(word)};
}

void ga_write_npz(const char *path, size_t count, const char *const *names, ga_array *const *arrays,
                  bool deflated) {
    ga_zip_entry *entries = ga_temp(count * sizeof *entries);
    for (size_t i = 0; i < count && !ga_failed(); i++) entries[i] = ga_npz_entry(names[i], arrays[i]);
    ga_write_zip(path, count, entries, deflated);
}
