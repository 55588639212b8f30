// A complete inspection station. Usage: example-station SERVER SPOOL_DIRECTORY

#include <iostream>
#include <random>

#include "client/station/station_client.h"

int Fail(const absl::Status& status) {
  std::cerr << status.message() << '\n';
  return 1;
}

int main(int argc, char** argv) {
  if (argc != 3) return Fail(absl::InvalidArgumentError("give a server and a spool directory"));
  forewarn::StationOptions options;
  options.connection.address = argv[1];
  options.spool_directory = argv[2];
  options.station = "example-cpp";
  for (const char* name : {"area", "contrast"}) {
    options.features.emplace_back().set_name(name);
    options.features.back().set_type(forewarn::v1::FEATURE_TYPE_NUMERIC);
  }
  options.settings.set_target_error(0.1);
  options.on_checkpoint = [](const auto& checkpoint) { std::cout << checkpoint.message() << '\n'; };
  options.on_rejection = [](const auto& rejection) { std::cerr << rejection.reason() << '\n'; };
  const auto station = forewarn::StationClient::Open(options);
  if (!station.ok()) return Fail(station.status());

  std::mt19937 camera(1);
  std::uniform_real_distribution<double> measure;
  for (int part = 0; part < 300; ++part) {
    forewarn::v1::Sample sample;
    sample.set_id("part-" + std::to_string(part));
    sample.add_numbers(measure(camera));
    sample.add_numbers(measure(camera));
    sample.set_label(sample.numbers(0) * sample.numbers(1) > 0.25 ? "bad" : "good");
    if (const absl::Status added = (*station)->Add(sample); !added.ok()) return Fail(added);
  }
  const absl::Status flushed = (*station)->Flush(std::chrono::seconds(30));
  return flushed.ok() ? 0 : Fail(flushed);
}
