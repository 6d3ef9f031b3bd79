#include "io/csv/text.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "io/bulk.h"
#include "io/gzip.h"

typedef struct {
    ga_object object;
    ga_text text;
} contents;

static void destroy(ga_object *object) {
    free(((contents *)object)->text.data);
    free(object);
}

static bool is_text(const char *path, const void *bytes, size_t length) {
    return ga_check(
        !memchr(bytes, 0, length), AF_ERR_ARG,
        "%s has a NUL byte; expected text, not a workbook, an archive or UTF-16 without a byte-order mark",
        path);
}

// Excel's "Unicode text" is so, and what older PowerShells redirect.
static char *from_utf16(const char *path, const ga_text *text, size_t *length) {
    size_t left = text->length, room = left / 2 * 3; // a unit takes three bytes of UTF-8 at most
    char *from = text->data, *converted = ga_temp(room + GA_FILE_PADDING), *to = converted;
    if (!converted) return NULL;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (!ga_check(converter != (iconv_t)-1, AF_ERR_NOT_SUPPORTED,
                  "%s is UTF-16, which this system cannot convert", path))
        return NULL;
    ga_check(iconv(converter, &from, &left, &to, &room) != (size_t)-1, AF_ERR_ARG, "%s is damaged UTF-16",
             path);
    iconv_close(converter);
    *length = (size_t)(to - converted);
    return is_text(path, converted, *length) ? converted : NULL;
}

const char *ga_read_text(const char *path, size_t *length) {
    ga_file *file = ga_open_inflating(path, AF_ERR_ARG);
    contents *all = ga_object_new(sizeof *all, destroy);
    if (ga_failed()) return NULL;
    bool wide = ga_file_starts_with(file, "\xff\xfe") || ga_file_starts_with(file, "\xfe\xff");
    if (ga_file_starts_with(file, GA_UTF8_MARK)) file->next += strlen(GA_UTF8_MARK);
    ga_expect_bytes(&all->text, (size_t)file->status.st_size + GA_FILE_PADDING);
    // What is no text is refused at its first piece.
    do {
        const char *piece = (const char *)file->buffer + file->next;
        if (wide || is_text(path, piece, file->end - file->next))
            ga_append(&all->text, piece, file->end - file->next);
    } while (ga_file_refill(file));
    if (wide) return from_utf16(path, &all->text, length);
    *length = all->text.length;
    ga_append(&all->text, (const char[GA_FILE_PADDING]){0}, GA_FILE_PADDING);
    return ga_failed() ? NULL : all->text.data;
}
