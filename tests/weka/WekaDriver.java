import java.io.BufferedReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import weka.classifiers.Classifier;
import weka.core.Instances;

/**
 * Runs WEKA's ten classifiers through their public interface. Each argument is a job folder as
 * described in weka.h.
 */
public final class WekaDriver {
  private record Learner(String name, String wekaClass, String... options) {}

  private static final List<Learner> LEARNERS =
      List.of(
          new Learner("naive_bayes", "bayes.NaiveBayes"),
          new Learner("decision_tree", "trees.J48"),
          new Learner("nearest_neighbor", "lazy.IBk"),
          new Learner("bagging", "meta.Bagging"),
          new Learner("adaboost", "meta.AdaBoostM1"),
          new Learner("random_forest", "trees.RandomForest"),
          new Learner("decision_table", "rules.DecisionTable"),
          // Without -D it builds an AD-tree, which predicts the same and is far slower.
          new Learner("bayes_net", "bayes.BayesNet", "-D"),
          new Learner("svm", "functions.SMO"),
          new Learner("ridor", "rules.Ridor"));

  public static void main(String[] folders) throws Exception {
    for (String folder : folders) {
      List<Instances> halves = readHalves(Path.of(folder));
      for (Learner learner : LEARNERS) {
        Files.write(Path.of(folder, learner.name() + ".txt"), run(learner, halves));
      }
    }
  }

  /** The training rows and then the test rows of each split. */
  private static List<Instances> readHalves(Path folder) throws Exception {
    Instances data;
    try (BufferedReader reader = Files.newBufferedReader(folder.resolve("data.arff"))) {
      data = new Instances(reader);
    }
    data.setClassIndex(data.numAttributes() - 1);
    List<Instances> halves = new ArrayList<>();
    for (String line : Files.readAllLines(folder.resolve("splits.txt"))) {
      Instances half = new Instances(data, 0);
      Arrays.stream(line.split(" ")).forEach(row -> half.add(data.instance(Integer.parseInt(row))));
      halves.add(half);
    }
    return halves;
  }

  /** The clock is this thread's, so WEKA is not charged for compilation or garbage collection. */
  private static List<String> run(Learner learner, List<Instances> halves) throws Exception {
    ThreadMXBean clock = ManagementFactory.getThreadMXBean();
    List<String> lines = new ArrayList<>();
    long nanoseconds = 0;
    for (int half = 0; half < halves.size(); half += 2) {
      Instances test = halves.get(half + 1);
      int[] classes = new int[test.numInstances()];
      Classifier classifier =
          Classifier.forName("weka.classifiers." + learner.wekaClass(), learner.options().clone());
      long start = clock.getCurrentThreadCpuTime();
      classifier.buildClassifier(halves.get(half));
      for (int row = 0; row < classes.length; row++) {
        // A declined prediction is NaN, which becomes the first class as in WEKA's estimators.
        classes[row] = (int) classifier.classifyInstance(test.instance(row));
      }
      nanoseconds += clock.getCurrentThreadCpuTime() - start;
      StringJoiner line = new StringJoiner(" ");
      Arrays.stream(classes).forEach(predicted -> line.add(Integer.toString(predicted)));
      lines.add(line.toString());
    }
    lines.add(0, Double.toString(nanoseconds / 1e9));
    return lines;
  }
}
