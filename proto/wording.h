#pragma once

#include <string>
#include <vector>

#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/reason.pb.h"

// The one place where coded reasons become English. The sentences name no command and no option,
// since they reach every kind of client; client/views/next_steps.h adds those.
namespace forewarn {

using Reasons = google::protobuf::RepeatedPtrField<v1::CodedReason>;

// Where a view puts a sentence.
enum class SentenceKind {
  // It repeats figures, which a table may show in columns of their own.
  kFigures,
  // The same for escapes and overkill, for which a table of stations has no columns.
  kMistakes,
  kAdvice,
  // It belongs under a checkpoint's notes.
  kNote,
  // It says that the verdict may be out of date.
  kStaleness,
};

struct Sentence {
  SentenceKind kind = SentenceKind::kAdvice;
  // On one line, whatever users' texts hold. Empty for a code that this version does not know.
  std::string text;
};

Sentence Describe(const v1::CodedReason& reason);

// Appends a reason, whose arguments the caller then sets.
v1::CodedReason& AddReason(Reasons& reasons, v1::Reason code);

// "STOP", "ON_TRACK" and so on.
std::string VerdictWord(v1::Verdict verdict);

// "STOP: " and the text, which then begins in lower case.
std::string Headed(const std::string& word, std::string text);

// The `message` field: the verdict and all its reasons but the notes, on one line.
std::string VerdictMessage(v1::Verdict verdict, const Reasons& reasons);

// The `message` field of a comparison that has all its other fields.
std::string ComparisonMessage(const v1::Comparison& comparison);

// The items with commas between them, or the first few of many.
std::string Abridged(std::vector<std::string> items);

}  // namespace forewarn
