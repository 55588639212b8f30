#include "storage/station_changes.h"

#include <google/protobuf/util/time_util.h>

#include <utility>

#include "storage/message_table.h"
#include "storage/sql.h"

namespace forewarn {
namespace {

const MessageTable& StationChanges() {
  static const MessageTable table(
      v1::StationChange::descriptor(), "station_changes", {"station_id", "number"},
      {"time", "subject", "old_value", "new_value", "revision", "author"});
  return table;
}

}  // namespace

void LogStationChange(Sql& sql, const StationRow& station, const std::string& author,
                      const std::string& subject, const std::string& old_value,
                      const std::string& new_value) {
  v1::StationChange change;
  change.set_subject(subject);
  change.set_old_value(old_value);
  change.set_new_value(new_value);
  change.set_revision(station.revision);
  change.set_author(author);
  *change.mutable_time() = google::protobuf::util::TimeUtil::GetCurrentTime();
  const int last =
      sql.Number("SELECT max(number) FROM station_changes WHERE station_id = ?", station.id);
  StationChanges().Insert(sql, {station.id, last + 1}, std::move(change));
}

void ScanStationChanges(Sql& sql, int station_id, int after,
                        absl::FunctionRef<bool(int number, v1::StationChange&)> visit) {
  v1::StationChange change;
  int number = after + 1;
  while (StationChanges().Find(sql, {station_id, number}, change) && visit(number, change))
    ++number;
}

}  // namespace forewarn
