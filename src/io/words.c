#include "io/words.h"

#include <stdlib.h>
#include <string.h>

void ga_fail_in_text(af_err code, const char *path, long long line, dim_t column, const char *format,
                     va_list arguments) {
    char text[512], place[sizeof ", column -9223372036854775808"] = "";
    vsnprintf(text, sizeof text, format, arguments);
    // The file's words may hold a terminal's control codes.
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ') *c = '?';
    if (column) snprintf(place, sizeof place, ", column %lld", column);
    const char *unseen = strstr(text, "\xc2\xa0") ? "; it holds a no-break space" : "";
    ga_fail(code, "%s, line %lld%s: %s%s", path, line, place, text, unseen);
}

bool ga_fail_line(const ga_words *file, af_err code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ga_fail_in_text(code, file->source->path, file->line, 0, format, arguments);
    va_end(arguments);
    return false;
}

static int next_byte(ga_file *source) {
    int c = ga_file_byte(source);
    if (c != '\r') return c;
    if (ga_file_peek(source) == '\n') ga_file_byte(source);
    return '\n';
}

// `c` is the line's first byte.
static bool split_line(ga_words *file, int c) {
    bool in_word = false, in_comment = false;
    size_t used = 0;
    for (; c != '\n' && c != EOF; c = next_byte(file->source)) {
        if (c == 0)
            return ga_fail_line(file, AF_ERR_ARG,
                                "a NUL byte; expected ASCII or UTF-8, not UTF-16 or an archive such as .tar");
        in_comment |= c == file->comment;
        bool gap = in_comment || c == ' ' || c == '\t' || c == '\f' || c == '\v';
        if (gap && !in_word) continue;
        if (used == GA_MAX_WORD_BYTES)
            return ga_fail_line(file, AF_ERR_ARG, "the line is longer than %d bytes", GA_MAX_WORD_BYTES);
        if (!in_word && file->count++ < GA_MAX_WORDS) file->words[file->count - 1] = file->bytes + used;
        file->bytes[used++] = gap ? '\0' : (char)c;
        in_word = !gap;
    }
    file->bytes[used] = '\0';
    return true;
}

bool ga_next_line(ga_words *file) {
    file->count = 0;
    for (int c; !file->count && (c = next_byte(file->source)) != EOF;) {
        file->line++;
        if (!split_line(file, c)) return false;
    }
    return file->count > 0 && !ga_failed();
}

void ga_write_batch(ga_file *file, ga_text *text) {
    enum { BATCH_BYTES = 1 << 16 };
    if (text->length < BATCH_BYTES) return;
    ga_file_write(file, text->data, text->length);
    text->length = 0;
}

void ga_commit_text(ga_file *file, ga_text *text) {
    ga_file_write(file, text->data, text->length);
    free(text->data);
    ga_file_commit(file);
}
