#include "apps/mcp/resources.h"

#include <gtest/gtest.h>

namespace snipgate::mcp {
namespace {

constexpr std::size_t kRoom = 100'000;

std::shared_ptr<const Resource> resource_in(std::string_view folder, std::size_t memory_mib = 0) {
  Artifact file{"a.txt", "text/plain", "text"};
  file.content.reserve(memory_mib << 20U);
  return std::make_shared<const Resource>(folder, std::move(file), kRoom);
}

TEST(ResourceStore, DropsTheOldestCallsButNeverTheLatest) {
  ResourceStore store(resource_in("snipgate://"), kRoom);
  const auto keep = [&store](std::size_t memory_mib) {
    const auto resource = resource_in(store.new_folder(), memory_mib);
    store.keep({resource});
    return resource->uri();
  };
  const std::string first = keep(100);
  const std::string second = keep(100);
  EXPECT_TRUE(store.read(first));
  keep(100);
  EXPECT_NE(store.read(first).error().find("gone"), std::string::npos);
  EXPECT_TRUE(store.read(second));
  const std::string largest = keep(300);
  EXPECT_FALSE(store.read(second));
  EXPECT_EQ(store.read(largest).value()["contents"][0]["text"], "text");
  EXPECT_TRUE(store.read("snipgate://a.txt"));
}

TEST(ResourceStore, GivesNoUriOfAnEarlierServer) {
  ResourceStore one(resource_in("snipgate://"), kRoom);
  ResourceStore other(resource_in("snipgate://"), kRoom);
  EXPECT_NE(one.new_folder(), other.new_folder());
}

TEST(Resource, IsNeverOfferedAsAPage) {
  for (const char* type : {"text/html", "application/xml", "text/markdown", "application/new"}) {
    const Resource text("snipgate://", {"a", type, "<p>"}, kRoom);
    EXPECT_FALSE(text.is_passive());
    EXPECT_EQ(text.contents_of(0)["mimeType"], std::string_view(type) == "application/new"
                                                   ? "application/octet-stream"
                                                   : "text/plain");
    const Resource bytes("snipgate://", {"a", type, "\xff"}, kRoom);
    EXPECT_EQ(bytes.contents_of(0)["mimeType"], "application/octet-stream");
    EXPECT_EQ(bytes.contents_of(0)["blob"], "/w==");
  }
}

}  // namespace
}  // namespace snipgate::mcp
