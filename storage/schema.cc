#include "storage/schema.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "storage/samples.h"
#include "storage/sql.h"

namespace forewarn {
namespace {

constexpr int kApplicationId = 0x4657524E;  // "FWRN"

constexpr char kVersion1[] = R"sql(
CREATE TABLE stations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT UNIQUE,  -- NULL while it is being deleted
  sample_count INTEGER NOT NULL DEFAULT 0,
  stored_sample_count INTEGER NOT NULL DEFAULT 0,
  nominal_value_count INTEGER NOT NULL DEFAULT 0,
  baseline_position INTEGER NOT NULL DEFAULT 1,
  revision INTEGER NOT NULL DEFAULT 1,
  create_time TEXT NOT NULL);

CREATE TABLE features (
  station_id INTEGER REFERENCES stations ON DELETE CASCADE,
  position INTEGER,
  name TEXT NOT NULL,
  type TEXT NOT NULL,
  PRIMARY KEY (station_id, position)) WITHOUT ROWID;

CREATE TABLE settings (
  station_id INTEGER PRIMARY KEY REFERENCES stations ON DELETE CASCADE,
  target_error REAL, planned_samples INTEGER, good_label TEXT, max_escape REAL, max_overkill REAL,
  remainder BLOB);

CREATE TABLE samples (
  station_id INTEGER NOT NULL REFERENCES stations ON DELETE CASCADE,
  position INTEGER NOT NULL,
  id TEXT NOT NULL,
  retracted INTEGER NOT NULL,
  label TEXT NOT NULL, part TEXT NOT NULL, operator TEXT NOT NULL, lot TEXT NOT NULL, time TEXT,
  numbers BLOB NOT NULL,     -- little-endian doubles
  categories TEXT NOT NULL,  -- a JSON array
  UNIQUE (station_id, position),
  UNIQUE (station_id, id));
CREATE INDEX retracted_samples ON samples (station_id, position) WHERE retracted;

CREATE TABLE sample_changes (
  number INTEGER PRIMARY KEY,
  station_id INTEGER NOT NULL REFERENCES stations ON DELETE CASCADE,
  -- The sample before the change.
  position INTEGER NOT NULL,
  id TEXT NOT NULL,
  retracted INTEGER NOT NULL,
  label TEXT NOT NULL, part TEXT NOT NULL, operator TEXT NOT NULL, lot TEXT NOT NULL, time TEXT,
  numbers BLOB NOT NULL,
  categories TEXT NOT NULL,
  -- The change.
  new_label TEXT NOT NULL, new_retracted INTEGER NOT NULL, revision INTEGER NOT NULL,
  author TEXT NOT NULL, reason TEXT NOT NULL, change_time TEXT NOT NULL);
CREATE INDEX changes_by_station ON sample_changes (station_id);
CREATE INDEX changes_by_sample ON sample_changes (station_id, id);

CREATE TABLE labels (
  station_id INTEGER NOT NULL REFERENCES stations ON DELETE CASCADE,
  label TEXT NOT NULL,
  sample_count INTEGER NOT NULL,
  UNIQUE (station_id, label));

CREATE TABLE nominal_values (
  station_id INTEGER REFERENCES stations ON DELETE CASCADE,
  category_index INTEGER,
  value TEXT,
  PRIMARY KEY (station_id, category_index, value)) WITHOUT ROWID;

CREATE TABLE measurements (
  station_id INTEGER NOT NULL REFERENCES stations ON DELETE CASCADE,
  sample_count INTEGER NOT NULL,
  part_count INTEGER,
  remainder BLOB,
  PRIMARY KEY (station_id, sample_count));

CREATE TABLE learner_measurements (
  station_id INTEGER NOT NULL, sample_count INTEGER NOT NULL, learner_index INTEGER NOT NULL,
  learner TEXT, error REAL, bias REAL, variance REAL,
  remainder BLOB,
  PRIMARY KEY (station_id, sample_count, learner_index),
  FOREIGN KEY (station_id, sample_count) REFERENCES measurements ON DELETE CASCADE);

CREATE TABLE curve_points (
  station_id INTEGER, sample_count INTEGER, learner_index INTEGER, point_index INTEGER,
  training_size INTEGER, error REAL,
  remainder BLOB,
  PRIMARY KEY (station_id, sample_count, learner_index, point_index),
  FOREIGN KEY (station_id, sample_count, learner_index) REFERENCES learner_measurements
    ON DELETE CASCADE) WITHOUT ROWID;

CREATE TABLE forecasts (
  station_id INTEGER NOT NULL, sample_count INTEGER NOT NULL, calibration_version INTEGER NOT NULL,
  verdict TEXT, message TEXT, best_learner TEXT,
  best_error_predicted REAL, best_error_lower REAL, best_error_upper REAL,
  remainder BLOB,
  PRIMARY KEY (station_id, sample_count, calibration_version),
  FOREIGN KEY (station_id, sample_count) REFERENCES measurements ON DELETE CASCADE);

CREATE TABLE learner_forecasts (
  station_id INTEGER NOT NULL, sample_count INTEGER NOT NULL, calibration_version INTEGER NOT NULL,
  learner_index INTEGER NOT NULL,
  learner TEXT,
  bias_line_predicted REAL, bias_line_lower REAL, bias_line_upper REAL,
  final_error_predicted REAL, final_error_lower REAL, final_error_upper REAL,
  remainder BLOB,
  PRIMARY KEY (station_id, sample_count, calibration_version, learner_index),
  FOREIGN KEY (station_id, sample_count, calibration_version) REFERENCES forecasts
    ON DELETE CASCADE);

CREATE TABLE verdicts (
  station_id INTEGER NOT NULL REFERENCES stations ON DELETE CASCADE,
  number INTEGER NOT NULL,
  time TEXT, sample_count INTEGER, verdict TEXT, message TEXT, best_learner TEXT,
  best_error_predicted REAL, best_error_lower REAL, best_error_upper REAL,
  revision INTEGER, calibration_version INTEGER, outdated INTEGER,
  remainder BLOB,
  PRIMARY KEY (station_id, number));

CREATE TABLE calibrations (
  version INTEGER PRIMARY KEY,
  active INTEGER, create_time TEXT, calibration_protocol TEXT,
  remainder BLOB);

CREATE TABLE regressions (
  version INTEGER REFERENCES calibrations ON DELETE CASCADE, regression_index INTEGER,
  quantity TEXT, learner TEXT, sample_count INTEGER, horizon INTEGER, r_squared REAL,
  remainder BLOB,
  PRIMARY KEY (version, regression_index)) WITHOUT ROWID;

CREATE TABLE regression_terms (
  version INTEGER, regression_index INTEGER, term_index INTEGER,
  name TEXT, coefficient REAL,
  remainder BLOB,
  PRIMARY KEY (version, regression_index, term_index),
  FOREIGN KEY (version, regression_index) REFERENCES regressions ON DELETE CASCADE) WITHOUT ROWID;

CREATE TABLE reference_curves (
  version INTEGER REFERENCES calibrations ON DELETE CASCADE, curve_index INTEGER,
  data_set TEXT, learner TEXT,
  remainder BLOB,
  PRIMARY KEY (version, curve_index)) WITHOUT ROWID;

CREATE TABLE reference_points (
  version INTEGER, curve_index INTEGER, point_index INTEGER,
  training_size INTEGER, error REAL,
  remainder BLOB,
  PRIMARY KEY (version, curve_index, point_index),
  FOREIGN KEY (version, curve_index) REFERENCES reference_curves ON DELETE CASCADE) WITHOUT ROWID;

CREATE TABLE tokens (
  name TEXT PRIMARY KEY,
  role TEXT NOT NULL,
  station TEXT NOT NULL,
  create_time TEXT NOT NULL,
  sha256 TEXT NOT NULL UNIQUE);
)sql";

constexpr char kVersion2[] = R"sql(
ALTER TABLE samples ADD origin INTEGER NOT NULL DEFAULT 0;  -- the API's Origin
ALTER TABLE sample_changes ADD origin INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sample_changes ADD new_origin INTEGER NOT NULL DEFAULT 0;
CREATE INDEX picked_samples ON samples (station_id) WHERE origin;
CREATE TABLE ranked_ids (
  station_id INTEGER REFERENCES stations ON DELETE CASCADE,
  hash INTEGER,
  PRIMARY KEY (station_id, hash)) WITHOUT ROWID;

ALTER TABLE sample_changes ADD stored_sample_count INTEGER NOT NULL DEFAULT 0;
CREATE TABLE station_changes (
  station_id INTEGER NOT NULL REFERENCES stations ON DELETE CASCADE,
  number INTEGER NOT NULL,
  time TEXT, subject TEXT, old_value TEXT, new_value TEXT, revision INTEGER, author TEXT,
  remainder BLOB,
  PRIMARY KEY (station_id, number));

ALTER TABLE features ADD late INTEGER NOT NULL DEFAULT 0;
CREATE TABLE column_mappings (
  station_id INTEGER PRIMARY KEY REFERENCES stations ON DELETE CASCADE,
  remainder BLOB);

ALTER TABLE samples ADD checksum INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sample_changes ADD checksum INTEGER NOT NULL DEFAULT 0;

CREATE TABLE verdict_changes (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  station_id INTEGER NOT NULL REFERENCES stations ON DELETE CASCADE,
  verdict_number INTEGER NOT NULL);  -- its `number` in `verdicts`
CREATE INDEX verdict_changes_by_station ON verdict_changes (station_id);
)sql";

// Entry i takes a file from version i to i + 1. A released entry never changes.
constexpr std::array kMigrations = {kVersion1, kVersion2};

}  // namespace

int SchemaVersion() { return kMigrations.size(); }

absl::Status CheckSchema(Sql& sql) {
  if (sql.Number("SELECT count(*) FROM sqlite_schema") == 0) return absl::OkStatus();
  const int version = sql.Number("PRAGMA user_version");
  if (sql.Number("PRAGMA application_id") != kApplicationId || version < 1) {
    return absl::FailedPreconditionError("this is not a Forewarn database");
  }
  if (version > SchemaVersion()) {
    return absl::FailedPreconditionError(
        absl::StrCat("a newer Forewarn wrote this database (schema ", version,
                     "; this one knows up to ", SchemaVersion(), "); upgrade the server"));
  }
  return absl::OkStatus();
}

void UpgradeSchema(Sql& sql) {
  const int found = sql.Number("PRAGMA user_version");
  for (int version = found; version < SchemaVersion(); ++version) {
    sql.connection().exec(kMigrations.at(version));
    sql.connection().exec(absl::StrCat("PRAGMA application_id = ", kApplicationId,
                                       "; PRAGMA user_version = ", version + 1));
  }
  if (found == 1) AddChecksums(sql);
}

}  // namespace forewarn
