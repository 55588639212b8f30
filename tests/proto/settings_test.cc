#include "proto/settings.h"

#include <gtest/gtest.h>

#include <set>

namespace forewarn {
namespace {

TEST(SettingsTest, TheTableHasEveryFieldOnce) {
  std::set<const google::protobuf::FieldDescriptor*> fields;
  for (const SettingKind& kind : SettingKinds()) fields.insert(&kind.field());
  EXPECT_EQ(fields.size(), SettingKinds().size());
  EXPECT_EQ(fields.size(), v1::Settings::descriptor()->field_count());
}

TEST(SettingsTest, OnlyWhatTrainingReadsChangesMeasurements) {
  v1::Settings settings;
  settings.set_target_error(0.1);
  settings.set_planned_samples(300);
  settings.set_seed(0);
  EXPECT_TRUE(MeasuresAlike({}, settings));
  settings.set_seed(1);
  EXPECT_FALSE(MeasuresAlike({}, settings));
}

}  // namespace
}  // namespace forewarn
