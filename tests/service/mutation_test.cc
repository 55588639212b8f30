#include <random>

#include "tests/service/fixture.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace forewarn {
namespace {

// The fuzzer's checks abort on a fault.
TEST(IngestMutationTest, DamagedRequestsAreAccountedFor) {
  v1::StreamSamplesRequest request;
  v1::Batch& batch = *request.mutable_batch() = MakeBatch("line", ToySamples(4));
  batch.add_numeric_features("y");
  batch.add_numeric_features("x");
  batch.add_nominal_features("z");
  batch.mutable_samples(0)->mutable_time()->set_seconds(1'700'000'000);
  batch.mutable_samples(1)->set_part("p");
  const std::string intact = request.SerializeAsString();
  std::mt19937 random(4);
  for (int i = 0; i < 2000; ++i) {
    std::string bytes = intact;
    for (int changes = i % 4; changes > 0; --changes) {
      bytes[random() % bytes.size()] = static_cast<char>(random());
    }
    ASSERT_EQ(LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()),
              0);
  }
}

}  // namespace
}  // namespace forewarn
