#include "client/cli/options.h"

#include <algorithm>
#include <cmath>

#include "absl/status/statusor.h"
#include "client/files/parse/source.h"
#include "client/files/parse/text.h"
#include "client/files/parse/values.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

absl::StatusOr<double> ParseRate(const std::string& typed) {
  std::string text(Trim(typed));
  const bool percent = text.ends_with('%');
  // Shifting the exponent gives 0.7% exactly the value of 0.007, which dividing by 100 would not.
  if (percent) text = std::string(Trim(text.substr(0, text.size() - 1))) + "e-2";
  const files::NumberReadings readings = files::ReadNumber(text);
  const double rate = readings.point.value_or(readings.comma.value_or(NAN));
  if (rate >= 0 && rate <= 1) return rate;
  return Invalid("{} is not a rate; write it as 0.05 or 5%", Quoted(typed));
}

absl::StatusOr<int64_t> ParseCount(const std::string& typed, int64_t least, int64_t most) {
  const files::NumberReadings readings = files::ReadNumber(Trim(typed));
  // A count has no decimals, so in 5.000 as in 5,000 the mark groups thousands.
  const double count = std::max(readings.point.value_or(-1), readings.comma.value_or(-1));
  if (count < least || count > most || count != std::floor(count)) {
    return Invalid("{} is not a whole number from {} to {}", Quoted(typed), least, most);
  }
  return static_cast<int64_t>(count);
}

Option::Parser AcceptAny(const OptionList::Setter<std::string>& set) {
  return [set](const std::string& word) {
    set(word);
    return absl::OkStatus();
  };
}

}  // namespace

Option& Option::Required() {
  required = true;
  return *this;
}

Option& Option::Exactly(int count) {
  exact_count = count;
  return *this;
}

Option& Option::ValueName(std::string text) {
  value_name = std::move(text);
  return *this;
}

Option& Option::Excludes(std::vector<std::string> others) {
  excluded = std::move(others);
  return *this;
}

Option& Option::FromEnvironment(std::string variable) {
  environment_variable = std::move(variable);
  return *this;
}

Option& OptionList::Add(std::string name, Option::Parser parse, std::string help) {
  Option& option = options_.emplace_back();
  option.name = std::move(name);
  option.help = std::move(help);
  option.group = group_;
  option.parse = std::move(parse);
  return option;
}

Option& OptionList::AddFlag(std::string name, bool& given, std::string help) {
  const auto set = [&given] { given = true; };
  return AddFlag(std::move(name), set, std::move(help));
}

Option& OptionList::AddFlag(std::string name, const std::function<void()>& set, std::string help) {
  Option& option =
      Add(std::move(name), AcceptAny([set](const std::string&) { set(); }), std::move(help));
  option.arity = Option::Arity::kNone;
  return option;
}

Option& OptionList::AddRate(std::string name, const Setter<double>& set, std::string help) {
  const auto parse = [set](const std::string& word) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const double rate, ParseRate(word));
    set(rate);
    return absl::OkStatus();
  };
  return Add(std::move(name), parse, std::move(help)).ValueName("RATE");
}

Option& OptionList::AddCount(std::string name, const Setter<int64_t>& set, std::string help,
                             int64_t least, int64_t most) {
  const auto parse = [=](const std::string& word) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const int64_t count, ParseCount(word, least, most));
    set(count);
    return absl::OkStatus();
  };
  return Add(std::move(name), parse, std::move(help)).ValueName("N");
}

Option& OptionList::AddChoice(std::string name, std::vector<std::string> choices,
                              const Setter<std::string>& set, std::string help) {
  Option& option = Add(std::move(name), AcceptAny(set), std::move(help));
  option.choices = std::move(choices);
  return option;
}

Option& OptionList::AddText(std::string name, const Setter<std::string>& set, std::string help) {
  const auto parse = [set](const std::string& word) -> absl::Status {
    FOREWARN_RETURN_IF_ERROR(CheckText("it", word));
    set(word);
    return absl::OkStatus();
  };
  return Add(std::move(name), parse, std::move(help));
}

Option& OptionList::AddTexts(std::string name, std::vector<std::string>& texts, std::string help) {
  const auto parse = [&texts](const std::string& word) {
    if (!CheckUtf8(word).ok()) return Invalid("it is not UTF-8");
    texts.push_back(word);
    return absl::OkStatus();
  };
  Option& option = Add(std::move(name), parse, std::move(help));
  option.arity = Option::Arity::kMany;
  return option;
}

Option& OptionList::AddList(std::string name, std::vector<std::string>& texts, std::string help) {
  Option& option = AddTexts(std::move(name), texts, std::move(help));
  option.comma_separated = true;
  return option.ValueName("A,B");
}

Option& OptionList::AddPath(std::string name, std::string& path, std::string help) {
  return Add(std::move(name), AcceptAny(Into(path)), std::move(help)).ValueName("FILE");
}

Option& OptionList::AddPaths(std::string name, std::vector<std::string>& paths, std::string help) {
  const auto append = [&paths](const std::string& path) { paths.push_back(path); };
  Option& option = Add(std::move(name), AcceptAny(append), std::move(help));
  option.arity = Option::Arity::kMany;
  return option.ValueName("FILE");
}

}  // namespace forewarn::cli
