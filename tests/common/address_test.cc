#include "common/address.h"

#include <gtest/gtest.h>

namespace forewarn {
namespace {

TEST(AddressTest, HostAloneGetsTheDefaultPort) {
  EXPECT_EQ(WithDefaultPort("plant"), "plant:50051");
  EXPECT_EQ(WithDefaultPort("10.1.2.3"), "10.1.2.3:50051");
  EXPECT_EQ(WithDefaultPort("::1"), "[::1]:50051");
  EXPECT_EQ(WithDefaultPort("[::1]"), "[::1]:50051");
  for (const char* complete : {"plant:443", "[::1]:7", "dns:///plant:7"}) {
    EXPECT_EQ(WithDefaultPort(complete), complete);
  }
}

}  // namespace
}  // namespace forewarn
