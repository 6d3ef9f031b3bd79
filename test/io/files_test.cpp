// How every format's files are written and read: streams, links, owners, locks and signals.
#include <atomic>
#include <csignal>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include "support/files.h"
#include "support/harness.h"

namespace {

struct Format {
    const char *name; // of a file
    af_err (*write)(const char *path, af_array x);
    af_err (*read)(af_array *out, const char *path); // null if it takes no pipe
};

const Format formats[] = {
    {"x.af",
     [](const char *path, af_array x) {
         int index = 0;
         return af_save_array(&index, "x", x, path, false);
     },
     nullptr},
    {"x.npy", [](const char *path, af_array x) { return afx_write_npy(x, path); }, afx_read_npy},
    {"x.mtx", afx_write_mtx, [](af_array *out, const char *path) { return afx_read_mtx(out, path, u8); }},
    {"x.png", af_save_image_native, af_load_image_native},
};

// Interrupts the thread that makes it, with a handler that does not restart system calls.
class Signals {
  public:
    Signals() {
        struct sigaction action {};
        action.sa_handler = [](int) {};
        sigaction(SIGUSR1, &action, &before);
        sender = std::thread([this, target = pthread_self()] {
            while (!done && !pthread_kill(target, SIGUSR1)) usleep(200);
        });
    }
    ~Signals() {
        done = true;
        sender.join();
        sigaction(SIGUSR1, &before, nullptr);
    }

  private:
    struct sigaction before {};
    std::atomic<bool> done{false};
    std::thread sender;
};

// Makes a descriptor standard output.
class Redirection {
  public:
    explicit Redirection(int descriptor) {
        std::fflush(stdout);
        dup2(descriptor, STDOUT_FILENO);
        close(descriptor);
    }
    ~Redirection() {
        std::fflush(stdout);
        dup2(before, STDOUT_FILENO);
        close(before);
    }

  private:
    int before = dup(STDOUT_FILENO);
};

std::string read_slowly(int descriptor) {
    std::string bytes;
    std::array<char, 1 << 15> piece{};
    for (ssize_t got = 0; !usleep(3000) && (got = read(descriptor, piece.data(), piece.size())) > 0;)
        bytes.append(piece.data(), got);
    close(descriptor);
    return bytes;
}

class Files : public testing::TestWithParam<Format> {
  protected:
    void SetUp() override {
        ASSERT_OK(save());
        bytes = read_file(path);
        ASSERT_EQ(unlink(path), 0);
    }
    af_err save() const { return GetParam().write(path, x); }
    struct stat status() const {
        struct stat s {};
        EXPECT_EQ(stat(path, &s), 0);
        return s;
    }

    Folder folder;
    std::string name = folder.path(GetParam().name), other = folder.path("other"), bytes;
    const char *path = name.c_str();
    const Tensor values = random_bits(u8, {300, 300}); // more than a pipe holds
    const Array x{values};
};

INSTANTIATE_TEST_SUITE_P(Each, Files, testing::ValuesIn(formats),
                         [](const auto &each) { return std::string(each.param.name + 2); });

TEST_P(Files, StandardOutputKeepsEarlierAndLaterLines) {
    ASSERT_EQ(symlink("/dev/stdout", path), 0);
    for (int mode : {O_APPEND, O_TRUNC}) {
        write_file(other, "old\n");
        af_err error = AF_SUCCESS;
        {
            Redirection log(open(other.c_str(), O_WRONLY | mode));
            std::printf("before");
            error = save();
            std::printf("after");
        }
        EXPECT_OK(error);
        EXPECT_TRUE(read_file(other) == (mode == O_APPEND ? "old\nbefore" : "before") + bytes + "after");
    }
}

TEST_P(Files, ASlowPipeGetsEverythingDespiteSignals) {
    for (int flags : {0, O_NONBLOCK}) {
        int ends[2];
        ASSERT_EQ(pipe(ends), 0);
        fcntl(ends[1], F_SETFL, flags);
        ASSERT_EQ(symlink(("/dev/fd/" + std::to_string(ends[1])).c_str(), path), 0);
        std::string got;
        std::thread reader([&] { got = read_slowly(ends[0]); });
        {
            Signals signals;
            EXPECT_OK(save());
        }
        close(ends[1]);
        reader.join();
        EXPECT_TRUE(got == bytes);
        unlink(path);
    }
}

TEST_P(Files, ABrokenPipeOrAFullDeviceIsAnError) {
    int ends[2];
    ASSERT_EQ(pipe(ends), 0);
    close(ends[0]);
    for (const std::string &target : {"/dev/fd/" + std::to_string(ends[1]), std::string("/dev/full")}) {
        ASSERT_EQ(symlink(target.c_str(), path), 0);
        EXPECT_ERROR_SAYING(AF_ERR_RUNTIME, "cannot write", save());
        unlink(path);
    }
    close(ends[1]);
    ASSERT_EQ(symlink("/dev/null", path), 0);
    EXPECT_OK(save());
}

TEST_P(Files, ASlowPipeIsReadDespiteSignals) {
    ASSERT_EQ(mkfifo(path, 0600), 0);
    EXPECT_NE(save(), AF_SUCCESS);
    EXPECT_NE(last_error().find("nothing is reading"), std::string::npos);
    if (!GetParam().read) return;
    Array y;
    std::thread writer([&] {
        usleep(5000);
        std::ofstream pipe(path, std::ios::binary);
        for (size_t at = 0, piece = 3; at < bytes.size(); at += piece, piece *= 8) {
            pipe << bytes.substr(at, piece) << std::flush;
            usleep(2000);
        }
    });
    {
        Signals signals;
        EXPECT_OK(GetParam().read(y.out(), path));
    }
    writer.join();
    EXPECT_SAME(y, values);
}

TEST_P(Files, ASymbolicLinkIsFollowedAndAHardOneKeepsTheOldContents) {
    std::string snapshot = folder.path("snapshot");
    write_file(other, "old");
    ASSERT_EQ(link(other.c_str(), snapshot.c_str()), 0);
    ASSERT_EQ(symlink("other", path), 0);
    ASSERT_OK(save());
    EXPECT_TRUE(read_file(other) == bytes);
    EXPECT_EQ(read_file(snapshot), "old");
    EXPECT_EQ(folder.files(), 3);
}

TEST_P(Files, AnEmptyFilesOtherNameStaysEmpty) {
    write_file(other, "");
    ASSERT_EQ(link(other.c_str(), path), 0);
    ASSERT_OK(save());
    EXPECT_TRUE(read_file(path) == bytes);
    EXPECT_TRUE(read_file(other).empty());
}

TEST_P(Files, OwnerGroupAndModeAreKept) {
    write_file(path, "old");
    if (chown(path, 1234, 5678) != 0) GTEST_SKIP() << "only a privileged process can give a file away";
    ASSERT_EQ(chmod(path, 0660), 0);
    ASSERT_OK(save());
    struct stat s = status();
    EXPECT_TRUE(s.st_uid == 1234 && s.st_gid == 5678 && (s.st_mode & 0777) == 0660);

    // Its owner is not in that group.
    ASSERT_EQ(chmod(folder.path(".").c_str(), 0777), 0);
    int own = setfsuid(1234);
    af_err error = save();
    setfsuid(own);
    EXPECT_OK(error);
    s = status();
    EXPECT_TRUE(s.st_uid == 1234 && (s.st_mode & 0777) == (s.st_gid == 5678 ? 0660U : 0600U));
}

TEST_P(Files, AnAccessListIsKept) {
    // A version, then kind | rights << 16 and a name for the owner, a user, the group, the mask and the rest.
    const std::array<uint32_t, 11> list = {2, 0x60001, ~0U, 0x60002, 1234, 0x4, ~0U, 0x60010, ~0U, 0x20, ~0U};
    const char *attribute = "system.posix_acl_access";
    write_file(path, "old");
    if (setxattr(path, attribute, list.data(), sizeof list, 0) != 0)
        GTEST_SKIP() << "the file system has no access lists";
    ASSERT_OK(save());
    std::array<uint32_t, 11> kept{};
    getxattr(path, attribute, kept.data(), sizeof kept);
    EXPECT_EQ(kept, list);
}

TEST(Printing, ASlowPipeGetsEverythingDespiteSignals) {
    Array x(random_tensor(f32, {100, 100}));
    char *text = nullptr;
    ASSERT_OK(af_array_to_string(&text, "x", x, 4, true));
    int ends[2];
    ASSERT_EQ(pipe(ends), 0);
    std::string got;
    std::thread reader([&] { got = read_slowly(ends[0]); });
    af_err error = AF_SUCCESS;
    {
        Redirection to_pipe(ends[1]);
        Signals signals;
        std::printf("before");
        error = af_print_array_gen("x", x, 4);
    }
    reader.join();
    EXPECT_OK(error);
    EXPECT_TRUE(got == std::string("before") + text);
    af_free_host(text);
}

int descriptors_of(const std::string &path) {
    int count = 0;
    for (int i = 0; i < 1024; i++) {
        std::string target(path.size() + 1, '\0');
        count += readlink(("/proc/self/fd/" + std::to_string(i)).c_str(), target.data(), target.size()) > 0 &&
                 target == path + '\0';
    }
    return count;
}

TEST(Locks, AChildInheritsNoneFromAnAppendThatWaits) {
    Folder folder;
    std::string path = folder.path("x.af");
    Array x(column(f32, {1}));
    int held = open(path.c_str(), O_RDWR | O_CREAT, 0600), index = -1, status = -1;
    ASSERT_EQ(flock(held, LOCK_EX), 0);
    std::atomic<bool> ended{false};
    std::thread appender([&] {
        Signals signals;
        EXPECT_OK(af_save_array(&index, "x", x, path.c_str(), true));
        ended = true;
    });
    while (descriptors_of(path) < 2 && !ended) usleep(1000);
    usleep(5000);
    pid_t child = fork();
    if (!child) _exit(descriptors_of(path));
    waitpid(child, &status, 0);
    EXPECT_EQ(WEXITSTATUS(status), 1) << "It should have only the test's own.";
    close(held);
    appender.join();
    EXPECT_OK(af_save_array(&index, "x", x, path.c_str(), true));
    EXPECT_EQ(index, 1);
}

} // namespace
