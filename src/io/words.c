#include "io/words.h"

#include <stdarg.h>
#include <string.h>

bool ga_fail_line(const ga_words *file, af_err code, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    // The file's words may hold a terminal's control codes.
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ') *c = '?';
    const char *unseen = strstr(text, "\xc2\xa0") ? "; it holds a no-break space" : "";
    return ga_fail(code, "%s, line %lld: %s%s", file->source->path, file->line, text, unseen);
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
