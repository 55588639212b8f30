PRAGMA foreign_keys = OFF;
PRAGMA application_id = 1180127822;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE calibrations (
  version INTEGER PRIMARY KEY,
  active INTEGER, create_time TEXT, calibration_protocol TEXT,
  remainder BLOB);
INSERT INTO "calibrations" VALUES(1,1,'2027-01-02T10:45:52Z','p',X'0A0808011A0469726973');
CREATE TABLE curve_points (
  station_id INTEGER, sample_count INTEGER, learner_index INTEGER, point_index INTEGER,
  training_size INTEGER, error REAL,
  remainder BLOB,
  PRIMARY KEY (station_id, sample_count, learner_index, point_index),
  FOREIGN KEY (station_id, sample_count, learner_index) REFERENCES learner_measurements
    ON DELETE CASCADE) WITHOUT ROWID;
INSERT INTO "curve_points" VALUES(1,100,0,0,64,3.00000000000000044408e-01,X'');
INSERT INTO "curve_points" VALUES(1,100,0,1,32,0.0,X'');
CREATE TABLE features (
  station_id INTEGER REFERENCES stations ON DELETE CASCADE,
  position INTEGER,
  name TEXT NOT NULL,
  type TEXT NOT NULL,
  PRIMARY KEY (station_id, position)) WITHOUT ROWID;
INSERT INTO "features" VALUES(1,1,'x','numeric');
INSERT INTO "features" VALUES(1,2,'shade','nominal');
INSERT INTO "features" VALUES(1,3,'y','numeric');
CREATE TABLE forecasts (
  station_id INTEGER NOT NULL, sample_count INTEGER NOT NULL, calibration_version INTEGER NOT NULL,
  verdict TEXT, message TEXT, best_learner TEXT,
  best_error_predicted REAL, best_error_lower REAL, best_error_upper REAL,
  remainder BLOB,
  PRIMARY KEY (station_id, sample_count, calibration_version),
  FOREIGN KEY (station_id, sample_count) REFERENCES measurements ON DELETE CASCADE);
INSERT INTO "forecasts" VALUES(1,100,1,'VERDICT_STOP','STOP','',0.0,0.2,0.0,X'08642A00');
CREATE TABLE labels (
  station_id INTEGER NOT NULL REFERENCES stations ON DELETE CASCADE,
  label TEXT NOT NULL,
  sample_count INTEGER NOT NULL,
  UNIQUE (station_id, label));
INSERT INTO "labels" VALUES(1,'bad',1);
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
INSERT INTO "learner_forecasts" VALUES(1,100,1,0,'svm',0.0,0.0,0.0,NULL,NULL,NULL,X'199A9999999999B93F2A003A020840');
CREATE TABLE learner_measurements (
  station_id INTEGER NOT NULL, sample_count INTEGER NOT NULL, learner_index INTEGER NOT NULL,
  learner TEXT, error REAL, bias REAL, variance REAL,
  remainder BLOB,
  PRIMARY KEY (station_id, sample_count, learner_index),
  FOREIGN KEY (station_id, sample_count) REFERENCES measurements ON DELETE CASCADE);
INSERT INTO "learner_measurements" VALUES(1,100,0,'svm',0.1,NULL,NULL,X'19000000000000F87F210000000000000080320C0A016111000000000000F03F');
INSERT INTO "learner_measurements" VALUES(1,100,1,'ridor',0.0,0.0,0.0,X'');
CREATE TABLE measurements (
  station_id INTEGER NOT NULL REFERENCES stations ON DELETE CASCADE,
  sample_count INTEGER NOT NULL,
  part_count INTEGER,
  remainder BLOB,
  PRIMARY KEY (station_id, sample_count));
INSERT INTO "measurements" VALUES(1,100,98,X'08641A080A04676F6F641064');
CREATE TABLE nominal_values (
  station_id INTEGER REFERENCES stations ON DELETE CASCADE,
  category_index INTEGER,
  value TEXT,
  PRIMARY KEY (station_id, category_index, value)) WITHOUT ROWID;
CREATE TABLE reference_curves (
  version INTEGER REFERENCES calibrations ON DELETE CASCADE, curve_index INTEGER,
  data_set TEXT, learner TEXT,
  remainder BLOB,
  PRIMARY KEY (version, curve_index)) WITHOUT ROWID;
INSERT INTO "reference_curves" VALUES(1,0,'iris','svm',X'');
CREATE TABLE reference_points (
  version INTEGER, curve_index INTEGER, point_index INTEGER,
  training_size INTEGER, error REAL,
  remainder BLOB,
  PRIMARY KEY (version, curve_index, point_index),
  FOREIGN KEY (version, curve_index) REFERENCES reference_curves ON DELETE CASCADE) WITHOUT ROWID;
INSERT INTO "reference_points" VALUES(1,0,0,64,0.05,X'');
CREATE TABLE regression_terms (
  version INTEGER, regression_index INTEGER, term_index INTEGER,
  name TEXT, coefficient REAL,
  remainder BLOB,
  PRIMARY KEY (version, regression_index, term_index),
  FOREIGN KEY (version, regression_index) REFERENCES regressions ON DELETE CASCADE) WITHOUT ROWID;
INSERT INTO "regression_terms" VALUES(1,0,0,'bias',1.1,X'');
CREATE TABLE regressions (
  version INTEGER REFERENCES calibrations ON DELETE CASCADE, regression_index INTEGER,
  quantity TEXT, learner TEXT, sample_count INTEGER, horizon INTEGER, r_squared REAL,
  remainder BLOB,
  PRIMARY KEY (version, regression_index)) WITHOUT ROWID;
INSERT INTO "regressions" VALUES(1,0,'bias_line','',0,0,0.9,X'');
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
INSERT INTO "sample_changes" VALUES(1,1,1,'s',0,'good','','','',NULL,X'000000000000F83F000000000000F87F','["dark"]','',0,0,'','','1970-01-01T00:00:00Z');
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
INSERT INTO "samples" VALUES(1,1,'s',0,'bad','','','',NULL,X'000000000000F83F000000000000F87F','["dark"]');
CREATE TABLE settings (
  station_id INTEGER PRIMARY KEY REFERENCES stations ON DELETE CASCADE,
  target_error REAL, planned_samples INTEGER, good_label TEXT, max_escape REAL, max_overkill REAL,
  remainder BLOB);
INSERT INTO "settings" VALUES(1,0.05,NULL,NULL,NULL,NULL,X'3000');
CREATE TABLE stations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT UNIQUE,  -- NULL while it is being deleted
  sample_count INTEGER NOT NULL DEFAULT 0,
  stored_sample_count INTEGER NOT NULL DEFAULT 0,
  nominal_value_count INTEGER NOT NULL DEFAULT 0,
  baseline_position INTEGER NOT NULL DEFAULT 1,
  revision INTEGER NOT NULL DEFAULT 1,
  create_time TEXT NOT NULL);
INSERT INTO "stations" VALUES(1,'line',0,0,0,1,1,'2027-01-02T10:45:52Z');
CREATE TABLE tokens (
  name TEXT PRIMARY KEY,
  role TEXT NOT NULL,
  station TEXT NOT NULL,
  create_time TEXT NOT NULL,
  sha256 TEXT NOT NULL UNIQUE);
INSERT INTO "tokens" VALUES('admin','ROLE_ADMIN','','1970-01-01T00:00:00Z','00');
CREATE TABLE verdicts (
  station_id INTEGER NOT NULL REFERENCES stations ON DELETE CASCADE,
  number INTEGER NOT NULL,
  time TEXT, sample_count INTEGER, verdict TEXT, message TEXT, best_learner TEXT,
  best_error_predicted REAL, best_error_lower REAL, best_error_upper REAL,
  revision INTEGER, calibration_version INTEGER, outdated INTEGER,
  remainder BLOB,
  PRIMARY KEY (station_id, number));
INSERT INTO "verdicts" VALUES(1,1,'1970-01-01T00:00:09Z',0,'VERDICT_STOP','','',NULL,NULL,NULL,0,0,0,X'');
CREATE INDEX retracted_samples ON samples (station_id, position) WHERE retracted;
CREATE INDEX changes_by_station ON sample_changes (station_id);
CREATE INDEX changes_by_sample ON sample_changes (station_id, id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('stations',1);
COMMIT;
