#include "server/stations/api/verdict_watch.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "server/stations/api/backend.h"
#include "server/stations/api/event.h"
#include "server/stations/api/page.h"
#include "server/stations/api/station_summary.h"
#include "server/stations/checkpoints/current_verdict.h"
#include "storage/checkpoints.h"

namespace forewarn {
namespace {

// Reads one watch's responses. A resume token is the number of the last change that was sent.
class Watch {
 public:
  Watch(Backend& backend, std::string station, std::optional<int> after)
      : backend_(backend), station_(std::move(station)), after_(after) {}

  // Gives at least one response. If `caught_up` is not set afterwards, more changes are waiting.
  absl::StatusOr<std::vector<v1::WatchVerdictsResponse>> Read() {
    std::vector<v1::WatchVerdictsResponse> responses(1);
    FOREWARN_RETURN_IF_ERROR(backend_.database->Read([&](Sql& sql) -> absl::Status {
      std::optional<StationRow> only;
      if (!station_.empty()) {
        FOREWARN_ASSIGN_OR_RETURN(only, FindStation(sql, station_));
      }
      const int last = LastVerdictChange(sql);
      // A token from the future means that a backup was restored, and any verdict may differ.
      if (after_ && *after_ <= last) {
        ReadChanges(sql, only ? only->id : 0, responses.back());
      } else {
        ReadPresent(sql, only ? std::vector{*only} : ReadAllStations(sql), responses);
      }
      if (caught_up_) after_ = last;
      return absl::OkStatus();
    }));
    responses.back().set_resume_token(std::to_string(after_.value_or(0)));
    return responses;
  }

  bool caught_up() const { return caught_up_; }

 private:
  void ReadChanges(Sql& sql, int station_id, v1::WatchVerdictsResponse& response) {
    size_t bytes = 0;
    ScanVerdictChanges(sql, station_id, after_.value_or(0),
                       [&](int number, v1::VerdictChange& change) {
                         after_ = number;
                         bytes += change.ByteSizeLong();
                         *response.add_changes() = std::move(change);
                         return bytes < kPageBytes;
                       });
    caught_up_ = bytes < kPageBytes;
  }

  void ReadPresent(Sql& sql, const std::vector<StationRow>& stations,
                   std::vector<v1::WatchVerdictsResponse>& responses) {
    size_t bytes = 0;
    for (const StationRow& station : stations) {
      if (bytes >= kPageBytes) {
        responses.emplace_back();
        bytes = 0;
      }
      v1::VerdictChange& change = *responses.back().add_changes();
      change.set_station(station.name);
      v1::IssuedVerdict& issued = *change.mutable_issued() =
          CurrentVerdict::Of(sql, station).verdict;
      // A station that was never issued a verdict still has something to say.
      if (issued.message().empty()) {
        const v1::Station summary = Summarize(backend_, sql, station);
        issued.set_message(summary.message());
        *issued.mutable_reasons() = summary.reasons();
      }
      bytes += change.ByteSizeLong();
    }
    caught_up_ = true;
  }

  Backend& backend_;
  const std::string station_;
  std::optional<int> after_;
  bool caught_up_ = false;
};

absl::StatusOr<std::optional<int>> ParseResumeToken(const std::string& token) {
  if (token.empty()) return std::nullopt;
  if (int number = 0; absl::SimpleAtoi(token, &number) && number >= 0) return number;
  return Invalid("resume_token must be one that this call gave");
}

}  // namespace

absl::Status WatchVerdicts(Backend& backend, const v1::WatchVerdictsRequest& request,
                           absl::FunctionRef<absl::Status(const v1::WatchVerdictsResponse&)> send,
                           absl::FunctionRef<absl::Status()> still_wanted) {
  FOREWARN_ASSIGN_OR_RETURN(const std::optional<int> after,
                            ParseResumeToken(request.resume_token()));
  const auto event = std::make_shared<Event>();
  const Notifier::Subscription subscription = backend.notifier.Subscribe(
      request.station(), [event](const v1::Checkpoint*) { event->Signal(); });
  Watch watch(backend, request.station(), after);
  for (bool first = true;; first = false) {
    FOREWARN_ASSIGN_OR_RETURN(const std::vector<v1::WatchVerdictsResponse> responses, watch.Read());
    for (const v1::WatchVerdictsResponse& response : responses) {
      if (first || !response.changes().empty()) FOREWARN_RETURN_IF_ERROR(send(response));
    }
    do {
      FOREWARN_RETURN_IF_ERROR(still_wanted());
    } while (watch.caught_up() && !event->WaitFor(kAbandonCheckInterval));
  }
}

}  // namespace forewarn
