#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "common/file.h"
#include "common/status_macros.h"
#include "server/calibration/calibrate.h"
#include "server/calibration/packing.h"

// The assembler includes a file in no time, where a generated array takes seconds to compile.
#define FOREWARN_EMBED(symbol, file)                                  \
  asm(".pushsection .rodata\n" #symbol                                \
      "_begin:\n"                                                     \
      ".incbin \"" FOREWARN_SHIPPED_DIRECTORY "/" file "\"\n" #symbol \
      "_end:\n"                                                       \
      ".popsection");                                                 \
  extern "C" __attribute__((visibility("hidden"))) const char symbol##_begin[], symbol##_end[]

FOREWARN_EMBED(forewarn_calibration, "calibration.pb.gz");
FOREWARN_EMBED(forewarn_records, "records.pb.gz");

namespace forewarn {
namespace {

template <typename Message>
Message UnpackEmbedded(const char* begin, const char* end) {
  Message message;
  if (!Unpack({begin, end}, message)) std::abort();
  return message;
}

}  // namespace

const v1::Calibration& ShippedCalibration() {
  static const auto* const calibration = [] {
    auto* unpacked = new v1::Calibration(
        UnpackEmbedded<v1::Calibration>(forewarn_calibration_begin, forewarn_calibration_end));
    unpacked->set_shipped_id(std::string(FOREWARN_calibration_HASH, 12));
    return unpacked;
  }();
  return *calibration;
}

std::vector<v1::DataSetRecord> ShippedRecords() {
  auto shipped = UnpackEmbedded<v1::DataSetRecords>(forewarn_records_begin, forewarn_records_end);
  auto& records = *shipped.mutable_records();
  return {std::make_move_iterator(records.begin()), std::make_move_iterator(records.end())};
}

absl::Status SaveForShipping(std::span<const v1::DataSetRecord> records,
                             const v1::Calibration& calibration, const std::string& folder) {
  v1::DataSetRecords file;
  file.mutable_records()->Assign(records.begin(), records.end());
  std::ranges::sort(*file.mutable_records(), {}, &v1::DataSetRecord::name);
  FOREWARN_RETURN_IF_ERROR(WriteWholeFile(folder + "/records.pb.gz", Pack(file), kAnyone));
  return WriteWholeFile(folder + "/calibration.pb.gz", Pack(calibration), kAnyone);
}

}  // namespace forewarn
