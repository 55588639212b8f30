#include "client/cli/command_line.h"

#include <CLI/CLI.hpp>

#include "client/cli/commands.h"
#include "client/cli/manual.h"
#include "client/cli/output.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

// A command's footer is its help in full: paragraphs, and examples as indented lines.
class Definition {
 public:
  Definition(CLI::App& program, Arguments& arguments, Action& action)
      : program_(program), arguments_(arguments), action_(action) {}

  void DefineFiles() {
    group_ = "Samples from files";
    CLI::App& send = AddForStation(
        "send", Send, "Send a file's samples to a station, which is created if need be",
        "Sending the same file again adds nothing. Settings that are given replace the station's. "
        "The exit code is 1 if any row was rejected; the others are stored.",
        "send line1 parts.csv --target-error 5% --wait");
    AddFile(send);
    AddWait(send);
    send.add_flag("--correct", arguments_.correct,
                  "Replace stored samples that have the same ID and other content");
    AddSettingsOptions(send, arguments_.settings);
    AddReadingOptions(send, arguments_.reading);

    CLI::App& analyze = Add("analyze", Analyze, "Give the verdict on a file, with no server",
                            "Does what send and show would, in this process, and stores nothing.",
                            "analyze parts.csv --target-error 5% --report parts.html");
    AddFile(analyze);
    AddEffort(analyze);
    analyze.add_option("--report", arguments_.output, "Also write the result as one HTML page")
        ->type_name("FILE");
    AddSettingsOptions(analyze, arguments_.settings);
    AddReadingOptions(analyze, arguments_.reading);

    CLI::App& decompose =
        Add("decompose", Decompose, "Measure the learners' bias and variance on a file",
            "webb is Webb and Conilione's sub-sampled cross-validation, by default ten repeats of "
            "two folds. kohavi is Kohavi and Wolpert's hold-out. No server is needed.",
            "decompose parts.csv --first 1000 --learners svm,random_forest");
    AddFile(decompose);
    AddEffort(decompose);
    decompose.add_option("--method", arguments_.method, "The estimator (default: webb)")
        ->check(CLI::IsMember({"webb", "kohavi"}))
        ->type_name("");
    AddList(decompose, "--learners", arguments_.operands, "Default: the ten standard learners");
    AddCount(decompose, "--training-size", Into(arguments_.training_size),
             "Samples in each training set (default: half; for kohavi, up to 50)");
    AddRate(decompose, "--overlap", Into(arguments_.overlap),
            "The share that two training sets have in common (default: the least)");
    AddCount(decompose, "--repeats", Into(arguments_.repeats),
             "Predictions for each sample (default: 10; for kohavi, 50)");
    AddSeedOption(decompose, arguments_.settings);
    AddReadingOptions(decompose, arguments_.reading);

    SimulationOptions& simulation = arguments_.simulation;
    CLI::App& simulate =
        Add("simulate", WriteSimulation, "Make up surface-inspection samples, as CSV",
            "Features are measured from 128 x 128 images of random flaws, which rules label good "
            "or bad.",
            "simulate --samples 1000 --rules 2 | forewarn analyze - --target-error 10%");
    AddCount(simulate, "--samples", Into(simulation.sample_count), "How many (default: 1000)");
    AddCount(simulate, "--rules", Into(simulation.rule_set), "1, the simplest, to 4 (default: 1)");
    AddCount(simulate, "--features", Into(simulation.feature_count), "17 or 74 (default: 17)");
    AddRate(simulate, "--noise", Into(simulation.operator_noise),
            "The share of labels given by tossing a coin (default: 0)");
    AddList(simulate, "--withhold", simulation.withheld,
            "Features to leave out, or size, contrast, shape, position, count");
    AddSeedOption(simulate, arguments_.settings);
    AddOutput(simulate, "Default: standard output");
  }

  void DefineViews() {
    group_ = "Verdicts";
    CLI::App& status = Add("status", ShowStatus, "List every station with its verdict",
                           "Final error is the forecast for the planned samples, with its bounds. "
                           "Age is the time since the verdict was issued.",
                           "status --watch");
    status.add_flag("--watch", arguments_.watch, "Keep the table live until Ctrl-C");
    status.add_flag("--names", arguments_.names_only, "Print only the names")
        ->excludes("--watch", "--json");
    AddCount(status, "--interval", Into(arguments_.interval_seconds), "For --watch (default: 2)")
        ->type_name("SECONDS");
    AddForStation("show", Show, "Show one station in full",
                  "Gives the verdict, the learning curve, the learners' ranking and the diagnosis.",
                  "show line1");
    CLI::App& check = AddForStation(
        "check", nullptr, "Give one line and an exit code, as monitoring plugins do",
        "The exit code is 2 for STOP, 1 for NEEDS_REVIEW and 0 for any other verdict. It is 3 if "
        "there is no verdict to rely on: a failed or overdue checkpoint, or any error.",
        "check line1 || echo 'look at line1'");
    check.callback([&action = action_, &arguments = arguments_] {
      action = [&arguments] { return Check(arguments); };
    });
    CLI::App& compare = AddForStation(
        "compare", Compare, "Say which of two learners ends up better",
        "`forewarn show` lists the learners' names.", "compare line1 decision_tree svm");
    AddTexts(compare, "LEARNER", arguments_.operands, "The two learners")->required()->expected(2);
    CLI::App& report =
        AddForStation("report", Report, "Write one station as an HTML page",
                      "The page needs no other file and no network.", "report line1 -o line1.html");
    AddOutput(report, "Default: STATION.html, or standard output if that is redirected");
    CLI::App& board = Add("board", ServeBoard, "Serve a live wall display of all stations",
                          "It listens on this machine only and prints its address.",
                          "--server plant:50051 board --port 8080", /*json=*/false);
    AddCount(board, "--port", Into(arguments_.port), "0 picks a free one (default: 50080)", 0,
             UINT16_MAX);
    AddForStation("verdicts", ListVerdicts, "List every verdict that a station has had",
                  "The log keeps verdicts that later samples or corrections withdrew.",
                  "verdicts line1");
  }

  void DefineCorrections() {
    group_ = "Labels and settings";
    CLI::App& suspects = AddForStation(
        "suspects", ListSuspects, "List the samples that nearly every learner gets wrong",
        "The worst come first. Look at each part before changing its label.",
        "suspects line1 --csv > suspects.csv");
    suspects.add_flag("--csv", arguments_.csv, "Print CSV")->excludes("--json");
    AddCount(suspects, "--limit", Into(arguments_.limit), "List only this many");
    suspects.add_option("--file", arguments_.file, "The file that was sent, to give line numbers")
        ->type_name("FILE");
    AddReadingOptions(suspects, arguments_.reading);

    CLI::App& relabel = AddForStation("relabel", Relabel, "Give samples other labels",
                                      "Either all are changed or none. The history keeps the old "
                                      "labels, and the checkpoints affected are made again.",
                                      "relabel line1 A-1041 scratch --reason 'second look'");
    AddTexts(relabel, "ID_LABEL", arguments_.operands, "Pairs of a sample's ID and its new label")
        ->required();
    relabel.add_flag("--new-label", arguments_.confirmed, "Allow a label that no sample has yet");
    CLI::App& retract = AddForStation("retract", Retract, "Leave samples out of the checkpoints",
                                      "They stay stored, and sending them again changes nothing.",
                                      "retract line1 A-1041 A-1042 --reason 'blurred'");
    AddTexts(retract, "ID", arguments_.operands, "The samples' IDs")->required();
    retract.add_flag("--restore", arguments_.restore, "Take them back in");
    for (CLI::App* command : {&relabel, &retract}) {
      AddText(*command, "--reason", arguments_.reason, "Why, for the history")->type_name("TEXT");
      AddWait(*command);
    }
    CLI::App& history = AddForStation("history", ShowHistory, "List a station's corrections",
                                      "The oldest come first.", "history line1 A-1041");
    AddText(history, "ID", arguments_.sample_id, "Only this sample's");

    CLI::App& set = AddForStation("set", ChangeSettings, "Change a station's settings",
                                  "Only the settings that are given change.",
                                  "set line1 --good-label ok --max-escape 1% --clear target-error");
    AddList(set, "--clear", arguments_.cleared_settings, "Settings to return to their defaults");
    AddWait(set);
    AddSettingsOptions(set, arguments_.settings);
    CLI::App& baseline = AddForStation(
        "baseline", RestartBaseline, "Restart a station's checkpoints from a given sample",
        "For when the product or the labelling standard has changed. Earlier samples stay stored.",
        "baseline line1 A-2300");
    CLI::Option* id = AddText(baseline, "ID", arguments_.sample_id, "The first sample to use");
    CLI::Option* next =
        baseline.add_flag("--next", arguments_.next, "Use only samples yet to come");
    baseline.add_flag("--all", arguments_.all, "Use every sample again")->excludes(id, next);
    next->excludes(id);
    AddWait(baseline);
  }

  void DefineAdministration() {
    group_ = "Administration";
    CLI::App& export_samples =
        AddForStation("export", Export, "Write a station's samples as CSV",
                      "send reads the file back exactly, with IDs, parts, operators and lots.",
                      "export line1 -o line1.csv");
    AddOutput(export_samples, "Default: standard output");
    export_samples.add_flag("--all", arguments_.all, "Include the samples before the baseline");
    CLI::App& backup = Add("backup", Backup, "Copy the database while the server runs",
                           "To restore, start forewarn-server with --db on a copy of the file.",
                           "backup monday.db");
    backup.add_option("FILE", arguments_.output, "Where to put it")->required()->type_name("");
    backup.add_flag("--force", arguments_.confirmed, "Replace the file if it exists");
    AddForStation("delete", Delete, "Delete a station and its samples for good",
                  "It asks first. export keeps a copy of the samples.", "delete trial")
        .add_flag("--yes", arguments_.confirmed, "Do not ask");

    CLI::App& calibrate =
        Add("calibrate", Calibrate, "Fit and store a calibration from complete data sets",
            "The files and stations are added to the shipped data sets. It prints the accuracy on "
            "data sets left out of the fit; nothing changes until the calibration is activated.",
            "calibrate housings.csv welds.csv --station line1");
    calibrate.add_option("FILE", arguments_.operands, "Complete data sets")->type_name("");
    CLI::Option* stations =
        AddTexts(calibrate, "--station", arguments_.stations, "A finished station; may be repeated")
            ->type_name("STATION");
    AddTexts(calibrate, "--family", arguments_.families,
             "Files of one family are left out together; may be repeated")
        ->type_name("NAME=FAMILY");
    calibrate.add_flag("--without-shipped", arguments_.without_shipped, "Use only your own data");
    calibrate.add_flag("--dry-run", arguments_.dry_run, "Only print the accuracy, with no server")
        ->excludes(stations);
    calibrate
        .add_option("--save", arguments_.output,
                    "With no server: write it as a build embeds it from server/calibration/shipped")
        ->type_name("DIRECTORY")
        ->excludes(stations);
    AddThreads(calibrate);
    AddReadingOptions(calibrate, arguments_.reading);

    CLI::App& calibration =
        AddFamily("calibration", "List, show or activate calibrations", "calibration activate 2");
    AddTo(calibration, "list", ListCalibrations, "List the stored calibrations",
          "Version 1 is the shipped one.", "calibration list");
    AddCount(AddTo(calibration, "show", ShowCalibration, "Show a calibration's left-out accuracy",
                   "--json adds its regressions and curves.", "calibration show 2"),
             "VERSION", Into(arguments_.version), "Default: the active one");
    AddCount(AddTo(calibration, "activate", ActivateCalibration, "Forecast with a calibration",
                   "Every station's verdict is made again, with no new training.",
                   "calibration activate 2"),
             "VERSION", Into(arguments_.version), "Its version")
        ->required();

    CLI::App& token = AddFamily("token", "Create, list or revoke access tokens", "token list");
    CLI::App& create = AddTo(token, "create", CreateToken, "Create a token and print its secret",
                             "A station's token reaches only that station, an operator's only "
                             "reads, and an admin's manages.",
                             "token create camera1 --station line1 > camera1.token");
    AddText(create, "NAME", arguments_.token_name, "Who or what will hold it")->required();
    create.add_option("--role", arguments_.role, "What it may do")
        ->check(CLI::IsMember({"station", "operator", "admin"}))
        ->type_name("");
    AddText(create, "--station", arguments_.station, "The one station that it reaches")
        ->type_name("STATION");
    AddTo(token, "list", ListTokens, "List the tokens", "Secrets are not stored.", "token list");
    AddText(AddTo(token, "revoke", RevokeToken, "End a token's access", "It stops working at once.",
                  "token revoke camera1"),
            "NAME", arguments_.token_name, "The token's name")
        ->required();
  }

  void DefineManuals() {
    const CLI::App& program = program_;
    Add(
        "completion",
        [&program](const Arguments&) {
          Print(BashCompletion(program));
          return absl::OkStatus();
        },
        "Print the bash completion script", "The package installs it by itself.",
        "completion > ~/.local/share/bash-completion/completions/forewarn", /*json=*/false);
    // The build runs this; an empty group hides it.
    group_ = "";
    Add(
        "write-manuals",
        [&program](const Arguments& arguments) { return WriteManuals(program, arguments.output); },
        "Write the man pages and the completion script", "", "write-manuals share", /*json=*/false)
        .add_option("DIRECTORY", arguments_.output)
        ->required();
  }

 private:
  using Command = std::function<absl::Status(const Arguments&)>;

  CLI::App& AddTo(CLI::App& parent, const std::string& name, const Command& run,
                  const std::string& summary, const std::string& details,
                  const std::string& example, bool json = true) {
    CLI::App& command = *parent.add_subcommand(name, summary);
    command.group(&parent == &program_ ? group_ : "Commands");
    command.footer(Footer(details, "forewarn " + example));
    if (json) command.add_flag("--json", arguments_.json, "Print the result as JSON");
    command.callback([run, &action = action_, &arguments = arguments_] {
      action = [run, &arguments]() -> absl::StatusOr<int> {
        FOREWARN_RETURN_IF_ERROR(run(arguments));
        return 0;
      };
    });
    return command;
  }

  CLI::App& Add(const std::string& name, const Command& run, const std::string& summary,
                const std::string& details, const std::string& example, bool json = true) {
    return AddTo(program_, name, run, summary, details, example, json);
  }

  CLI::App& AddForStation(const std::string& name, const Command& run, const std::string& summary,
                          const std::string& details, const std::string& example) {
    CLI::App& command = Add(name, run, summary, details, example);
    AddText(command, "STATION", arguments_.station, "The station's name")->required();
    return command;
  }

  CLI::App& AddFamily(const std::string& name, const std::string& summary,
                      const std::string& example) {
    CLI::App& family = *program_.add_subcommand(name, summary)->group(group_);
    return *family.require_subcommand(1)->footer(Footer("", "forewarn " + example));
  }

  void AddFile(CLI::App& command) {
    command
        .add_option("FILE", arguments_.file,
                    "CSV, TSV or ARFF, gzipped or not; - is standard input")
        ->required()
        ->type_name("");
    command.preparse_callback([&shuffle = arguments_.shuffle](size_t) { shuffle = false; });
    command.add_flag_callback(
        "--shuffle", [&shuffle = arguments_.shuffle] { shuffle = true; },
        "Take the rows in the random order that --seed gives");
  }

  void AddOutput(CLI::App& command, const std::string& help) {
    command.add_option("-o,--output", arguments_.output, help)->type_name("FILE");
  }

  void AddWait(CLI::App& command) {
    command.add_flag("--wait", arguments_.wait, "Return only when the verdict is up to date");
  }

  void AddThreads(CLI::App& command) {
    AddCount(command, "--threads", Into(arguments_.threads), "Default: one for each core", 1, 1024);
  }

  void AddEffort(CLI::App& command) {
    AddCount(command, "--first", Into(arguments_.first), "Use only the first N samples");
    AddThreads(command);
  }

  static void AddList(CLI::App& command, const std::string& name, std::vector<std::string>& items,
                      const std::string& help) {
    AddTexts(command, name, items, help)->delimiter(',')->type_name("A,B");
  }

  CLI::App& program_;
  Arguments& arguments_;
  Action& action_;
  std::string group_;
};

}  // namespace

void DefineCommands(CLI::App& program, Arguments& arguments, Action& action) {
  program.name("forewarn");
  program.description("Tells early whether labelling will give a good enough classifier");
  program.formatter(HelpFormatter());
  program.set_help_flag("-h,--help", "Print this help");
  program.set_version_flag("--version", "forewarn " FOREWARN_VERSION, "Print the version");
  // The server's options are then understood after the command as well as before it.
  program.fallthrough();
  program.require_subcommand(0, 1);
  AddServerOptions(program, arguments);
  program.add_flag("--json", arguments.json)->group("");

  Definition definition(program, arguments, action);
  definition.DefineFiles();
  definition.DefineViews();
  definition.DefineCorrections();
  definition.DefineAdministration();
  definition.DefineManuals();
  program.footer(Footer(
      "`forewarn COMMAND --help` explains a command. The exit code is 0 for success, 1 for a "
      "failure and 2 for a wrong command line; check has codes of its own.",
      "forewarn analyze parts.csv --target-error 5%"));
}

}  // namespace forewarn::cli
