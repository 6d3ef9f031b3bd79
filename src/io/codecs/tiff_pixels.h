// The pixels of one page of a TIFF file.
#pragma once

#include "io/codecs/tiff_library.h"

// Reads the current directory's image, upright. If it gives false and the call has not failed, the file is
// damaged.
bool ga_read_tiff_page(ga_tiff_file *file, ga_picture *p);
