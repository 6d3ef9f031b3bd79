#include "core/text.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/call.h"

static bool make_room(ga_text *text, size_t length) {
    if (text->length + length < text->capacity) return true;
    size_t capacity = 2 * (text->length + length) + 64;
    char *data = realloc(text->data, capacity);
    if (!data) return ga_fail(AF_ERR_NO_MEM, "cannot allocate %zu bytes for text", capacity);
    text->data = data;
    text->capacity = capacity;
    data[text->length] = 0;
    return true;
}

void ga_append(ga_text *text, const char *bytes, size_t length) {
    if (!make_room(text, length)) return;
    if (length) memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = 0;
}

void ga_printf(ga_text *text, const char *format, ...) {
    // glibc gives its one static object for "C", so this neither allocates nor fails.
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), usual = uselocale(plain);
    for (size_t length = 0; make_room(text, length);) {
        va_list arguments;
        va_start(arguments, format);
        int needed = vsnprintf(text->data + text->length, text->capacity - text->length, format, arguments);
        va_end(arguments);
        length = needed < 0 ? 0 : (size_t)needed;
        bool fits = text->length + length < text->capacity;
        if (fits) text->length += length;
        text->data[text->length] = 0;
        if (needed < 0) ga_fail(AF_ERR_NO_MEM, "cannot format text");
        if (fits) break;
    }
    uselocale(usual);
    freelocale(plain);
}

const char *ga_from_first_error(const char *messages) {
    const char *line = strstr(messages, "error");
    while (line && line > messages && line[-1] != '\n') line--;
    return line ? line : messages;
}
