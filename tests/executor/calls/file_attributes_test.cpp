// Requests for modes and times that are written by hand, as an escaped child could.
#include "executor/calls/file_attributes.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/descriptor.h"
#include "executor/frames.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

class FileAttributes : public testing::Test {
 protected:
  FileAttributes() {
    scratch_.write("workspace/folder/file", "");
    chmod(scratch_.write("outside", "").c_str(), 0600);
    chmod(scratch_.path("workspace").c_str(), 0700);
    std::filesystem::create_symlink(scratch_.path("outside"), scratch_.path("workspace/link"));
    workspace_ = Descriptor(open(scratch_.path("workspace").c_str(), O_RDONLY));
  }

  bool is_done(const std::vector<std::string>& fields) const {
    return set_file_attributes(workspace_.get(), encode_fields(fields)) == encode_fields({"0"});
  }

  struct stat status_of(const std::string& name) const {
    struct stat status {};
    EXPECT_EQ(stat(scratch_.path(name).c_str(), &status), 0);
    return status;
  }

  Scratch scratch_;
  Descriptor workspace_;
};

TEST_F(FileAttributes, NoPathLeadsOutOfTheWorkspace) {
  for (const std::string& path : {std::string("../outside"), std::string("folder/../../outside"),
                                  std::string("link"), scratch_.path("outside")}) {
    EXPECT_FALSE(is_done({path, "511"})) << path;
    EXPECT_FALSE(is_done({path, "0", "0"})) << path;
  }
  EXPECT_EQ(status_of("outside").st_mode & ALLPERMS, 0600);
  EXPECT_NE(status_of("outside").st_mtime, 0);
}

TEST_F(FileAttributes, NoModeGivesPrivilegesOrShutsTheHostOut) {
  EXPECT_TRUE(is_done({"folder/file", std::to_string(07011)}));
  EXPECT_TRUE(is_done({"folder", "0"}));
  EXPECT_TRUE(is_done({".", std::to_string(0777)}));
  EXPECT_EQ(status_of("workspace/folder/file").st_mode & ALLPERMS, 0411);
  EXPECT_EQ(status_of("workspace/folder").st_mode & ALLPERMS, 0700);
  EXPECT_EQ(status_of("workspace").st_mode & ALLPERMS, 0700);
}

TEST_F(FileAttributes, AMalformedRequestGetsNoReply) {
  for (const std::vector<std::string>& fields : std::vector<std::vector<std::string>>{
           {}, {"folder"}, {"folder", "x"}, {"folder", "-1"}, {"folder", "1", "2", "3"}}) {
    EXPECT_FALSE(set_file_attributes(workspace_.get(), encode_fields(fields)).has_value());
  }
}

}  // namespace
}  // namespace snipgate::executor
