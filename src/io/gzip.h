// Files that may be compressed with gzip.
#pragma once

#include "core/files.h"

// As ga_file_open(), but a file that starts as gzip does is inflated on the way. Its checksum is tested when
// it has been read to the end.
ga_file *ga_open_inflating(const char *path, af_err code);
// As ga_file_create(), but a path that ends in .gz is deflated on the way.
ga_file *ga_create_deflating(const char *path, af_err code);

// Whether a path has this lower-case extension, which includes its dot, in either case and before any .gz.
bool ga_has_extension(const char *path, const char *extension);

// Deflate turns one byte into as many as 1,032, but real data rarely into over this many. So data may inflate
// to an allowance that its format sets, and this much more for each of its bytes.
enum { GA_DEFLATE_LIMIT = 1032, GA_USUAL_INFLATION = 100 };
