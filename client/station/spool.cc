#include "client/station/spool.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <google/protobuf/util/json_util.h>
#include <zlib.h>

#include <cstring>
#include <fstream>

#include "absl/strings/numbers.h"
#include "common/status_macros.h"

namespace forewarn {
namespace {

constexpr size_t kSegmentBytes = 256 << 10;
constexpr int kSegmentSamples = 500;
constexpr char kExtension[] = ".samples";

// Syncing waits this long, because by then most segments are acked and deleted, and need no sync.
constexpr std::chrono::milliseconds kSyncDelay(200);

// Comes before each serialised sample.
struct Header {
  uint32_t size;
  uint32_t checksum;
};

uint32_t Checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

// Moves the first sample of `bytes` to the batch, if it is whole.
bool TakeSample(std::string_view& bytes, v1::Batch& batch) {
  Header header{};
  if (bytes.size() < sizeof(header)) return false;
  std::memcpy(&header, bytes.data(), sizeof(header));
  const std::string_view body = bytes.substr(sizeof(header), header.size);
  v1::Sample sample;
  if (body.empty() || body.size() != header.size || Checksum(body) != header.checksum ||
      !sample.ParseFromArray(body.data(), static_cast<int>(body.size()))) {
    return false;
  }
  *batch.add_samples() = std::move(sample);
  bytes.remove_prefix(sizeof(header) + body.size());
  return true;
}

std::string Json(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string json;
  return google::protobuf::util::MessageToJsonString(message, &json, options).ok() ? json : "null";
}

absl::Status Failure(const std::error_code& error, const std::filesystem::path& path) {
  return absl::ErrnoToStatus(error.value(), path.string());
}

// A line that a crash or a full disk has torn must not swallow the next.
absl::Status AppendLines(const std::filesystem::path& path, const std::string& lines) {
  char last = '\n';
  std::ifstream(path, std::ios::binary).seekg(-1, std::ios::end).get(last);
  FOREWARN_ASSIGN_OR_RETURN(const File file, File::Open(path, O_WRONLY | O_CREAT | O_APPEND));
  FOREWARN_RETURN_IF_ERROR(file.Write(last == '\n' ? lines : "\n" + lines));
  return file.Sync();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Spool>> Spool::Open(const std::filesystem::path& directory,
                                                   const std::string& owner) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error) return Failure(error, directory);
  FOREWARN_ASSIGN_OR_RETURN(File lock, File::Open(directory, O_RDONLY | O_DIRECTORY));
  if (!lock.TryLock()) {
    return absl::FailedPreconditionError(directory.string() + " is in use by another client");
  }
  std::set<Segment> segments;
  for (const auto& entry : std::filesystem::directory_iterator(directory, error)) {
    Segment segment = 0;
    if (entry.path().extension() == kExtension &&
        absl::SimpleAtoi(entry.path().stem().string(), &segment)) {
      segments.insert(segment);
    }
  }
  if (error) return Failure(error, directory);
  if (ReadWholeFile(directory / "owner").value_or("") != owner) {
    if (!segments.empty()) {
      return absl::FailedPreconditionError(
          directory.string() + " holds unsent samples of another station or of other columns");
    }
    FOREWARN_RETURN_IF_ERROR(WriteWholeFile(directory / "owner", owner));
    FOREWARN_RETURN_IF_ERROR(SyncDirectoryOf(std::filesystem::canonical(directory)));
  }
  return std::unique_ptr<Spool>(new Spool(directory, std::move(lock), std::move(segments)));
}

Spool::Spool(const std::filesystem::path& directory, File lock, std::set<Segment> segments)
    : directory_(std::filesystem::absolute(directory)),
      lock_(std::move(lock)),
      segments_(std::move(segments)),
      unsynced_(segments_),
      last_(segments_.empty() ? 0 : *segments_.rbegin()),
      syncer_([this](const std::stop_token& stop) { SyncUntil(stop); }) {}

std::filesystem::path Spool::PathOf(Segment segment) const {
  return directory_ / fmt::format("{:012}{}", segment, kExtension);
}

absl::Status Spool::Append(const v1::Sample& sample) {
  const std::string body = sample.SerializeAsString();
  const Header header{static_cast<uint32_t>(body.size()), Checksum(body)};
  const std::string record =
      std::string(reinterpret_cast<const char*>(&header), sizeof(header)) + body;

  const MutexLock lock(mutex_);
  if (!open_ || open_bytes_ >= kSegmentBytes || open_samples_ >= kSegmentSamples) {
    FOREWARN_ASSIGN_OR_RETURN(open_, File::Open(PathOf(last_ + 1), O_WRONLY | O_CREAT | O_EXCL));
    segments_.insert(++last_);
    open_bytes_ = 0;
    open_samples_ = 0;
  }
  absl::Status written = open_->Write(record);
  // Reading stops at a partly written record, so later samples must go to a new segment.
  if (!written.ok()) open_.reset();
  open_bytes_ += record.size();
  ++open_samples_;
  if (unsynced_.insert(last_).second) changed_.notify_all();
  return written;
}

std::optional<Spool::Segment> Spool::Next(Segment previous, const std::stop_token& stop) {
  MutexLock lock(mutex_);
  changed_.wait(mutex_, stop, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return segments_.upper_bound(previous) != segments_.end();
  });
  if (stop.stop_requested()) return std::nullopt;
  const Segment segment = *segments_.upper_bound(previous);
  if (segment == last_) open_.reset();
  return segment;
}

absl::StatusOr<std::string> Spool::Read(Segment segment, v1::Batch& batch) const {
  FOREWARN_ASSIGN_OR_RETURN(const std::string bytes, ReadWholeFile(PathOf(segment)));
  std::string_view rest = bytes;
  while (TakeSample(rest, batch)) {
  }
  if (rest.empty()) return std::string();
  // A hard link needs no room on a full disk. Segment numbers are reused after a restart, so the
  // checksum keeps the names apart.
  std::string kept = fmt::format("{}.{:08x}.damaged", PathOf(segment).string(), Checksum(bytes));
  std::error_code error;
  std::filesystem::create_hard_link(PathOf(segment), kept, error);
  // Some file systems have no links, and the segment is about to be removed.
  if (error && error != std::errc::file_exists) {
    FOREWARN_RETURN_IF_ERROR(WriteWholeFile(kept, bytes));
  }
  return kept;
}

absl::Status Spool::Acknowledge(Segment segment, const v1::Batch& batch, const v1::Ack& ack) {
  if (!ack.rejections().empty()) {
    std::string lines;
    for (const v1::Rejection& rejection : ack.rejections()) {
      lines += fmt::format("{{\"rejection\":{},\"sample\":{}}}\n", Json(rejection),
                           Json(batch.samples(rejection.index())));
    }
    FOREWARN_RETURN_IF_ERROR(AppendLines(directory_ / "rejected.jsonl", lines));
    FOREWARN_RETURN_IF_ERROR(lock_.Sync());
  }
  std::error_code error;
  std::filesystem::remove(PathOf(segment), error);
  if (error) return Failure(error, PathOf(segment));
  const MutexLock lock(mutex_);
  segments_.erase(segment);
  unsynced_.erase(segment);
  changed_.notify_all();
  return absl::OkStatus();
}

bool Spool::Drain(std::chrono::milliseconds timeout) {
  MutexLock lock(mutex_);
  const Segment last = last_;
  return changed_.wait_for(mutex_, timeout, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return segments_.empty() || *segments_.begin() > last;
  });
}

void Spool::SyncUntil(const std::stop_token& stop) {
  for (bool last_round = false; !last_round;) {
    MutexLock lock(mutex_);
    changed_.wait(mutex_, stop,
                  [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return !unsynced_.empty(); });
    changed_.wait_for(mutex_, stop, kSyncDelay, [] { return false; });
    last_round = stop.stop_requested();
    const std::set<Segment> segments = std::exchange(unsynced_, {});
    lock.Unlock();
    // A segment that is gone has been acked. One that cannot be synced can still be sent.
    for (const Segment segment : segments) {
      if (const auto file = File::Open(PathOf(segment), O_RDONLY); file.ok()) {
        file->Sync().IgnoreError();
      }
    }
    if (!segments.empty()) lock_.Sync().IgnoreError();
  }
}

}  // namespace forewarn
