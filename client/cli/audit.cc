#include "client/cli/audit.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "client/cli/progress.h"
#include "client/files/export_writer.h"
#include "common/status_macros.h"
#include "proto/origin.h"

namespace forewarn::cli {
namespace {

// The SHA-256 of samples as they are exported, but with blank IDs. Derived IDs depend on the name
// of the file that the samples came in.
class Fingerprint {
 public:
  explicit Fingerprint(const v1::Station& station)
      : features_(station.features().begin(), station.features().end()) {
    EVP_DigestInit(digest_.get(), EVP_sha256());
    std::string header;
    AppendExportHeader(features_, header, /*with_origin=*/true);
    EVP_DigestUpdate(digest_.get(), header.data(), header.size());
  }

  void Add(v1::Sample sample) {
    sample.clear_id();
    std::string row;
    AppendExportRow(features_, sample, row, /*with_origin=*/true);
    EVP_DigestUpdate(digest_.get(), row.data(), row.size());
  }

  std::string Finish() {
    std::string hash(SHA256_DIGEST_LENGTH, '\0');
    EVP_DigestFinal(digest_.get(), reinterpret_cast<unsigned char*>(hash.data()), nullptr);
    return absl::BytesToHexString(hash);
  }

 private:
  std::vector<v1::Feature> features_;
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> digest_{EVP_MD_CTX_new(),
                                                                  EVP_MD_CTX_free};
};

void CountSampleInUse(const v1::Sample& sample, views::AuditRecord& record) {
  ++record.label_counts[sample.label()];
  record.picked_count += IsPicked(sample.origin());
  if (!sample.has_time()) return;
  const int64_t time = sample.time().seconds();
  record.earliest_time = std::min(time, record.earliest_time.value_or(time));
  record.latest_time = std::max(time, record.latest_time.value_or(time));
}

}  // namespace

absl::StatusOr<views::AuditRecord> FetchAuditRecord(const Client& client,
                                                    const v1::Station& station) {
  views::AuditRecord record;
  Fingerprint fingerprint(station);
  Progress progress("Taking the fingerprint", station.stored_sample_count());
  auto request = About<v1::ListSamplesRequest>(station.name());
  request.set_include_unused(true);
  FOREWARN_RETURN_IF_ERROR(client.ForEachPage(request, [&](const v1::ListSamplesResponse& page) {
    for (const v1::StoredSample& stored : page.samples()) {
      if (stored.position() > station.stored_sample_count()) break;
      progress.Update(stored.position());
      if (stored.position() < station.baseline_position()) {
        ++record.before_baseline_count;
      } else if (stored.retracted()) {
        ++record.retracted_count;
      } else {
        fingerprint.Add(stored.sample());
        CountSampleInUse(stored.sample(), record);
      }
    }
    return absl::OkStatus();
  }));
  record.fingerprint = fingerprint.Finish();

  FOREWARN_ASSIGN_OR_RETURN(auto corrections,
                            client.List(About<v1::ListSampleChangesRequest>(station.name())));
  record.sample_changes.Swap(corrections.mutable_changes());
  FOREWARN_ASSIGN_OR_RETURN(auto changes,
                            client.List(About<v1::ListStationChangesRequest>(station.name())));
  record.station_changes.Swap(changes.mutable_changes());

  FOREWARN_ASSIGN_OR_RETURN(const v1::Station later, client.GetStation(station.name()));
  if (later.revision() != station.revision()) {
    return absl::AbortedError("the station was changed while it was being read; try again");
  }
  return record;
}

}  // namespace forewarn::cli
