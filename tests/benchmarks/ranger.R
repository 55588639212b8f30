# usage: Rscript ranger.R JOB_FOLDER
# Prints the CPU seconds and the error of ranger's forest on the files that peers.py leaves there.
job <- commandArgs(trailingOnly = TRUE)[1]
rows <- as.matrix(read.csv(file.path(job, "filled.csv"), header = FALSE))
x <- rows[, -ncol(rows), drop = FALSE]
y <- factor(rows[, ncol(rows)])
halves <- lapply(strsplit(readLines(file.path(job, "splits.txt")), " "), \(h) as.integer(h) + 1)

count_errors <- function(split) {
  train <- halves[[2 * split - 1]]
  test <- halves[[2 * split]]
  forest <- ranger::ranger(
    x = x[train, , drop = FALSE], y = y[train], num.trees = 100, mtry = floor(log2(ncol(x))) + 1,
    num.threads = 1, oob.error = FALSE, seed = split
  )
  predicted <- predict(forest, x[test, , drop = FALSE], num.threads = 1)$predictions
  c(sum(as.character(predicted) != as.character(y[test])), length(test))
}

invisible(count_errors(1))
time <- system.time(counts <- rowSums(sapply(seq_len(length(halves) / 2), count_errors)))
cat(time[["user.self"]] + time[["sys.self"]], counts[1] / counts[2], "\n")
