// Scratch files, and a locale that trips careless text handling.
#pragma once

#include <clocale>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

#include <dirent.h>
#include <sys/resource.h>
#include <unistd.h>

// A new folder, removed with its files.
class Folder {
  public:
    Folder() {
        if (!mkdtemp(root.data())) throw std::runtime_error("cannot make " + root);
    }
    Folder(const Folder &) = delete;
    ~Folder() {
        for_each([&](const char *name) { unlink(path(name).c_str()); });
        rmdir(root.c_str());
    }
    std::string path(const std::string &name) const { return root + "/" + name; }
    int files() const {
        int count = -2;
        for_each([&](const char *) { count++; });
        return count;
    }

  private:
    template <class Visit> void for_each(Visit visit) const {
        DIR *folder = opendir(root.c_str());
        if (!folder) return;
        while (dirent *entry = readdir(folder)) visit(entry->d_name);
        closedir(folder);
    }
    std::string root = "/tmp/gpuarray-test-XXXXXX";
};

inline void write_file(const std::string &path, const std::string &bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
}

inline std::string read_file(const std::string &path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

inline std::string replaced(std::string text, const std::string &from, const std::string &to) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

// What a call returns when no file may grow past 1,000 bytes.
template <class Call> auto on_a_full_disk(Call call) {
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    rlimit little{1000, before.rlim_max};
    auto *handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &little);
    auto result = call();
    setrlimit(RLIMIT_FSIZE, &before);
    std::signal(SIGXFSZ, handler);
    return result;
}

// Turkish has a decimal comma, and its lower case of I is not i. The build compiles it into its own folder.
class TurkishLocale {
  public:
    static constexpr const char *missing =
        "The build could not compile a locale: it needs the locales package.";
    TurkishLocale() {
        std::string program(4096, '\0');
        if (readlink("/proc/self/exe", program.data(), program.size()) < 0) return;
        setenv("LOCPATH", (program.substr(0, program.rfind('/')) + "/../locales").c_str(), 1);
        std::setlocale(LC_ALL, "tr_TR");
        unsetenv("LOCPATH");
    }
    TurkishLocale(const TurkishLocale &) = delete;
    ~TurkishLocale() { std::setlocale(LC_ALL, "C"); }
    static bool active() { return *std::localeconv()->decimal_point == ','; }
};
