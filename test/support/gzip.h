// gzip, straight from zlib.
#pragma once

#include <string>

#include <zlib.h>

inline std::string gzipped(std::string bytes) {
    z_stream z{};
    deflateInit2(&z, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
    std::string file(deflateBound(&z, bytes.size()), 0);
    z.next_in = reinterpret_cast<Bytef *>(bytes.data()), z.avail_in = bytes.size();
    z.next_out = reinterpret_cast<Bytef *>(file.data()), z.avail_out = file.size();
    deflate(&z, Z_FINISH);
    deflateEnd(&z);
    return file.substr(0, z.total_out);
}

// Empty unless it is a whole gzip file.
inline std::string read_gzipped(const std::string &path) {
    gzFile file = gzopen(path.c_str(), "r");
    std::string bytes;
    char piece[4096];
    for (int got; (got = gzread(file, piece, sizeof piece)) > 0;) bytes.append(piece, got);
    bool compressed = !gzdirect(file);
    return gzclose(file) == Z_OK && compressed ? bytes : "";
}
